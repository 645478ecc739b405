package diagnostics_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/atoll/atoll/diagnostics"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRingKeepsTheLatest(t *testing.T) {
	for configured, capacity := range map[int]int{0: 1000, 1: 1, 7: 7} {
		bus := must(diagnostics.NewBus(diagnostics.Config{Capacity: configured}))
		var all []*diagnostics.Record
		for n := 1; n <= 2*capacity+3; n++ {
			all = append(all, diagnostics.Info("test", "again"))
			bus.Publish(all[n-1])
			if !slices.Equal(bus.Records(), all[max(0, n-capacity):]) || bus.Count(diagnostics.LevelInfo) != uint64(n) {
				t.Fatalf("capacity %d is wrong after %d records", capacity, n)
			}
		}
	}
}

func TestChainOutlivesItsRootInTheRing(t *testing.T) {
	bus := must(diagnostics.NewBus(diagnostics.Config{Capacity: 3}))
	root := diagnostics.Error("root", "root")
	child := diagnostics.Error("child", "child").CausedBy(root)
	grandchild := diagnostics.Error("grandchild", "grandchild").CausedBy(child)
	for _, r := range []*diagnostics.Record{root, child, diagnostics.OK("other", "other"), grandchild, nil} {
		bus.Publish(r)
	}
	if got := diagnostics.Trace(bus.Records()[2]); !slices.Equal(got, []*diagnostics.Record{root, child, grandchild}) {
		t.Errorf("trace: %v", got)
	}
	if got := bus.Effects(root.ID); !slices.Equal(got, []*diagnostics.Record{child, grandchild}) {
		t.Errorf("effects: %v", got)
	}
}

func TestSubscriberCannotBlockTheSender(t *testing.T) {
	bus := must(diagnostics.NewBus(diagnostics.Config{}))
	stuck := must(bus.Subscribe(diagnostics.LevelWarn, 10))
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			for range 250 {
				brief := must(bus.Subscribe(diagnostics.LevelOK, 1))
				bus.Publish(diagnostics.Info("test", "below the level"))
				bus.Publish(diagnostics.Warn("test", "wanted"))
				brief.Close()
			}
		})
	}
	senders.Wait()
	stuck.Close()
	stuck.Close()
	received := 0
	for range stuck.Records() {
		received++
	}
	if received != 10 || stuck.Dropped() != 990 {
		t.Errorf("received %d and dropped %d, want 10 and 990", received, stuck.Dropped())
	}
}

func TestLimits(t *testing.T) {
	for _, config := range []diagnostics.Config{{Capacity: diagnostics.MaxCapacity + 1}, {MaxRepeats: -1}, {RepeatWindow: -1}} {
		if _, err := diagnostics.NewBus(config); !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Errorf("%+v gives %v", config, err)
		}
	}
	bus := must(diagnostics.NewBus(diagnostics.Config{}))
	if _, err := bus.Subscribe(diagnostics.LevelOK, 0); !errors.Is(err, diagnostics.CodeBadSetting) {
		t.Errorf("an empty buffer gives %v", err)
	}
	for range diagnostics.MaxSubscribers {
		must(bus.Subscribe(diagnostics.LevelOK, 1))
	}
	if _, err := bus.Subscribe(diagnostics.LevelOK, 1); !errors.Is(err, diagnostics.CodeLimit) {
		t.Errorf("one subscriber too many gives %v", err)
	}
}
