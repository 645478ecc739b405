// Package near finds the balls that overlap another, eight at a time with AVX2
// where the CPU has it, and in Go elsewhere, with the same result.
//
// The assembly checks no index, and reads and writes up to [width] places past
// the last that counts. After a change, run go generate.
package near

//go:generate go run -C ../../../../tools/asm ./near -pkg near -out ../../kit/physics/internal/near/near_amd64.s -stubs ../../kit/physics/internal/near/near_amd64.go

import (
	"math"
	"math/bits"
	"slices"

	"github.com/atoll/atoll/linalg"
)

const width = 8

// Ball is a centre and a radius.
type Ball struct {
	Centre linalg.Vec3
	Reach  float32
}

// Balls is a list of balls. Any goroutine may search it while none changes it.
type Balls struct{ x, y, z, reach []float32 }

// Resize makes room for n balls, which must then be set.
func (b *Balls) Resize(n int) {
	for _, column := range [...]*[]float32{&b.x, &b.y, &b.z, &b.reach} {
		*column = slices.Grow((*column)[:0], n+width)[:n]
	}
}

// Set stores a ball.
func (b *Balls) Set(i int, to Ball) {
	b.x[i], b.y[i], b.z[i], b.reach[i] = to.Centre.X, to.Centre.Y, to.Centre.Z, to.Reach
}

// Run is the balls from one place up to a later one.
type Run struct{ From, To int32 }

// Sift appends the places of the balls in some runs that overlap a ball.
func (b *Balls) Sift(found []int32, runs []Run, own Ball) []int32 {
	n, room := len(found), width
	for _, run := range runs {
		room += len(b.x[run.From:run.To])
	}
	found = slices.Grow(found, room)[:n+room]
	if useAVX2 && len(runs) > 0 {
		return found[:n+siftAVX2(&found[n], &runs[0].From, len(runs), &b.x[0], &b.y[0], &b.z[0], &b.reach[0], &own.Centre.X, &setBits[0][0])]
	}
	return found[:n+b.siftPortable(found[n:], runs, own)]
}

// siftPortable has no branch on distance, which a CPU could not predict.
func (b *Balls) siftPortable(found []int32, runs []Run, own Ball) (n int) {
	for _, run := range runs {
		for i := run.From; i < run.To; i++ {
			between, both := linalg.Vec3{X: b.x[i], Y: b.y[i], Z: b.z[i]}.Minus(own.Centre), b.reach[i]+own.Reach
			found[n] = i
			n += int(math.Float32bits(between.LengthSquared()-float32(both*both)) >> 31)
		}
	}
	return n
}

// setBits lists the places of the ones in each byte.
var setBits = func() (places [1 << width][width]uint8) {
	for mask := range places {
		for i, left := 0, uint8(mask); left != 0; i, left = i+1, left&(left-1) {
			places[mask][i] = uint8(bits.TrailingZeros8(left))
		}
	}
	return places
}()
