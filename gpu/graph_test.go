package gpu

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// namedPass reads a spec such as "blur: <scene >glow =scratch", in which the
// signs stand for Reads, Writes and Replaces.
func namedPass(spec string) Pass {
	name, uses, _ := strings.Cut(spec, ":")
	p := Pass{Name: name, Record: func(*Encoder) error { return nil }}
	lists := map[byte]*[]PassResource{'<': &p.Reads, '>': &p.Writes, '=': &p.Replaces}
	for use := range strings.FieldsSeq(uses) {
		*lists[use[0]] = append(*lists[use[0]], NamedResource(use[1:]))
	}
	return p
}

func namedGraph(t *testing.T, specs ...string) *Graph {
	t.Helper()
	g := new(Graph)
	for _, spec := range specs {
		noError(t, g.Add(namedPass(spec)))
	}
	noError(t, g.SetOutputs(NamedResource("out")))
	return g
}

func wantPassOrder(t *testing.T, g *Graph, want string) {
	t.Helper()
	var names []string
	for _, pass := range must(g.Plan()) {
		names = append(names, pass.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the plan is %q, want %q", got, want)
	}
}

func TestGraphOrdersAndCulls(t *testing.T) {
	for want, specs := range map[string][]string{
		"shadow scene tone":  {"tone: <hdr =out", "unused: <hdr =debug", "scene: <map =hdr", "shadow: =map"},
		"scene sparks tone":  {"tone: <hdr =out", "scene: =hdr", "sparks: >hdr"},
		"scene glow add end": {"scene: =hdr", "glow: <hdr =blur", "add: <blur >hdr", "end: <hdr =out"},
		"second":             {"first: =out", "second: =out"},
		"first second":       {"first: =out", "second: <out =out"},
		"fade show store":    {"fade: >trail", "show: <trail =out", "store: =trail"},
		// "use" must come before "reuse", though the pass between them is culled.
		"make use reuse end": {"end: <a <b =out", "make: =a", "use: <a =b", "wasted: =a", "reuse: =a"},
		"":                   {"alone: <out"},
	} {
		wantPassOrder(t, namedGraph(t, specs...), want)
	}
}

func TestGraphNamesCycle(t *testing.T) {
	g := namedGraph(t, "show: <a =out", "one: <b =a", "two: <c =b", "three: <a =c")
	wantError(t, errorOf(g.Plan()), CodeCycle,
		`cycle: "one" waits for "two" over "b", which waits for "three" over "c", which waits for "one" over "a"`)
	noError(t, g.Remove("three"))
	wantPassOrder(t, g, "two one show")
}

func TestGraphPlansOncePerChange(t *testing.T) {
	g := namedGraph(t, "scene: =hdr", "tone: <hdr =out")
	plan := g.currentPlan()
	noError(t, g.Enable("scene", true))
	wantError(t, g.Add(namedPass("new: >out"), namedPass("scene:")), CodeMisuse, `two passes named "scene"`)
	wantError(t, g.Add(Pass{Name: "idle"}), CodeMisuse, "Record")
	wantError(t, g.Add(namedPass("nil:").Reading((*Buffer)(nil))), CodeMisuse, "nil")
	wantError(t, g.Add(make([]Pass, maxGraphPasses)...), CodeLimit)
	wantError(t, g.Insert("absent"), CodeMisuse, `"absent"`)
	wantError(t, g.SetOutputs(nil), CodeMisuse, "nil")
	if g.currentPlan() != plan {
		t.Error("the plan was made again, though nothing changed")
	}
	noError(t, g.Insert("tone", namedPass("fog: >hdr")))
	wantPassOrder(t, g, "scene fog tone")
	noError(t, g.Enable("fog", false))
	wantPassOrder(t, g, "scene tone")
	noError(t, g.SetOutputs())
	wantError(t, errorOf(g.Plan()), CodeMisuse, "SetOutputs")
	probe := namedPass("probe: <hdr")
	probe.Always = true
	noError(t, g.Add(probe))
	wantPassOrder(t, g, "scene probe")
}

// runOnValues has each pass mix what it reads into what it writes.
func runOnValues(passes []Pass) (out uint64) {
	values := map[PassResource]uint64{}
	for range 2 { // Frames.
		for _, p := range passes {
			mix := uint64(p.Name[0])
			for _, r := range slices.Concat(p.Reads, p.Writes) {
				mix = mix*0x9E3779B97F4A7C15 + values[r]
			}
			for _, r := range slices.Concat(p.Writes, p.Replaces) {
				values[r] = mix
			}
		}
	}
	return values[NamedResource("out")]
}

func TestGraphGivesWhatAllPassesInOrderGive(t *testing.T) {
	culled := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var all []Pass
		written := map[string]bool{}
		for i := range 12 {
			spec, known := fmt.Sprintf("%c:", 'A'+i), slices.Sorted(maps.Keys(written))
			for range min(len(known), random.IntN(3)) {
				spec += " <" + known[random.IntN(len(known))]
			}
			resource := []string{"out", "a", "b", "c", "d"}[random.IntN(5)]
			written[resource] = true
			all = append(all, namedPass(fmt.Sprintf("%s %c%s", spec, ">="[random.IntN(2)], resource)))
		}
		g := namedGraph(t)
		noError(t, g.Add(all...))
		plan := must(g.Plan())
		if culled += len(all) - len(plan); runOnValues(plan) != runOnValues(all) {
			t.Fatalf("seed %d: the plan gives another result", seed)
		}
	}
	if culled == 0 {
		t.Error("no pass was culled")
	}
}

