package replica

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

var chaosSeeds = flag.Uint64("seeds", 3, "how many seeds TestChaos tries")

// churn spawns, changes, strips and despawns things, so that slots are reused
// within a tick and between ticks.
func churn(seed uint64) ecs.System {
	return ecs.Serial("churn", func(t *ecs.Tick, w *ecs.World) {
		r := rand.New(rand.NewPCG(seed, t.Number))
		for range 6 {
			things := slices.DeleteFunc(slices.Collect(w.Entities()), func(e ecs.Entity) bool { return ecs.Has[Member](w, e) })
			if len(things) < 20+r.IntN(60) {
				_, err := ecs.Spawn(w, Spot{float32(r.IntN(3))})
				t.Check(err)
				continue
			}
			switch e := things[r.IntN(len(things))]; r.IntN(8) {
			case 0, 1:
				w.Despawn(e)
			case 2:
				ecs.Remove[Spot](w, e)
			case 3:
				ecs.Remove[Secret](w, e)
			case 4:
				t.Check(ecs.Set(w, e, Note{strings.Repeat("é", r.IntN(100))}))
			case 5:
				t.Check(ecs.Set(w, e, Spot{r.Float32()}))
			default:
				t.Check(ecs.Set(w, e, Secret{r.Uint32N(2), r.Uint32N(3)}))
			}
		}
	})
}

func TestChaos(t *testing.T) {
	t.Parallel()
	for seed := range *chaosSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			chaos(t, seed)
		})
	}
}

func chaos(t *testing.T, seed uint64) {
	ctx, config := patient(t), engineConfig()
	config.ECS.RangeSize, config.Journal.ChecksumTicks = 16, 10
	engine, twin := newEngine(t, config), newEngine(t, config)
	check(t, engine.Add(churn(seed)))
	check(t, twin.Add(churn(seed)))
	var log bytes.Buffer
	stopRecording, err := engine.Record(ctx, &log)
	check(t, err)
	run(t, engine)
	s := newSite(t, Config{Timeout: time.Minute, Grace: time.Hour, MessageRate: 10_000}, only(engine))

	players, want := make([]player, 5), make([]Tally, 5)
	for i := range players {
		players[i] = s.join(fmt.Sprint("den?id=", i))
	}
	sleeper := s.join("den?id=sleeper")
	sleeper.deaf.Store(true)
	r := rand.New(rand.NewPCG(seed, 0))
	for range 1500 {
		i := r.IntN(len(players))
		switch p := players[i]; r.IntN(40) {
		case 0:
			p.cut()
		case 1, 2:
			p.deaf.Store(r.IntN(2) == 0)
		case 3, 4:
			p.mute.Store(r.IntN(3) == 0)
		case 5:
			check(t, Send(p.Client, Status{fmt.Sprint(r.Int())}))
		case 6, 7, 8, 9, 10:
			time.Sleep(3 * time.Millisecond)
		default:
			add := Add{r.Uint32N(1000)}
			check(t, Send(p.Client, add))
			want[i] = want[i].plus(add)
		}
	}
	eventually(t, "a client has fallen behind", func() bool { return s.handler.Stats().Resyncs > 0 })
	players = slices.Concat(players, []player{sleeper})
	for _, p := range players {
		p.deaf.Store(false)
		p.mute.Store(false)
	}
	for _, p := range players {
		p.submit(t, 0)
	}
	pause(t, engine)
	for i, p := range players {
		eventually(t, "the copy is the world", func() bool { return s.agrees(p) })
		if i < len(want) && p.tally() != want[i].plus(Add{}) {
			t.Errorf("client %d has %v, want %v", i, p.tally(), want[i].plus(Add{}))
		}
	}

	check(t, stopRecording(ctx))
	recorded, err := atoll.OpenRecording(&log)
	check(t, err)
	_, err = twin.Replay(ctx, recorded)
	check(t, err)
	if got, ok := ecs.Get[Tally](twin.World(), players[0].Self()); !ok || got != players[0].tally() {
		t.Errorf("a replay gives %v, want %v", got, players[0].tally())
	}
}
