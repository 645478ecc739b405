package random

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// Seed is the 128 bits from which random numbers follow. Every value is valid.
type Seed [16]byte

// NewSeed returns the seed of a text, taken byte for byte. Texts that are alike,
// such as "1" and "2", give unrelated seeds.
func NewSeed(text string) Seed {
	return hash(text)
}

// NumberSeed returns the seed of n written in decimal, so that 42 in code and
// "42" in a configuration file are one seed.
func NumberSeed(n uint64) Seed {
	return NewSeed(strconv.FormatUint(n, 10))
}

// Generation returns the layer of s for making a world. It shares no seed with
// [Seed.Simulation], whatever names the two use.
func (s Seed) Generation() Seed {
	return hash(string(s[:]), "layer", "generation")
}

// Simulation returns the layer of s for running a world.
func (s Seed) Simulation() Seed {
	return hash(string(s[:]), "layer", "simulation")
}

// Derive returns the seed for one name. It depends on s and name alone, so a new
// name, or more draws for one, leaves all the others as they were.
func (s Seed) Derive(name string) Seed {
	return hash(string(s[:]), name)
}

// Purpose returns the key to the streams for one name. It costs a SHA-256, so
// call it once and keep the result.
func (s Seed) Purpose(name string) Purpose {
	digest := hash(string(s[:]), "purpose", name)
	var p Purpose
	for i := range p {
		p[i] = binary.LittleEndian.Uint32(digest[4*i:])
	}
	return p
}

// String returns the seed as 32 hexadecimal digits.
func (s Seed) String() string {
	return hex.EncodeToString(s[:])
}

// hash puts its length before each part, so that no two lists of parts give the
// same message.
func hash(parts ...string) Seed {
	message := make([]byte, 0, 128)
	for _, part := range parts {
		message = binary.LittleEndian.AppendUint64(message, uint64(len(part)))
		message = append(message, part...)
	}
	digest := sha256.Sum256(message)
	return Seed(digest[:len(Seed{})])
}
