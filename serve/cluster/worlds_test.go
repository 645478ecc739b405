package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/serve/internal/naming"
)

// A rig is hosts on a fake network, each with a way to the store that can be cut.
type rig struct {
	fakeNetwork
	t     *testing.T
	ctx   context.Context
	store memoryStore
	hosts []*Worlds
	cut   sync.Map // *Node to bool
	slow  atomic.Bool
}

func withRig(t *testing.T, hosts int, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		r := &rig{t: t, ctx: ctx, store: newMemoryStore()}
		for range hosts {
			r.add(func(*Kind) {})
		}
		synctest.Wait()
		test(t, r)
	})
}

func (r *rig) add(change func(*Kind)) *Worlds {
	node := r.start(r.t, Config{})
	kind := tallyKind(r.store.with(func(step, key string) error {
		if _, cut := r.cut.Load(node); cut {
			return errors.New("the store is out of reach")
		}
		if r.slow.Load() && step != "delete" && !strings.Contains(key, "/running/") { // Those hold a mutex, which would stop the clock.
			time.Sleep(rand.N(10 * time.Millisecond))
		}
		return nil
	}))
	kind.Engine.Clock.Rate = 20
	change(&kind)
	worlds := got(Host(r.ctx, node, kind))
	r.hosts = append(r.hosts, worlds)
	return worlds
}

// open starts so many worlds, and returns their names in order.
func (r *rig) open(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("W%02d", i))
		got(Submit(r.ctx, r.hosts[i%len(r.hosts)], names[i], tallyInput{1}))
	}
	return names
}

// wantSpread checks that each world runs on one of the hosts, and each has some.
func (r *rig) wantSpread(names []string, hosts ...*Worlds) {
	r.t.Helper()
	synctest.Wait()
	var running []string
	for _, host := range hosts {
		if running = append(running, host.Here()...); len(host.Here()) == 0 {
			r.t.Errorf("node %s runs no world", host.node.Address())
		}
	}
	if slices.Sort(running); !slices.Equal(running, names) {
		r.t.Errorf("running %q, want %q", running, names)
	}
}

func (r *rig) wantInputs(from *Worlds, name string, want uint64) {
	r.t.Helper()
	if inputs := got(Ask[tallyReading](r.ctx, from, name, tallyQuery{})).Inputs; inputs != want {
		r.t.Errorf("world %s has %d inputs, want %d", name, inputs, want)
	}
}

func TestWorldsAreReachedFromAnyNode(t *testing.T) {
	t.Parallel()
	withRig(t, 3, func(t *testing.T, r *rig) {
		names := r.open(12)
		r.wantSpread(names, r.hosts...)
		for _, caller := range append(r.hosts, Reach(r.start(t, Config{}), "tally")) {
			got(Submit(r.ctx, caller, names[0], tallyInput{1}))
		}
		r.wantInputs(r.hosts[1], names[0], 5)
		r.wantInputs(r.hosts[1], strings.ToLower(names[0]), 0)
	})
}

func TestWorldsResumeUnaskedWhenTheirNodeDies(t *testing.T) {
	t.Parallel()
	withRig(t, 3, func(_ *testing.T, r *rig) {
		names := r.open(12)
		for dead := range 2 { // The last node has no majority, and goes by the pulses.
			r.cut.Store(r.hosts[dead].node, true)
			r.lose(func(from, to string, _ frame) bool { return min(from, to) <= r.hosts[dead].node.Address() })
			time.Sleep(2 * time.Second)
			r.wantSpread(names, r.hosts[dead+1:]...)
		}
		for _, name := range names {
			r.wantInputs(r.hosts[2], name, 1)
		}
	})
}

