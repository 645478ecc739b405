package atoll_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

type purse struct{ Coins, Debt int64 }

type gift struct{ Coins int64 }

func purseSystem(name string, change func(*ecs.Tick, *purse)) ecs.System {
	return ecs.Each1(name, func(t *ecs.Tick, purses ecs.Write[purse]) {
		for i := range purses {
			change(t, &purses[i])
		}
	})
}

// purseTrial puts a system between two that are sound.
func purseTrial(purses int, suspect func() ecs.System) atoll.Trial {
	return atoll.Trial{
		Ticks: 30,
		Setup: func(e *atoll.Engine) error {
			return e.Add(
				purseSystem("earn", func(_ *ecs.Tick, p *purse) { p.Coins += 2 }),
				suspect(),
				purseSystem("spend", func(_ *ecs.Tick, p *purse) { p.Coins-- }),
			)
		},
		Populate: func(e *atoll.Engine) error {
			_, err := ecs.SpawnAll(e.World(), make([]purse, purses))
			return err
		},
	}
}

func soundSystem() ecs.System {
	return purseSystem("borrow", func(_ *ecs.Tick, p *purse) { p.Debt += p.Coins })
}

func TestVerifyPassesASoundModel(t *testing.T) {
	var delivered atomic.Int64
	trial := purseTrial(200, func() ecs.System {
		return ecs.OnInput("gifts", func(_ *ecs.Tick, w *ecs.World, g gift) {
			delivered.Add(g.Coins)
			_, _ = ecs.Spawn(w, purse{Coins: g.Coins})
		})
	})
	open := map[*atoll.Engine]bool{}
	setup := trial.Setup
	trial.Setup = func(e *atoll.Engine) error {
		open[e] = true
		return setup(e)
	}
	trial.Teardown = func(ctx context.Context, e *atoll.Engine) error {
		if errors.Is(e.Step(ctx), atoll.CodeClosed) {
			delete(open, e)
		}
		return nil
	}
	trial.Feed = func(e *atoll.Engine, tick uint64) error { return atoll.Send(e, gift{int64(tick)}) }

	got, err := atoll.Verify(t.Context(), trial)
	if err != nil || got.Ticks != 30 || got.RangeSize != 8 || got.Moves != 7 || got.Idle != "" || !slices.Equal(got.Shards, []int{1, 2, 7}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if want := int64(5 * 30 * 31 / 2); delivered.Load() != want || len(open) > 0 {
		t.Errorf("five runs got %d coins, want %d; %d engines were not released", delivered.Load(), want, len(open))
	}
}

func TestVerifyNamesTheFirstDivergence(t *testing.T) {
	rates := map[string]int64{"bank": 3, "friend": 5}
	var everyone atomic.Int64
	for name, c := range map[string]struct {
		system func() ecs.System
		tick   uint64
		run    string
	}{
		"a loop over a map": {tick: 4, system: func() ecs.System {
			return purseSystem("borrow", func(_ *ecs.Tick, p *purse) {
				for _, rate := range rates {
					if p.Coins > 4 {
						p.Debt = p.Debt*2 + rate
					}
				}
			})
		}},
		"a variable that engines share": {tick: 1, run: "a second run", system: func() ecs.System {
			return purseSystem("borrow", func(_ *ecs.Tick, p *purse) { p.Debt = everyone.Add(1) })
		}},
		"state in a closure": {tick: 2, run: "moved through a snapshot", system: func() ecs.System {
			calls := int64(0)
			return ecs.Serial("borrow", func(_ *ecs.Tick, w *ecs.World) {
				calls++
				for e := range w.Entities() {
					_ = ecs.Set(w, e, purse{Debt: calls})
				}
			})
		}},
		"a look at the shards": {tick: 1, run: "on 2 shards", system: func() ecs.System {
			return ecs.Serial("borrow", func(_ *ecs.Tick, w *ecs.World) {
				for e := range w.Entities() {
					_ = ecs.Set(w, e, purse{Debt: int64(len(w.Shards()))})
				}
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := atoll.Verify(t.Context(), purseTrial(200, c.system))
			d, ok := errors.AsType[*atoll.Divergence](err)
			if !ok || !errors.Is(err, atoll.CodeDiverged) {
				t.Fatalf("got %v, want a divergence", err)
			}
			if d.Tick != c.tick || d.System != "borrow" || !strings.Contains(d.Run, c.run) ||
				d.Difference == nil || !strings.HasSuffix(d.Difference.Field, "Debt") {
				t.Errorf("got %q, want tick %d, the system borrow and the field Debt", d, c.tick)
			}
		})
	}
}

func TestVerifyNamesASystemThatIsDueInOneRunOnly(t *testing.T) {
	for _, dueIn := range []int{2, 3} { // The first engine only sizes the ranges.
		engines := 0
		_, err := atoll.Verify(t.Context(), purseTrial(200, func() ecs.System {
			engines++
			if engines != dueIn {
				return ecs.Serial("borrow", func(*ecs.Tick, *ecs.World) {}, ecs.Every(1000))
			}
			return ecs.Serial("borrow", func(*ecs.Tick, *ecs.World) {})
		}))
		if d, ok := errors.AsType[*atoll.Divergence](err); !ok || d.System != "borrow" {
			t.Errorf("due in engine %d: got %v", dueIn, err)
		}
	}
}

func TestVerifyFindsAWorldThatStartsDifferently(t *testing.T) {
	owners := map[int64]bool{}
	for i := range int64(200) {
		owners[i] = true
	}
	trial := purseTrial(0, soundSystem)
	trial.Populate = func(e *atoll.Engine) (err error) {
		for owner := range maps.Keys(owners) {
			_, err = ecs.Spawn(e.World(), purse{Coins: owner})
		}
		return err
	}
	if _, err := atoll.Verify(t.Context(), trial); err == nil || !strings.Contains(err.Error(), "before the first tick") {
		t.Errorf("got %v", err)
	}
}

func TestVerifySaysWhatItCouldNotShow(t *testing.T) {
	if got, err := atoll.Verify(t.Context(), purseTrial(10, soundSystem)); err != nil || !strings.HasPrefix(got.Idle, "only 3 of 7 shards worked") {
		t.Errorf("10 entities: got %+v, %v", got, err)
	}
	if _, err := atoll.Verify(t.Context(), purseTrial(3, soundSystem)); !errors.Is(err, atoll.CodeUnproven) {
		t.Errorf("3 entities: got %v", err)
	}
	for _, shards := range [][]int{{1}, {0, 2}, {1025}} {
		trial := purseTrial(10, soundSystem)
		trial.Shards = shards
		if _, err := atoll.Verify(t.Context(), trial); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("shards %v: got %v", shards, err)
		}
	}
}
