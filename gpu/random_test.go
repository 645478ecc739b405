package gpu

import (
	"math"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/random"
)

type (
	Luck struct{ Dice random.Purpose }
	Roll struct {
		Entity, Ahead uint64 // Ahead has only a high word, for that of the tick
		Bound         uint32
		Words, Below  [5]uint32
		Units         [5]float32
	}
)

var roll = Program{
	Name: "roll",
	Source: `fn update(row: u32) {
		var r = roll(row);
		var stream = random_stream(luck().Dice, r.Entity, vec2(tick.number, r.Ahead.y));
		for (var i = 0; i < 5; i++) {
			r.Words[i] = random_u32(&stream);
			r.Below[i] = random_below(&stream, r.Bound);
			r.Units[i] = random_f32(&stream);
		}
		set_roll(row, r);
	}` + RandomWGSL(),
	Ports: []Port{Write[Roll]("roll"), Resource[Luck]("luck")},
}

func TestStreamsInWGSLEqualThoseInGo(t *testing.T) {
	s, seed := newStage(t, ecs.Config{}), random.NewSeed("wgsl")
	g, luck := random.New(seed), Luck{seed.Purpose("dice")}
	bounds := []uint32{1, 2, 6, 1000, 1 << 16, 1<<31 + 1, 3 << 30, math.MaxUint32} // the large ones draw again often
	rolls := make([]Roll, 4000)
	for i := range rolls {
		rolls[i] = Roll{Entity: g.Uint64(), Ahead: uint64(i%3) << 32, Bound: bounds[i%len(bounds)]}
	}
	noError(t, ecs.SetResource(s.World, luck))
	entities := must(ecs.SpawnAll(s.World, rolls))
	s.add(roll)
	for range 2 {
		s.step(1)
		for i, want := range rolls {
			stream := luck.Dice.Stream(want.Entity, want.Ahead+s.Tick())
			for n := range want.Words {
				want.Words[n], want.Below[n], want.Units[n] = stream.Uint32(), uint32(stream.IntN(int(want.Bound))), stream.Float32()
			}
			if got, _ := ecs.Get[Roll](s.World, entities[i]); got != want {
				t.Fatalf("tick %d, row %d:\ngot  %v\nwant %v", s.Tick(), i, got, want)
			}
		}
	}
}
