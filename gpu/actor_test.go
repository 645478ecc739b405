package gpu

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

// quietSystem starts a system that closes with the test, leaving no goroutine.
func quietSystem(t *testing.T) *actors.System {
	t.Helper()
	running, silent := goleak.IgnoreCurrent(), zerolog.Nop()
	system := must(actors.NewSystem(actors.Config{Logger: &silent}))
	t.Cleanup(func() {
		noError(t, system.Close(context.WithoutCancel(t.Context())))
		goleak.VerifyNone(t, running)
	})
	return system
}

func spawnActor(t *testing.T) (*Actor, *diagnostics.Bus) {
	t.Helper()
	system := quietSystem(t)
	actor, err := Spawn(t.Context(), system, Config{})
	needGPU(t, err)
	return actor, system.Diagnostics()
}

// stall keeps the actor busy until the returned function is called.
func stall(t *testing.T, client *Client) (resume func()) {
	t.Helper()
	began, gate := make(chan struct{}), make(chan struct{})
	must(client.Submit(t.Context(), func(*Device) error {
		close(began)
		<-gate
		return nil
	}))
	<-began
	resume = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(resume)
	return resume
}

func idleWork(*Device) error { return nil }

func TestSpawnWithoutALibrary(t *testing.T) {
	system := quietSystem(t)
	wantError(t, errorOf(Spawn(t.Context(), system, Config{Library: filepath.Join(t.TempDir(), "none")})), CodeNoLibrary)
	if got := system.Actors(); len(got) != 1 {
		t.Errorf("left %+v", got)
	}
}

func TestClientsShareTheDevice(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	var group sync.WaitGroup
	for priority := range 4 {
		group.Go(func() {
			client := must(actor.Connect(ctx, ClientConfig{Priority: priority / 2, Capacity: 4}))
			var in *incrementer
			var b *Buffer
			must(client.Submit(ctx, func(d *Device) error {
				in, b = newIncrementer(d), storageOf(d, "count", []uint32{0})
				return nil
			}))
			for range 100 {
				must(client.Submit(ctx, func(*Device) error { return in.run(b.Whole()) }))
			}
			count := []uint32{0}
			must(client.Submit(ctx, func(*Device) error { return b.Read(0, Bytes(count)) }))
			if err := errors.Join(client.Flush(ctx), client.Close(ctx)); err != nil || count[0] != 100 {
				t.Errorf("counted to %d: %v", count[0], err)
			}
		})
	}
	group.Wait()
	if stats := must(actor.Stats(ctx)); len(stats.Clients) != 0 || stats.Device.Bytes != 0 || countsOn(t, actor).Pipelines.Entries != 0 {
		t.Errorf("closed clients left %+v", stats)
	}
}

