package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

const smallRun = "run ../../examples/nbody/world.toml --set params.bodies=16 --json "

// inspectedRun is a run in the background.
type inspectedRun struct {
	t         *testing.T
	address   string
	interrupt func()
	status    chan int
	summary   strings.Builder
}

func startInspected(t *testing.T, flags string) *inspectedRun {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	r := &inspectedRun{t: t, interrupt: cancel, status: make(chan int, 1)}
	log, stderr := io.Pipe()
	go func() {
		defer stderr.Close()
		r.status <- program.Execute(ctx, strings.Fields(smallRun+"--inspect 127.0.0.1:0 "+flags), &r.summary, stderr)
	}()
	line, _ := bufio.NewReader(log).ReadString('\n')
	go io.Copy(io.Discard, log) //nolint:errcheck // It only keeps the run from blocking.
	var found bool
	if r.address, found = strings.CutPrefix(strings.TrimSpace(line), "atoll: inspector at "); !found {
		t.Fatalf("the run said %q", line)
	}
	return r
}

// order does not wait for the answer to one that ends the run, and so its server.
func (r *inspectedRun) order(name string) {
	answer, err := http.Post(r.address+name, "", nil)
	if err != nil {
		return
	}
	if answer.Body.Close(); answer.StatusCode != http.StatusNoContent {
		r.t.Fatalf("%s: %s", name, answer.Status)
	}
}

// await returns once the page says that the run is paused at a tick, with the model's metric.
func (r *inspectedRun) await(tick uint64) {
	r.t.Helper()
	var state struct {
		Clock struct{ Running, Paused bool }
		World struct {
			Tick    uint64
			Metrics []struct{ Name string }
		}
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		answer, err := http.Get(r.address + "state")
		if err == nil {
			err = json.NewDecoder(answer.Body).Decode(&state)
			answer.Body.Close()
		}
		if err != nil {
			r.t.Fatal(err)
		}
		if world := state.World; state.Clock.Running && state.Clock.Paused && world.Tick == tick && len(world.Metrics) == 1 && world.Metrics[0].Name == "energy" {
			return
		}
	}
	r.t.Fatalf("waited for a pause at tick %d, and saw %+v", tick, state)
}

// endsAs checks the result against that of a plain run of so many ticks.
func (r *inspectedRun) endsAs(ticks string) {
	r.t.Helper()
	status := <-r.status
	var plain strings.Builder
	program.Execute(r.t.Context(), strings.Fields(smallRun+"--ticks "+ticks), &plain, io.Discard)
	var got, want struct{ Checksum string }
	_, _ = json.Unmarshal([]byte(r.summary.String()), &got), json.Unmarshal([]byte(plain.String()), &want)
	if status != 0 || got != want || got.Checksum == "" {
		r.t.Errorf("status %d and %s, want 0 and %s", status, &r.summary, &plain)
	}
}

func TestInspectPausesStepsAndKeepsTheResult(t *testing.T) {
	r := startInspected(t, "--ticks 50 --paused")
	r.await(0)
	r.order("step?ticks=3")
	r.await(3)
	r.order("pace?scale=10")
	r.order("resume")
	r.await(50)
	r.order("resume")
	r.endsAs("50")
}

func TestInspectAloneHoldsNothingUp(t *testing.T) { startInspected(t, "--ticks 50").endsAs("50") }

func TestInterruptEndsAPausedRun(t *testing.T) {
	r := startInspected(t, "--ticks 50 --paused")
	r.await(0)
	r.order("step")
	r.await(1)
	r.interrupt()
	r.endsAs("1")
}

func TestBadInspectFlags(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for flags, want := range map[string]string{
		"--paused":                           "needs --inspect",
		"--inspect 8080":                     "such as 127.0.0.1:8080",
		"--inspect " + taken.Addr().String(): "a free address",
	} {
		var out strings.Builder
		if status := program.Execute(t.Context(), strings.Fields(smallRun+flags), &out, &out); status != 2 || !strings.Contains(out.String(), want) {
			t.Errorf("%s: status %d and %q, want 2 and %q", flags, status, &out, want)
		}
	}
}
