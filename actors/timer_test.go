package actors_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/actors"
)

func TestEveryKeepsItsBeatAndSkipsWhatItMissed(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p, began := new(probe), time.Now()
		do(t, p.spawn(system, "metronome"), func(c *actors.Context) {
			must(c.Every(10*time.Second, func(*actors.Context) {
				p.add(int(time.Since(began) / time.Second))
				if len(p.all()) == 2 {
					time.Sleep(30 * time.Second)
				}
				time.Sleep(3 * time.Second)
			}))
		})
		time.Sleep(75 * time.Second)
		wantList(t, p.all(), 10, 20, 53, 60, 70)
	})
}

func TestStoppedTimerDoesNotFireEvenIfOverdue(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := new(probe)
		do(t, p.spawn(system, "waiter"), func(c *actors.Context) {
			overdue := must(c.After(time.Second, func(*actors.Context) { p.add(1) }))
			must(c.After(time.Second, func(*actors.Context) { p.add(2) }))
			time.Sleep(time.Minute)
			overdue.Stop()
		})
		time.Sleep(time.Hour)
		wantList(t, p.all(), 2)
	})
}

func TestRestartDoesNotDoubleTimers(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		p := failsOn(0)
		p.start = func(c *actors.Context) error {
			_, err := c.Every(time.Minute, func(*actors.Context) { p.add(1) })
			return err
		}
		ref := p.spawn(system, "metronome")
		check(t, actors.Tell(ref, (*probe).Note, 0))
		time.Sleep(150 * time.Second)
		check(t, ref.Close(t.Context()))
		time.Sleep(time.Hour)
		wantList(t, p.all(), 1, 1)
	})
}

func TestTimersAreBounded(t *testing.T) {
	inBubble(t, func(t *testing.T, system *actors.System) {
		do(t, new(probe).spawn(system, "greedy"), func(c *actors.Context) {
			nothing := func(*actors.Context) {}
			_, err := c.Every(0, nothing)
			wantError(t, err, actors.CodeMisuse)

			var last *actors.Timer
			for range actors.MaxPending {
				last = must(c.After(time.Hour, nothing))
			}
			_, err = c.After(time.Hour, nothing)
			wantError(t, err, actors.CodeLimit)
			last.Stop()
			_, err = c.After(time.Hour, nothing)
			check(t, err)
		})
		synctest.Wait()
	})
}