func TestDrainAndJoinHandWorldsOverAtOnce(t *testing.T) {
	t.Parallel()
	withRig(t, 2, func(t *testing.T, r *rig) {
		names := r.open(12)
		r.add(func(*Kind) {})
		time.Sleep(200 * time.Millisecond)
		r.wantSpread(names, r.hosts...)
		before := time.Now()
		succeed(t, r.hosts[0].node.Close(r.ctx))
		r.wantSpread(names, r.hosts[1:]...)
		if took := time.Since(before); took > 200*time.Millisecond {
			t.Errorf("draining took %v of a fake clock", took)
		}

		succeed(t, errors.Join(r.hosts[1].node.Close(r.ctx), r.hosts[2].node.Close(r.ctx)))
		restarted := r.add(func(*Kind) {})
		r.wantSpread(names, restarted)
		r.wantInputs(restarted, names[3], 1)
		if files := got(r.store.List(r.ctx, "tally/worlds/!w03/epochs")); len(files) != 1 {
			t.Errorf("the claims %q are left", files)
		}
	})
}

func TestASplitDoesNotPassWorldsBackAndForth(t *testing.T) {
	t.Parallel()
	for hosts := 2; hosts <= 3; hosts++ {
		if hosts > 2 && testing.Short() {
			break
		}
		withRig(t, hosts, func(t *testing.T, r *rig) {
			names := r.open(12)
			epochs := func() (sum uint64) {
				for _, name := range names {
					last, _, _ := fence{store: r.store, folder: "tally/worlds/" + naming.File(name)}.latest(r.ctx)
					sum += last.epoch
				}
				return sum
			}
			r.isolate(r.hosts[0].node)
			time.Sleep(3 * time.Second)
			r.wantSpread(names, r.hosts[hosts-2:]...)
			before := epochs()
			if time.Sleep(7 * time.Second); epochs() != before {
				t.Errorf("with %d hosts, the epochs went from %d to %d", hosts, before, epochs())
			}
			r.lose(nil)
			time.Sleep(time.Second)
			r.wantSpread(names, r.hosts...)
		})
	}
}

func TestANodeWithoutItsStoreGivesWay(t *testing.T) {
	t.Parallel()
	withRig(t, 2, func(_ *testing.T, r *rig) {
		names := r.open(8)
		r.cut.Store(r.hosts[0].node, true)
		for _, name := range names {
			got(Submit(r.ctx, r.hosts[0], name, tallyInput{1}))
			r.wantInputs(r.hosts[0], name, 2)
		}
		r.wantSpread(names, r.hosts[1])
		r.cut.Clear()
		time.Sleep(time.Second)
		r.wantSpread(names, r.hosts...)
	})
}

func TestARetryAfterAFailoverGetsTheFirstTick(t *testing.T) {
	t.Parallel()
	withRig(t, 3, func(t *testing.T, r *rig) {
		caller := Reach(r.start(t, Config{}), "tally")
		load := startLoad(r.ctx, t, 1, caller)
		time.Sleep(time.Second)
		owner := got(caller.Open(r.ctx, load.names[0]))
		// The owner still takes an input and stores it, but is not heard.
		r.lose(func(from, _ string, _ frame) bool { return from == owner.Address })
		time.Sleep(3 * time.Second)
		if got(caller.Open(r.ctx, load.names[0])).ID == owner.ID {
			t.Error("the world has not moved")
		}
		load.verify(r.ctx, caller)
	})
}

func TestInputsApplyOnceWhateverFails(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		if seed > 0 && testing.Short() {
			break
		}
		withRig(t, 3, func(t *testing.T, r *rig) {
			t.Log("seed", seed)
			random := rand.New(rand.NewPCG(seed, 0))
			r.slow.Store(true)
			load := startLoad(r.ctx, t, 4, r.hosts...)
			for _, fault := range random.Perm(6) {
				victim, other := r.hosts[random.IntN(3)].node, r.hosts[random.IntN(3)].node
				switch fault {
				case 0:
					r.isolate(victim)
				case 1:
					r.cut.Store(victim, true)
				case 2:
					r.lose(func(_, to string, _ frame) bool { return to == victim.Address() })
				case 3:
					r.lose(func(from, to string, _ frame) bool { return from == victim.Address() && to == other.Address() })
				case 4:
					r.lose(func(string, string, frame) bool { return rand.N(10) == 0 })
				case 5:
					added := r.add(func(*Kind) {})
					time.Sleep(time.Second)
					succeed(t, added.node.Close(r.ctx))
				}
				time.Sleep(time.Second + time.Duration(random.IntN(2000))*time.Millisecond)
				r.lose(nil)
				r.cut.Clear()
				time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
			}
			load.verify(r.ctx, r.hosts[0])
		})
	}
}

