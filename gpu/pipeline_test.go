package gpu

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll/diagnostics"
)

func TestShaderErrorsHaveAPlace(t *testing.T) {
	d := openDevice(t)
	const undefined = "fn f() {\n  let x = missing;\n}"
	for _, c := range []struct {
		source, word string
		line, column int
	}{
		{undefined, "`missing`", 2, 11},
		{strings.ReplaceAll(undefined, "\n", "\r\n"), "`missing`", 2, 11},
		{"\uFEFF" + undefined, "`missing`", 2, 11},
		{"// caf\xe9\n" + undefined, "`missing`", 3, 11},
		{"fn f() {\n\n let x = 1\n }", "expected `;`", 4, 2},
		{"\n@group(0) @binding(0) var<uniform> u: array<f32, 4>;", "stride", 2, 23},
		{"fn f() {}\n\x00", "expected", 2, 1},
	} {
		err := errorOf(d.NewShader("a:1:1 $line$", c.source))
		wantError(t, err, CodeShader, `shader "a:1:1 $line$"`, c.word)
		record, _ := errors.AsType[*diagnostics.Record](err)
		line, _ := diagnostics.Value[int](record, "line")
		column, _ := diagnostics.Value[int](record, "column")
		if line != c.line || column != c.column {
			t.Errorf("%q: got %v, want line %d, column %d", c.source, err, c.line, c.column)
		}
	}
	wantError(t, errorOf(d.NewShader("", strings.Repeat(" ", maxShaderBytes+1))), CodeLimit)
	must(d.NewShader("\xff\x00", "")).Close()
	if stats := countsOf(d); stats.Objects+stats.NativeObjects != 0 {
		t.Errorf("bad shaders left %+v", stats)
	}
	noError(t, selfTest(d))
}

func TestPipelineCacheIsRightWhenHashesCollide(t *testing.T) {
	d := openDevice(t)
	d.pipelines.ignoredBits, d.tables.ignoredBits = ^uint64(0), ^uint64(0)
	in := newIncrementer(d)
	pipelines := map[float64]*ComputePipeline{}
	for _, step := range []float64{2, 3, 5, 3, 2, 5} {
		in.pipeline = must(d.ComputePipeline(in.config(Constant{"step", step})))
		if earlier := pipelines[step]; earlier != nil && earlier != in.pipeline {
			t.Errorf("step %v was built twice", step)
		}
		pipelines[step] = in.pipeline
		b := storageOf(d, "word", []uint32{0})
		noError(t, in.run(b.Whole()))
		if got := wordsOf(t, b)[0]; got != uint32(step) {
			t.Errorf("step %v added %d", step, got)
		}
	}
	if got := countsOf(d).Pipelines; got != (cacheStats{Entries: 4, Hits: 3, Misses: 4}) || len(d.pipelines.buckets) != 1 {
		t.Errorf("got %+v in %d buckets", got, len(d.pipelines.buckets))
	}
	pipelines[3].Close()
	if must(d.ComputePipeline(in.config(Constant{"step", 5}))) != pipelines[5] ||
		must(d.ComputePipeline(in.config(Constant{"step", 3}))) == pipelines[3] {
		t.Error("closing removed the wrong entry")
	}
	in.shader.Close()
	wantError(t, pipelines[2].Wait(), CodeClosed, `shader "increment" was closed`)
	if got := countsOf(d).Pipelines.Entries; got != 0 {
		t.Errorf("%d pipelines outlive their shader", got)
	}
}

func TestBadPipelinesAreErrors(t *testing.T) {
	d := openDevice(t)
	in := newIncrementer(d)
	before := countsOf(d).NativeObjects
	with := func(change func(*ComputeConfig)) error {
		config := in.config()
		change(&config)
		return errorOf(d.ComputePipeline(config))
	}
	wantError(t, with(func(c *ComputeConfig) { c.Entry = "absent" }), CodeValidation, `pipeline "increment"`, "absent")
	wantError(t, with(func(c *ComputeConfig) { c.Layouts = nil }), CodeValidation, "binding: 0")
	wantError(t, with(func(c *ComputeConfig) { c.Constants = []Constant{{"step", -1}} }), CodeValidation)
	wantError(t, with(func(c *ComputeConfig) { c.Shader = nil }), CodeMisuse, "shader")
	wantError(t, with(func(c *ComputeConfig) { c.Layouts = make([]*BindLayout, maxSlots+1) }), CodeLimit, "9 bind layouts")
	if got := countsOf(d).NativeObjects; got != before {
		t.Errorf("%d objects, then %d", before, got)
	}
}

func TestBackgroundBuildsKeepTheirErrorsToThemselves(t *testing.T) {
	d := openDevice(t)
	in, b := newIncrementer(d), storageOf(d, "word", []uint32{0})
	var good, bad []*ComputePipeline
	for step := range 2 * maxBuilders {
		config := in.config(Constant{"step", float64(step)})
		good = append(good, must(prepareCompute(d, config)))
		config.Entry = "absent"
		bad = append(bad, must(prepareCompute(d, config)))
	}
	frames := uint32(0)
	for ; slices.ContainsFunc(bad, func(p *ComputePipeline) bool { return !p.Ready() }); frames++ {
		noError(t, in.run(b.Whole()))
	}
	for i := range good {
		wantError(t, bad[i].Wait(), CodeValidation, "absent")
		in.pipeline = bad[i]
		wantError(t, in.run(b.Whole()), CodeValidation, "absent")
		in.pipeline = good[i]
		noError(t, in.run(b.Whole()))
	}
	if got := wordsOf(t, b)[0]; got != frames+28 {
		t.Errorf("got %d, want %d", got, frames+28)
	}
	must(prepareCompute(d, in.config(Constant{"step", 99})))
	in.shader.Close() // It waits for the build.
	if got := countsOf(d).Pipelines.Entries; got != 0 {
		t.Errorf("%d pipelines are left", got)
	}
}
