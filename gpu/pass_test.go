package gpu

import (
	"slices"
	"testing"

	"github.com/atoll/atoll/diagnostics"
)

func TestABadFrameIsAnErrorAndTheNextWorks(t *testing.T) {
	d := openDevice(t)
	in, b := newIncrementer(d), storageOf(d, "words", []uint32{0, 0, 0})
	e, table := in.encoder, must(d.NewBindTable(in.layout, b.Whole()))
	otherTable := must(d.NewBindTable(must(d.BindLayout(NewLayout(StageCompute).ReadOnlyStorage(0))), b.Whole()))
	gone := storageOf(d, "gone", []uint32{0})
	goneTable := must(d.NewBindTable(in.layout, gone.Whole()))
	gone.Close()
	inPass := func(commands func(*ComputePass)) func() {
		return func() {
			pass := e.BeginCompute("bad")
			pass.SetPipeline(in.pipeline)
			commands(pass)
			pass.Dispatch(1, 1, 1)
			pass.End()
		}
	}
	for i, c := range []struct {
		code   diagnostics.Code
		word   string
		record func()
	}{
		{CodeValidation, "index 0", inPass(func(*ComputePass) {})},
		{CodeValidation, "not compatible", inPass(func(p *ComputePass) { p.SetTable(0, otherTable) })},
		{CodeValidation, "dynamic offset", inPass(func(p *ComputePass) { p.SetTable(0, table, 256) })},
		{CodeValidation, "offset -1", inPass(func(p *ComputePass) { p.SetTable(0, table, -1) })},
		{CodeValidation, "INDIRECT", inPass(func(p *ComputePass) { p.SetTable(0, table); p.DispatchIndirect(b, 0) })},
		{CodeClosed, `buffer "gone" was closed`, inPass(func(p *ComputePass) { p.SetTable(0, goneTable) })},
		{CodeLimit, "slot 8", inPass(func(p *ComputePass) { p.SetTable(maxSlots, table) })},
		{CodeLimit, "workgroups", inPass(func(p *ComputePass) { p.Dispatch(d.Limits().Workgroups+1, 1, 1) })},
		{CodeMisuse, "nil", inPass(func(p *ComputePass) { p.SetTable(0, nil) })},
		{CodeMisuse, "nil", inPass(func(p *ComputePass) { p.SetPipeline(nil) })},
		{CodeMisuse, "after its end", inPass(func(p *ComputePass) { p.End() })},
		{CodeMisuse, `"bad" has not ended`, inPass(func(*ComputePass) { e.Clear(b, 0, 4) })},
		{CodeMisuse, `"bad" has not ended`, inPass(func(*ComputePass) { e.BeginCompute("inner") })},
		{CodeMisuse, `"open" has not ended`, func() { e.BeginCompute("open") }},
		{CodeClosed, `"gone"`, func() { e.Copy(b, 0, gone, 0, 4) }},
		{CodeValidation, "same buffer", func() { e.Copy(b, 0, b, 4, 4) }},
		{CodeValidation, "out of range", func() { e.Clear(b, 8, 8) }},
	} {
		in.record(b.Whole()) // It must not run.
		c.record()
		wantError(t, e.Submit(), c.code, `encoder "frame"`, c.word)
		noError(t, in.run(b.Whole()))
		if got := wordsOf(t, b)[0]; got != uint32(i+1) {
			t.Fatalf("after %q: got %d, want %d", c.word, got, i+1)
		}
	}
}

func TestClosingWhatIsRecordedIsSafe(t *testing.T) {
	d := openDevice(t)
	in, brief, result := newIncrementer(d), storageOf(d, "brief", []uint32{6}), storageOf(d, "result", []uint32{0})
	in.record(brief.Whole())
	in.encoder.Copy(result, 0, brief, 0, 4)
	pass := in.encoder.BeginCompute("open")
	pass.SetPipeline(in.pipeline)
	pass.SetTable(PerFrame, must(d.BindTable(in.layout, result.Whole())))
	pass.Dispatch(1, 1, 1)
	brief.Close()
	in.shader.Close()
	d.tables.oldest().Close()
	pass.End()
	noError(t, in.encoder.Submit())
	if got := wordsOf(t, result)[0]; got != 8 {
		t.Errorf("got %d, want 8", got)
	}
}