func TestStoppedAndIdleWorldsStayStopped(t *testing.T) {
	t.Parallel()
	withRig(t, 0, func(t *testing.T, r *rig) {
		host := r.add(func(k *Kind) { k.Idle, k.MaxWorlds = 10*time.Second, 2 })
		names := r.open(2)
		_, err := host.Open(r.ctx, "third")
		failWith(t, err, CodeLimit, "max_worlds")
		succeed(t, errors.Join(host.Stop(r.ctx, names[0]), host.Stop(r.ctx, names[0]), host.Stop(r.ctx, "never")))
		time.Sleep(7 * time.Second)
		r.wantSpread(names[1:], host)
		if time.Sleep(12 * time.Second); len(host.Here()) > 0 {
			t.Errorf("%q still run", host.Here())
		}
		r.wantInputs(host, names[0], 1)
	})
}

func TestBadCallsNameTheirCause(t *testing.T) {
	t.Parallel()
	withRig(t, 1, func(t *testing.T, r *rig) {
		caller := Reach(r.start(t, Config{}), "tally")
		second := func(_ uint64, err error) error { return err }
		failWith(t, second(Submit(r.ctx, caller, "../up", tallyInput{})), CodeModel, naming.Rule)
		failWith(t, second(Submit(r.ctx, caller, "a", 7)), CodeModel, "do not take the input int")
		failWith(t, second(Submit(r.ctx, caller, "a", new(int))), CodeModel, "cannot be sent")
		failWith(t, second(Submit(r.ctx, caller, "a", make([]byte, maxInput))), CodeLimit, "may have 1048576 bytes")
		failWith(t, second(Submit(r.ctx, caller, "a", tallyInput{poison})), atoll.CodeSetAside, "poisoned")
		_, err := Ask[tallyReading](r.ctx, caller, "a", tallyQuery{Refuse: true})
		failWith(t, err, CodeModel, "not telling")
		got(Submit(r.ctx, caller, "a", tallyInput{1}))
		r.wantInputs(caller, "a", 1)

		ctx, cancel := context.WithTimeout(r.ctx, time.Second)
		defer cancel()
		failWith(t, second(Submit(ctx, Reach(caller.node, "talley"), "a", 1)), context.DeadlineExceeded, `no node hosts the kind "talley"`)
		_, err = Host(r.ctx, r.hosts[0].node, tallyKind(r.store))
		failWith(t, err, CodeModel, "already serves")
		failWith(t, Kind{Name: "a/b"}.Validate(), diagnostics.CodeBadSetting, naming.Rule)
	})
}

func TestABrokenWorldSaysWhy(t *testing.T) {
	t.Parallel()
	withRig(t, 0, func(t *testing.T, r *rig) {
		host := r.add(func(k *Kind) {
			setup := k.Setup
			k.Setup = func(e *atoll.Engine) error {
				if e.Config().Name == "tally/unmade" {
					panic("no such level")
				}
				return errors.Join(setup(e), e.Add(ecs.Serial("age", func(t *ecs.Tick, _ *ecs.World) {
					if t.Number == 10 {
						panic("too old")
					}
				})))
			}
		})
		_, err := host.Open(r.ctx, "unmade")
		failWith(t, err, CodeWorld, "no such level")
		for err = nil; err == nil; {
			_, err = Submit(r.ctx, host, "aged", tallyInput{1})
		}
		failWith(t, err, CodeWorld, "too old")
		succeed(t, host.Stop(r.ctx, "aged"))
	})
}

func TestALedgerForgetsItsOldestLanes(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("sorts a full ledger, on one goroutine")
	}
	l := ledger{lanes: map[uint64]entry{}}
	for lane := range uint64(maxLanes + 1) {
		l.note(lane, entry{1, lane})
	}
	if len(l.lanes) > maxLanes || l.note(maxLanes/2, entry{1, 0}) || !l.note(0, entry{1, 0}) {
		t.Errorf("the wrong %d lanes are left", len(l.lanes))
	}
}
