package circles

import (
	"math"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Width returns the side of the cube that holds so many agents, one to a unit of volume.
func Width(agents int) float32 { return float32(linalg.Pow(float64(agents), 1.0/3)) }

// Place returns positions that are uniform in the cube around the origin. They
// are what std::uniform_real_distribution<float> of the GNU C++ library draws
// from std::mt19937_64, in the order x, y, z.
func Place(agents int, seed uint64) []Position {
	source, width, positions := newTwister(seed), Width(agents), make([]Position, agents)
	draw := func() float32 {
		unit := min(float32(source.next())/(1<<64), math.Nextafter32(1, 0))
		return float32(unit*width) - float32(width/2)
	}
	for i := range positions {
		positions[i].Vec3 = linalg.Vec3{X: draw(), Y: draw(), Z: draw()}
	}
	return positions
}

type agent struct {
	ecs.Bundle
	ID
	Position
	Tally
}

// Populate spawns an agent at each position.
func Populate(w *ecs.World, positions []Position) error {
	agents := make([]agent, len(positions))
	for i, p := range positions {
		agents[i] = agent{ID: ID(w.Len() + i), Position: p}
	}
	_, err := ecs.SpawnAll(w, agents)
	return err
}

// twister is the 64-bit Mersenne Twister of Nishimura and Matsumoto.
type twister struct {
	state [312]uint64
	at    int
}

func newTwister(seed uint64) *twister {
	t := new(twister)
	for i := range t.state {
		t.state[i] = seed
		seed = 6364136223846793005*(seed^seed>>62) + uint64(i+1)
	}
	return t
}

func (t *twister) next() uint64 {
	const size, lower = len(t.state), 1<<31 - 1
	joined := t.state[t.at]&^lower | t.state[(t.at+1)%size]&lower
	x := t.state[(t.at+size/2)%size] ^ joined>>1 ^ joined&1*0xb5026f5aa96619e9
	t.state[t.at], t.at = x, (t.at+1)%size
	x ^= x >> 29 & 0x5555555555555555
	x ^= x << 17 & 0x71d67fffeda60000
	x ^= x << 37 & 0xfff7eee000000000
	return x ^ x>>43
}