func TestMemoryIsTrackedByOwner(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	small := must(actor.Connect(ctx, ClientConfig{Name: "small", BudgetBytes: 1000}))
	large := must(actor.Connect(ctx, ClientConfig{Name: "large", Priority: 1}))
	allocate := func(d *Device) error { return errorOf(d.NewBuffer(BufferConfig{Label: "field", Size: 600})) }
	noError(t, errors.Join(small.Do(ctx, allocate), large.Do(ctx, allocate), large.Do(ctx, allocate)))
	wantError(t, small.Do(ctx, allocate), CodeOverBudget, `"field" needs 600`, `"small" has 400 left`)
	want := []ClientStats{
		{Name: "small", Bytes: 600, BudgetBytes: 1000, Objects: 1, Done: 2, Failed: 1},
		{Name: "large", Priority: 1, Bytes: 1200, Objects: 2, Done: 2},
	}
	if got := must(actor.Stats(ctx)).Clients; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	noError(t, large.Close(ctx))
	wantError(t, large.Do(ctx, allocate), actors.CodeLinkClosed)
	if got := must(actor.Stats(ctx)).Device; got.Bytes != 600 || countsOn(t, actor).NativeObjects != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestUrgentWorkGoesFirstAndNoneStarves(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	clients := map[string]*Client{
		"a": must(actor.Connect(ctx, ClientConfig{})),
		"b": must(actor.Connect(ctx, ClientConfig{})),
		"U": must(actor.Connect(ctx, ClientConfig{Priority: 1})),
	}
	resume := stall(t, must(actor.Connect(ctx, ClientConfig{})))
	var order strings.Builder
	for name, client := range clients {
		for range 1000 {
			must(client.Submit(ctx, func(*Device) error { return errorOf(order.WriteString(name)) }))
		}
	}
	resume()
	for _, client := range clients {
		noError(t, client.Close(ctx))
	}
	got := order.String()
	urgent := got[:strings.LastIndex(got, "U")]
	if a, b := strings.Count(urgent, "a"), strings.Count(urgent, "b"); min(a, b) == 0 || max(a, b) > 10 {
		t.Errorf("beside the urgent work ran %d and %d other pieces", a, b)
	}
	if strings.Contains(got[:2900], strings.Repeat("a", 2*turnAmongEquals+1)) {
		t.Errorf("equals do not take turns: %s", got)
	}
}

func TestFailedWorkIsADiagnostic(t *testing.T) {
	actor, bus := spawnActor(t)
	ctx := t.Context()
	client := must(actor.Connect(ctx, ClientConfig{Name: "fluid"}))
	var in *incrementer
	var b *Buffer
	futures := []Future{}
	for _, work := range []Work{
		func(d *Device) error {
			in, b = newIncrementer(d), storageOf(d, "count", []uint32{0})
			return nil
		},
		func(d *Device) error { return errorOf(d.NewShader("broken", "fn")) },
		func(*Device) error {
			in.record(b.Whole())
			in.encoder.BeginCompute("left open")
			panic("halfway")
		},
		func(*Device) error { runtime.Goexit(); return nil },
		func(*Device) error { return in.run(b.Whole()) },
	} {
		futures = append(futures, must(client.Submit(ctx, work)))
	}
	noError(t, futures[4].Wait(ctx))
	noError(t, futures[0].Wait(ctx))
	wantError(t, futures[1].Wait(ctx), CodeShader, "fluid", `"broken"`)
	wantError(t, futures[2].Wait(ctx), diagnostics.CodePanic, "halfway")
	wantError(t, futures[3].Wait(ctx), CodeWorkFailed, "Goexit")
	wantError(t, client.outcomes.first, CodeShader)
	wantError(t, client.Flush(ctx), CodeShader)
	noError(t, client.Flush(ctx))
	wantError(t, errorOf(client.Submit(ctx, nil)), CodeMisuse)

	count := []uint32{0}
	noError(t, client.Do(ctx, func(*Device) error { return b.Read(0, Bytes(count)) }))
	if count[0] != 1 {
		t.Errorf("counted to %d, so dropped commands ran", count[0])
	}
	if effects := bus.Effects(recordOf(t, bus, CodeShader).ID); len(effects) != 1 || effects[0].Code != CodeWorkFailed {
		t.Errorf("the shader error led to %v", effects)
	}
}

func recordOf(t *testing.T, bus *diagnostics.Bus, code diagnostics.Code) *diagnostics.Record {
	t.Helper()
	records := bus.Records()
	i := slices.IndexFunc(records, func(r *diagnostics.Record) bool { return r.Code == code })
	if i < 0 {
		t.Fatalf("no record has the code %s: %v", code, records)
	}
	return records[i]
}

func TestClientsRebuildAfterALoss(t *testing.T) {
	actor, bus := spawnActor(t)
	ctx := t.Context()
	var in *incrementer
	var b *Buffer
	build := func(d *Device) error {
		in, b = newIncrementer(d), storageOf(d, "count", []uint32{0})
		return d.Wait()
	}
	var told error
	careful := must(actor.Connect(ctx, ClientConfig{BudgetBytes: 4, Rebuild: func(d *Device, loss error) error {
		told = loss
		return build(d)
	}}))
	errRebuild := errors.New("nothing to rebuild from")
	careless := must(actor.Connect(ctx, ClientConfig{Rebuild: func(*Device, error) error { return errRebuild }}))
	var old *Buffer
	noError(t, careful.Do(ctx, build))
	noError(t, careless.Do(ctx, func(d *Device) error { old = storageOf(d, "old", []uint32{0}); return nil }))

	for i, lose := range []func(*Device){destroy, func(d *Device) { d.Lose("a drill") }} {
		wantError(t, careful.Do(ctx, func(d *Device) error { lose(d); return in.encoder.Submit() }), CodeLost)
		wantError(t, told, CodeLost)
		if losses := must(actor.Stats(ctx)).Losses; losses != i+1 {
			t.Errorf("the actor counts %d losses", losses)
		}
		if err := careless.Flush(ctx); i == 0 && !errors.Is(err, errRebuild) {
			t.Errorf("a failed rebuild gave %v", err)
		}
		wantError(t, careless.Do(ctx, func(*Device) error { return old.Write(0, make([]byte, 4)) }), CodeLost, `"old"`)
		count := []uint32{0}
		noError(t, careful.Do(ctx, func(*Device) error { return errors.Join(in.run(b.Whole()), b.Read(0, Bytes(count))) }))
		if count[0] != 1 {
			t.Errorf("the new device counted to %d", count[0])
		}
	}
	if cause := recordOf(t, bus, CodeRestored).Parent(); cause.ID != recordOf(t, bus, CodeLost).ID {
		t.Errorf("the new device is put down to %v", cause)
	}
}

func TestActorRetriesUntilItHasADevice(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	rebuilt := make(chan struct{})
	client := must(actor.Connect(ctx, ClientConfig{Rebuild: func(*Device, error) error { close(rebuilt); return nil }}))
	setAdapter := func(o *deviceOwner, _ *actors.Context, name string) (struct{}, error) {
		o.config.Adapter, o.reopenPeriod = name, 20*time.Millisecond
		return struct{}{}, nil
	}
	must(actors.Ask(ctx, actor.ref, setAdapter, "unplugged"))
	wantError(t, client.Do(ctx, func(d *Device) error { d.Lose("unplugged"); return nil }), CodeLost)
	wantError(t, client.Do(ctx, idleWork), CodeLost, "unplugged")
	must(actors.Ask(ctx, actor.ref, setAdapter, ""))
	<-rebuilt
	noError(t, client.Do(ctx, selfTest))
}

func TestFuturesEndWithTheirContextOrTheActor(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	client := must(actor.Connect(ctx, ClientConfig{Capacity: 2}))
	resume := stall(t, client)
	future := must(client.Submit(ctx, idleWork))
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if err := future.Wait(ended); !errors.Is(err, context.Canceled) || future.Done() {
		t.Errorf("got %v", err)
	}
	wantError(t, errorOf(client.Submit(ended, idleWork)), actors.CodeLinkFull)
	wantError(t, actor.Close(ended), actors.CodeAborted)
	resume()
	wantError(t, future.Wait(ctx), CodeClosed, "before the work ran")
	noError(t, client.Close(ctx))
	noError(t, Future{}.Wait(ended))
}

func TestCloseDoesQueuedWork(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	client := must(actor.Connect(ctx, ClientConfig{}))
	var device *Device
	var last Future
	for range 500 {
		last = must(client.Submit(ctx, func(d *Device) error { device = d; return nil }))
	}
	noError(t, actor.Close(ctx))
	noError(t, last.Wait(ctx))
	wantError(t, device.Err(), CodeClosed)
	wantError(t, errorOf(actor.Connect(ctx, ClientConfig{})), actors.CodeStopped)
}

func TestActorLimits(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	client := must(actor.Connect(ctx, ClientConfig{}))
	errFailed := errors.New("failed")
	var futures []Future
	for range maxFailures + 1 {
		futures = append(futures, must(client.Submit(ctx, func(*Device) error { return errFailed })))
	}
	wantError(t, client.Flush(ctx), CodeWorkFailed)
	wantError(t, futures[0].Wait(ctx), CodeLimit, "forgotten")
	wantError(t, futures[1].Wait(ctx), CodeWorkFailed)

	for range maxClients - 1 {
		must(actor.Connect(ctx, ClientConfig{Capacity: 1}))
	}
	wantError(t, errorOf(actor.Connect(ctx, ClientConfig{Name: "late"})), CodeLimit, `"late"`)
	wantError(t, errorOf(actor.Connect(ctx, ClientConfig{BudgetBytes: -1})), diagnostics.CodeBadSetting, "budget_bytes")
}

func TestFrameThroughTheActorAllocatesNothing(t *testing.T) {
	actor, _ := spawnActor(t)
	ctx := t.Context()
	client := must(actor.Connect(ctx, ClientConfig{}))
	var in *incrementer
	var b *Buffer
	noError(t, client.Do(ctx, func(d *Device) error {
		in, b = newIncrementer(d), storageOf(d, "count", []uint32{0})
		return nil
	}))
	count := []uint32{0}
	frame := func(*Device) error { return in.run(b.Whole()) }
	read := func(*Device) error { return b.Read(0, Bytes(count)) }
	wantNoAllocations(t, func() {
		must(client.Submit(ctx, frame))
		noError(t, client.Do(ctx, read))
		noError(t, client.Flush(ctx))
	})
}
