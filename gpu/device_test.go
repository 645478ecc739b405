package gpu

import (
	"slices"
	"testing"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
	"github.com/atoll/atoll/internal/debug"
)

func TestBadSettings(t *testing.T) {
	for key, config := range map[string]Config{
		"features":      {Features: []Feature{"rays"}},
		"budget_bytes":  {BudgetBytes: -1},
		"staging_bytes": {StagingBytes: 6},
		"in_flight":     {InFlight: maxInFlight + 1},
	} {
		wantError(t, errorOf(Open(config)), diagnostics.CodeBadSetting, key)
	}
}

func TestDeviceBudget(t *testing.T) {
	d := openDeviceWith(t, Config{BudgetBytes: 1024})
	first := storageOf(d, "first", make([]byte, 1000))
	wantError(t, errorOf(d.NewBuffer(BufferConfig{Label: "second", Size: 28})), CodeOverBudget, `"second" needs 28`, "24 left")
	wordsOf(t, first) // Staging is outside the budget.
	first.Close()
	noError(t, errorOf(d.NewBuffer(BufferConfig{Size: 1024})))
}

func TestErrorHookSeesWhatTheCallerGets(t *testing.T) {
	var seen []*diagnostics.Record
	d := openDeviceWith(t, Config{OnError: func(r *diagnostics.Record) { seen = append(seen, r) }})
	err := errorOf(d.BindLayout(NewLayout(StageCompute).Storage(0).Uniform(0)))
	wantError(t, err, CodeValidation, "binding")
	if len(seen) != 1 || seen[0].Error() != err.Error() {
		t.Errorf("the hook saw %v", seen)
	}
}

// destroy loses a device behind its back, as a driver does.
func destroy(d *Device) { wgpu.DeviceDestroy.Call(wgpu.N(d.Raw())) }

func TestEveryCallSurvivesALoss(t *testing.T) {
	large := make([]byte, 2*maxQueuedBytes)
	for name, call := range map[string]func(*incrementer, *Buffer) error{
		"submit": func(in *incrementer, _ *Buffer) error { return in.encoder.Submit() },
		"wait":   func(in *incrementer, _ *Buffer) error { return in.device.Wait() },
		"buffer": func(in *incrementer, _ *Buffer) error { return errorOf(in.device.NewBuffer(BufferConfig{Size: 4})) },
		"shader": func(in *incrementer, _ *Buffer) error { return errorOf(in.device.NewShader("", incrementSource)) },
		"pipeline": func(in *incrementer, _ *Buffer) error {
			return must(prepareCompute(in.device, in.config(Constant{"step", 2}))).Wait()
		},
		"read":   func(_ *incrementer, b *Buffer) error { return b.Read(0, large) },
		"upload": func(_ *incrementer, b *Buffer) error { return b.Write(0, large) },
		"write": func(in *incrementer, b *Buffer) error {
			_ = b.Write(0, large[:4]) // The queue may take it.
			return in.device.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			losses := 0
			d := openDeviceWith(t, Config{OnLoss: func(*diagnostics.Record) { losses++ }})
			in, b := newIncrementer(d), storageOf(d, "words", large)
			for range stagingDepth {
				noError(t, b.Write(0, large))
				noError(t, b.Read(0, large))
			}
			noError(t, b.Write(0, large))
			in.record(b.Whole())
			destroy(d)
			wantError(t, call(in, b), CodeLost)
			wantError(t, d.Err(), CodeLost)
			wantError(t, b.Read(0, large), CodeLost, `"words"`)
			d.Close()
			if losses != 1 {
				t.Errorf("the hook ran %d times", losses)
			}
		})
	}
}

func TestUseAfterCloseIsAnError(t *testing.T) {
	d := openDevice(t)
	in, b := newIncrementer(d), storageOf(d, "words", []uint32{1})
	pass := in.encoder.BeginCompute("left open")
	d.Close()
	d.Close()
	b.Close()
	pass.Dispatch(1, 1, 1)
	pass.End()
	if in.encoder.Submit() == nil {
		t.Error("a closed encoder submitted")
	}
	for _, err := range []error{
		d.Wait(), b.Write(0, make([]byte, 4)), in.encoder.Submit(), in.encoder.TimePasses(), in.pipeline.Wait(),
		errorOf(d.NewBuffer(BufferConfig{})), errorOf(d.NewShader("", "")), errorOf(d.BindLayout(NewLayout(StageCompute).Storage(0))),
	} {
		wantError(t, err, CodeClosed)
	}
	if stats := countsOf(d); stats.Objects != 0 || stats.Bytes != 0 || stats.StagingBytes != 0 || d.Raw() != 0 || b.Raw() != 0 {
		t.Errorf("left: %+v", stats)
	}
}

