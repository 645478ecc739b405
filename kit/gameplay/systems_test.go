package gameplay_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/atolltest"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/gameplay"
)

type adventurer struct {
	ecs.Bundle
	Hero
	Quest gameplay.Progress[Hero]
}

// village has heroes who each hunt at a pace of their own, if the rules let them trade.
func village(quest string) func(*atoll.Engine) error {
	rules, script := must(gameplay.LoadRules[Hero](file(sample("shop")), "f.toml")), must(gameplay.LoadScript[Hero](file(quest), "f.toml", vocabulary))
	return func(e *atoll.Engine) error {
		return errors.Join(e.Add(ecs.Each2("act", func(t *ecs.Tick, heroes ecs.Read[Hero], signals ecs.Sender[gameplay.Signal[Hero]]) {
			for i, hero := range heroes {
				verdict, err := rules.Check("trade", hero)
				t.Check(err)
				if pace := uint64(hero.Level + 1); verdict.Allowed && t.Number%pace == 0 {
					signals.Send(t.Entity(i), gameplay.Signal[Hero]{Name: vocabulary.Signals[(t.Number/pace-1)%3]})
				}
			}
		})), gameplay.Add(e.World(), "wolves", script))
	}
}

func populate(e *atoll.Engine) error {
	heroes := make([]adventurer, 60)
	for i := range heroes {
		heroes[i].Hero = Hero{Level: i % 20, Swords: uint8(i / 40)}
	}
	_, err := ecs.SpawnAll(e.World(), heroes)
	return err
}

func newVillage(t testing.TB, quest string, shards int) *atoll.Engine {
	e := must(atoll.New(atoll.Config{ECS: ecs.Config{Shards: shards, RangeSize: 8, Inline: -1}}))
	t.Cleanup(func() { succeed(t, e.Close(context.WithoutCancel(t.Context()))) })
	succeed(t, village(quest)(e))
	return e
}

func run(t testing.TB, e *atoll.Engine, ticks int) {
	for range ticks {
		succeed(t, e.Step(t.Context()))
	}
}

func TestOneResult(t *testing.T) {
	atolltest.SameResult(t, atoll.Trial{Setup: village(sample("wolves")), Populate: populate, Ticks: 45, Shards: []int{4}})
}

func TestQuestSavedHalfwayEndsTheSame(t *testing.T) {
	const halfway, rest = 60, 120 // By then some have been paid, some wait for it, and some hunt.
	original := newVillage(t, sample("wolves"), 1)
	succeed(t, populate(original))
	run(t, original, halfway)
	var saved bytes.Buffer
	succeed(t, original.Save(t.Context(), &saved))
	run(t, original, rest)
	want := ecs.Peek[gameplay.Effect](original.World())
	count := map[string]int{}
	for _, e := range want {
		count[e.Node]++
	}
	// Eight steps after accepting are in time up to a pace of 14. A third are armed, and never accept.
	if count["offer"] != 54 || count["reward"] != 2*2*12 || count["dusk"] != 2*6 {
		t.Fatalf("got %v", count)
	}

	gained := func(node string) string {
		return strings.Replace(sample("wolves"), "[nodes.offer]", "extra = 1\n[nodes.extra]\n"+node+"\n[nodes.offer]", 1)
	}
	for quest, extras := range map[string]int{sample("wolves"): 0, gained("if = 'gold > 0'"): 0, gained("after = 'reward'\nemit = 'say'"): 24} {
		loaded := newVillage(t, quest, 3)
		succeed(t, loaded.Load(t.Context(), bytes.NewReader(saved.Bytes())))
		run(t, loaded, rest)
		got := slices.DeleteFunc(slices.Clone(ecs.Peek[gameplay.Effect](loaded.World())), func(e gameplay.Effect) bool { return e.Node == "extra" })
		if more := len(ecs.Peek[gameplay.Effect](loaded.World())) - len(got); !slices.Equal(got, want) || more != extras {
			t.Errorf("got %d effects of the new node, and\n%v, want\n%v", more, got, want)
		}
		if extras == 0 && must(loaded.World().Checksum()) != must(original.World().Checksum()) {
			t.Error("the checksums differ")
		}
	}
}

func BenchmarkVillage(b *testing.B) {
	e := newVillage(b, sample("wolves"), 1)
	succeed(b, populate(e))
	for b.Loop() {
		run(b, e, 1)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(60*b.N), "ns/hero")
}
