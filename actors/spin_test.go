package actors

import (
	"runtime"
	"testing"
	"time"
)

func TestSpinnersAreFewerThanCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, procs := range []int{1, 2, 64} {
		runtime.GOMAXPROCS(procs)
		places, most := int32(min(procs, runtime.NumCPU())-1), int32(0)
		var systems []*System
		for range 2 {
			system, err := NewSystem(Config{Spin: maxSpin})
			if err != nil {
				t.Fatal(err)
			}
			systems = append(systems, system)
			for range places + 4 {
				if _, err := Spawn(system, "spinner", func() int { return 0 }); err != nil {
					t.Fatal(err)
				}
			}
		}
		for range 20 {
			time.Sleep(time.Millisecond)
			most = max(most, spinners.Load())
		}
		for _, system := range systems {
			if err := system.Close(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if left := spinners.Load(); most > places || left != 0 {
			t.Errorf("GOMAXPROCS %d: %d spinners in %d places, and %d after closing", procs, most, places, left)
		}
	}
}