func TestObjectsOfAnotherDeviceAreRefused(t *testing.T) {
	in, foreign := newIncrementer(openDevice(t)), storageOf(openDevice(t), "foreign", []uint32{1})
	wantError(t, errorOf(in.device.BindTable(in.layout, foreign.Whole())), CodeMisuse, `"foreign" belongs to another device`)
	in.encoder.Clear(foreign, 0, 4)
	wantError(t, in.encoder.Submit(), CodeMisuse, "another device")
}

// A frame uses each thing that a steady program does.
type steadyFrame struct {
	*incrementer
	pool         *Pool
	state        PingPong[*Buffer]
	layouts      []*BindLayout
	input, count []uint32
}

func newSteadyFrame(t *testing.T, d *Device) *steadyFrame {
	t.Helper()
	f := &steadyFrame{
		incrementer: newIncrementer(d),
		pool:        must(d.NewPool(PoolConfig{Usage: UsageStorage})),
		state:       PingPong[*Buffer]{storageOf(d, "even", make([]uint32, 64)), storageOf(d, "odd", make([]uint32, 64))},
		input:       make([]uint32, 64),
		count:       make([]uint32, 1),
	}
	f.layouts = []*BindLayout{f.layout}
	if d.Has(FeatureTimestamps) {
		noError(t, f.encoder.TimePasses())
	}
	return f
}

func (f *steadyFrame) draw(t *testing.T) {
	scratch := must(f.pool.Get(200))
	noError(t, scratch.Write(0, Bytes(f.input)))
	f.pipeline = must(f.device.ComputePipeline(ComputeConfig{Shader: f.shader, Layouts: f.layouts}))
	f.record(scratch.Whole())
	f.encoder.Copy(f.state.Back, 0, f.state.Front, 0, 256)
	f.record(f.state.Back.Whole())
	f.state.Swap()
	noError(t, f.encoder.Submit())
	noError(t, f.pool.Put(scratch))
}

func TestTenThousandFramesLeakNothing(t *testing.T) {
	d := openDevice(t)
	f := newSteadyFrame(t, d)
	run := func(frames int) counts {
		for i := range frames {
			f.draw(t)
			if i%50 == 0 { // Objects that come and go, and a frame that fails.
				b := storageOf(d, "brief", f.input)
				noError(t, f.run(b.Whole()))
				wordsOf(t, b)
				b.Close()
				f.encoder.BeginCompute("no pipeline").Dispatch(1, 1, 1)
				wantError(t, f.encoder.Submit(), CodeMisuse)
			}
		}
		noError(t, d.Wait())
		return countsOf(d)
	}
	frames := 10_000
	if debug.Enabled {
		frames = 500 // The race detector is slow, and the plain pass runs them all.
	}
	before, after := run(200), run(frames)
	if before.NativeObjects == 0 || after.NativeObjects != before.NativeObjects || after.Objects != before.Objects ||
		after.Bytes != before.Bytes || after.StagingBytes != before.StagingBytes {
		t.Errorf("before: %+v\nafter:  %+v", before, after)
	}
	if got := wordsOf(t, f.state.Front); !slices.Equal(got, slices.Repeat([]uint32{uint32(200 + frames)}, 64)) {
		t.Errorf("the frames counted to %v", got)
	}
	storageOf(d, "leaked", f.input)
	if got := countsOf(d).NativeObjects; got != after.NativeObjects+1 {
		t.Errorf("a leak would not show: %d objects, then %d", after.NativeObjects, got)
	}
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	d := openDevice(t)
	f := newSteadyFrame(t, d)
	host := make([]byte, 3*copyBlockBytes)
	staged := storageOf(d, "staged", host)
	wantNoAllocations(t, func() {
		noError(t, staged.Write(0, host))
		f.draw(t)
		noError(t, f.state.Front.Read(0, Bytes(f.count)))
		noError(t, staged.Read(0, host))
		if d.Has(FeatureTimestamps) {
			must(f.encoder.Timings())
		}
		noError(t, d.Wait())
	})
}