func TestRedundantStateIsDropped(t *testing.T) {
	d := openDevice(t)
	step := d.Limits().StorageAlignment
	in, b := newIncrementer(d), storageOf(d, "words", make([]byte, 2*step))
	in.layout = must(d.BindLayout(NewLayout(StageCompute).Storage(0).Dynamic()))
	pipeline, table := must(d.ComputePipeline(in.config())), must(d.BindTable(in.layout, b.Part(0, 4)))
	for range 2 { // A new pass starts with nothing set.
		pass := in.encoder.BeginCompute("dynamic")
		for _, offset := range []int{0, 0, step, step, step, 0} {
			pass.SetPipeline(pipeline)
			pass.SetTable(PerFrame, table, offset)
			pass.Dispatch(1, 1, 1)
			pass.Dispatch(0, 1, 1)
		}
		pass.End()
	}
	noError(t, in.encoder.Submit())
	if got := wordsOf(t, b); got[0] != 6 || got[step/4] != 6 || in.encoder.dropped != 2*(5+3) {
		t.Errorf("got %v, and dropped %d", got, in.encoder.dropped)
	}
}

func TestSlotsMayHaveGaps(t *testing.T) {
	d := openDevice(t)
	shader := must(d.NewShader("scale", `
		@group(0) @binding(0) var<uniform> factor: u32;
		@group(3) @binding(5) var<storage, read_write> words: array<u32>;
		@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { words[id.x] *= factor; }`))
	frame, instance := must(d.BindLayout(NewLayout(StageCompute).Uniform(0))), must(d.BindLayout(NewLayout(StageCompute).Storage(5)))
	settings := must(d.NewBuffer(BufferConfig{Size: 16, Usage: UsageUniform | UsageIndirect}))
	noError(t, settings.Write(0, Bytes([]uint32{7, 2, 1, 1})))
	b, e := storageOf(d, "words", []uint32{1, 2, 3, 4}), must(d.NewEncoder(""))
	pass := e.BeginCompute("")
	pass.SetPipeline(must(d.ComputePipeline(ComputeConfig{Shader: shader, Layouts: []*BindLayout{PerFrame: frame, PerInstance: instance}})))
	pass.SetTable(PerFrame, must(d.BindTable(frame, settings.Whole())))
	pass.SetTable(PerInstance, must(d.BindTable(instance, b.Whole())))
	pass.DispatchIndirect(settings, 4)
	pass.End()
	e.Clear(b, 12, 4)
	noError(t, e.Submit())
	if got := wordsOf(t, b); !slices.Equal(got, []uint32{7, 14, 3, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestPassesAreTimed(t *testing.T) {
	d := openDeviceWith(t, Config{Features: []Feature{FeatureTimestamps}})
	in, b := newIncrementer(d), storageOf(d, "words", make([]uint32, 1<<16))
	e := in.encoder
	wantError(t, errorOf(e.Timings()), CodeMisuse, "TimePasses")
	noError(t, e.TimePasses())
	e.BeginCompute("discarded").End()
	e.Discard()
	e.BeginCompute("empty").End()
	in.record(b.Whole())
	noError(t, e.Submit())
	if got := must(e.Timings()); len(got) != 2 || got[0].Label != "empty" || got[1].Label != "increment" || got[1].Duration <= 0 {
		t.Errorf("got %v", got)
	}
	for range maxTimedPasses + 1 {
		in.record(b.Part(0, 4))
	}
	noError(t, e.Submit())
	if got, word := len(must(e.Timings())), wordsOf(t, b)[0]; got != maxTimedPasses || word != maxTimedPasses+2 {
		t.Errorf("timed %d passes, and counted to %d", got, word)
	}
}