func TestGraphSeesOverlappingResources(t *testing.T) {
	d := openDevice(t)
	chain := must(d.NewTexture(TextureConfig{Width: 4, Height: 4, Mips: 3, Usage: TextureTarget}))
	mip := func(level int) *TextureView { return must(chain.View(level, 0)) }
	onto := func(name string, level int) Pass {
		return Render(name, must(d.NewTargetOn(name, nil, mip(level))), Load{}, nil)
	}
	var g Graph
	noError(t, g.Add(onto("quarter", 2).Reading(mip(1)), onto("half", 1).Reading(mip(0)), onto("full", 0)))
	noError(t, g.SetOutputs(mip(1)))
	wantPassOrder(t, &g, "full half")
	noError(t, g.SetOutputs(chain))
	wantPassOrder(t, &g, "full half quarter")
}

func TestSequenceStopsAtFirstError(t *testing.T) {
	e := must(openDevice(t).NewEncoder("frame"))
	var ran []string
	step := func(name string, err error) Pass {
		return Pass{Name: name, Record: func(*Encoder) error { ran = append(ran, name); return err }}
	}
	broken := errors.New("no mesh")
	Sequence{step("a", nil), step("b", broken), step("c", nil)}.Record(e)
	if err := e.Submit(); !errors.Is(err, broken) || !strings.Contains(err.Error(), `pass "b"`) || !slices.Equal(ran, []string{"a", "b"}) {
		t.Errorf("ran %v and got %v", ran, err)
	}
	namedGraph(t, "a: <x =out", "b: <out =x").Record(e)
	wantError(t, e.Submit(), CodeCycle)
}

// newGraphFrame returns a frame in which a compute pass picks a tint, bands are
// drawn, a pass tints them, and a hand-written one copies the result.
func newGraphFrame(t *testing.T, d *Device) (frame func(), result *TextureView) {
	t.Helper()
	p, tinted, result := newPainter(d, FormatDepth24, 1), colorTarget(d, 8, 8), colorTarget(d, 8, 8).Color(0)
	tint := must(d.NewBuffer(BufferConfig{Label: "tint", Size: 16, Usage: UsageStorage | UsageUniform}))
	pickLayout := must(d.BindLayout(NewLayout(StageCompute).Storage(0)))
	pick := must(d.ComputePipeline(ComputeConfig{Layouts: []*BindLayout{pickLayout}, Shader: must(d.NewShader("pick", `
		@group(0) @binding(0) var<storage, read_write> tint: vec4f;
		@compute @workgroup_size(1) fn main() { tint = vec4f(0, 1, 0, 1); }`))}))
	tintLayout := must(d.BindLayout(NewLayout(StageFragment).Texture(0).Uniform(1)))
	tintConfig := RasterConfig{Layouts: []*BindLayout{nil, tintLayout}, Target: tinted.Format(), Shader: must(d.NewShader("tint", coverSource+`
		@group(1) @binding(0) var scene: texture_2d<f32>;
		@group(1) @binding(1) var<uniform> tint: vec4f;
		@fragment fn f(in: Varying) -> @location(0) vec4f { return textureLoad(scene, vec2i(in.position.xy), 0) + tint; }`))}
	vertices, indices := band(-1, 0, 0, pixelRed), must(NewIndices(d, "indices", []uint16{0, 1, 2, 3, 4, 5}))
	var g Graph
	noError(t, g.Add(
		Pass{Name: "copy", Reads: []PassResource{tinted}, Replaces: []PassResource{result}, Record: func(e *Encoder) error {
			e.CopyTexture(result, tinted.Color(0))
			return nil
		}},
		Render("tint", tinted, Load{}, func(pass *RenderPass) {
			pass.SetPipeline(must(d.RasterPipeline(tintConfig)))
			pass.SetTable(PerPhase, must(d.BindTable(tintLayout, p.target.Color(0).Whole(), tint.Whole())))
			pass.Draw(3, 1)
		}).Reading(p.target.Color(0), tint),
		Render("unused", colorTarget(d, 1, 1), Load{}, func(*RenderPass) { t.Error("a pass that nothing needs ran") }),
		Render("scene", p.target, Load{}, func(pass *RenderPass) {
			pass.SetPipeline(must(d.RasterPipeline(p.config)))
			pass.SetVertices(p.stream.Whole())
			pass.SetIndices(indices)
			pass.DrawIndexed(indices.Count, 1)
		}),
		Compute("pick", func(pass *ComputePass) {
			pass.SetPipeline(pick)
			pass.SetTable(PerFrame, must(d.BindTable(pickLayout, tint.Whole())))
			pass.Dispatch(1, 1, 1)
		}).Writing(tint),
	))
	noError(t, g.SetOutputs(result))
	return func() {
		noError(t, p.stream.Set(vertices))
		g.Record(p.encoder)
		noError(t, p.encoder.Submit())
	}, result
}

func TestGraphDrawsFirstFrame(t *testing.T) {
	frame, result := newGraphFrame(t, openDevice(t))
	frame()
	wantBands(t, result, color.NRGBA{255, 255, 0, 255}, pixelGreen)
}
