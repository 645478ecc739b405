package gpu

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
	"github.com/atoll/atoll/internal/debug"
)

func maySkip(err error) bool {
	return (errors.Is(err, CodeNoLibrary) || errors.Is(err, CodeNoAdapter)) && os.Getenv("CI") != "true"
}

// needGPU ends a test if err is not nil: with a skip if the machine lacks a
// library or an adapter, unless this is CI.
func needGPU(t testing.TB, err error) {
	t.Helper()
	if maySkip(err) {
		t.Skip(err)
	}
	noError(t, err)
}

// openDevice opens a device that closes with the test.
func openDevice(t testing.TB) *Device {
	t.Helper()
	return openDeviceWith(t, Config{})
}

func openDeviceWith(t testing.TB, config Config) *Device {
	t.Helper()
	d, err := Open(config)
	needGPU(t, err)
	t.Cleanup(d.Close)
	return d
}

// must returns the value of a call that is not under test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks an error's code, and that its message has some words.
func wantError(t testing.TB, err error, code diagnostics.Code, words ...string) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got error %v, want one with code %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q lacks %q", err, word)
		}
	}
}

// wantNoAllocations runs a frame until it is steady, and then counts.
func wantNoAllocations(t *testing.T, frame func()) {
	t.Helper()
	for range 2 * stagingDepth {
		frame()
	}
	// The race detector makes pools forget.
	if got := testing.AllocsPerRun(50, frame); got != 0 && !debug.Enabled {
		t.Errorf("a frame allocates %v times", got)
	}
}

// errorOf drops the value of a call that should fail.
func errorOf[T any](_ T, err error) error { return err }

func storageOf[T any](d *Device, label string, values []T) *Buffer {
	b := must(d.NewBuffer(BufferConfig{Label: label, Size: len(Bytes(values)), Usage: UsageStorage}))
	if err := b.Write(0, Bytes(values)); err != nil {
		panic(err)
	}
	return b
}

func wordsOf(t testing.TB, b *Buffer) []uint32 {
	t.Helper()
	words := make([]uint32, b.Size()/4)
	noError(t, b.Read(0, Bytes(words)))
	return words
}

const incrementSource = `
override step: u32 = 1;
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
	if id.x < arrayLength(&words) { words[id.x] += step; }
}`

// An incrementer adds 1 to each word of a binding.
type incrementer struct {
	device   *Device
	layout   *BindLayout
	shader   *Shader
	pipeline *ComputePipeline
	encoder  *Encoder
}

func newIncrementer(d *Device) *incrementer {
	in := &incrementer{
		device:  d,
		layout:  must(d.BindLayout(NewLayout(StageCompute).Storage(0))),
		shader:  must(d.NewShader("increment", incrementSource)),
		encoder: must(d.NewEncoder("frame")),
	}
	in.pipeline = must(d.ComputePipeline(in.config()))
	return in
}

func (in *incrementer) config(constants ...Constant) ComputeConfig {
	return ComputeConfig{Label: "increment", Shader: in.shader, Layouts: []*BindLayout{in.layout}, Constants: constants}
}

func (in *incrementer) record(words Binding) {
	pass := in.encoder.BeginCompute("increment")
	pass.SetPipeline(in.pipeline)
	pass.SetTable(PerFrame, must(in.device.BindTable(in.layout, words)))
	pass.Dispatch((words.size/4+63)/64, 1, 1)
	pass.End()
}

func (in *incrementer) run(words Binding) error {
	in.record(words)
	return in.encoder.Submit()
}

// counts is what a device holds, also inside its caches and the library.
type counts struct {
	Stats
	Tables, Pipelines cacheStats
	// NativeObjects is the library's own count of the handles it has given out.
	NativeObjects int
}

func countsOf(d *Device) counts {
	stats := counts{Stats: d.Stats(), Tables: d.tables.stats, Pipelines: d.pipelines.stats}
	if d.closed {
		return stats
	}
	var report wgpu.GlobalReport
	wgpu.GenerateReport.Call(wgpu.N(d.instance.raw), wgpu.P(&report))
	hub := &report.Hub
	for _, registry := range []wgpu.RegistryReport{
		report.Surfaces, hub.PipelineLayouts, hub.ShaderModules, hub.BindGroupLayouts, hub.BindGroups, hub.CommandBuffers,
		hub.RenderBundles, hub.RenderPipelines, hub.ComputePipelines, hub.QuerySets, hub.Buffers, hub.Textures,
		hub.TextureViews, hub.Samplers,
	} {
		stats.NativeObjects += int(registry.NumKeptFromUser)
	}
	return stats
}

func countsOn(t *testing.T, actor *Actor) counts {
	return must(actors.Ask(t.Context(), actor.ref, func(o *deviceOwner, _ *actors.Context, _ struct{}) (counts, error) {
		return countsOf(o.device), nil
	}, struct{}{}))
}

func prepareCompute(d *Device, config ComputeConfig) (*ComputePipeline, error) {
	config.Background = true
	return d.ComputePipeline(config)
}

func prepareRaster(d *Device, config RasterConfig) (*RasterPipeline, error) {
	config.Background = true
	return d.RasterPipeline(config)
}
