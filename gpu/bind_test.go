package gpu

import (
	"slices"
	"testing"
)

func TestEqualLayoutsAreOne(t *testing.T) {
	d := openDevice(t)
	base := NewLayout(StageCompute).Uniform(0)
	variants := func() []LayoutBuilder {
		return []LayoutBuilder{
			base, base.Dynamic(), base.Storage(1), base.Storage(2), base.ReadOnlyStorage(1), base.For(StageFragment).Storage(1), {},
		}
	}
	var layouts []*BindLayout
	for i, builder := range variants() {
		layout := must(d.BindLayout(builder))
		if slices.Contains(layouts, layout) || layout.Raw() == 0 {
			t.Errorf("variant %d is like an earlier one", i)
		}
		layouts = append(layouts, layout)
	}
	for i, builder := range variants() {
		if must(d.BindLayout(builder)) != layouts[i] {
			t.Errorf("variant %d was made twice", i)
		}
	}
	for _, bad := range []LayoutBuilder{NewLayout(StageCompute).Dynamic(), NewLayout(0).Uniform(0), NewLayout(64).Uniform(0), base.Uniform(-1)} {
		wantError(t, errorOf(d.BindLayout(bad)), CodeMisuse)
	}
}

func TestBindingAtAnOffset(t *testing.T) {
	d := openDevice(t)
	step := d.Limits().StorageAlignment
	b := storageOf(d, "words", make([]byte, 3*step))
	noError(t, newIncrementer(d).run(b.Part(step, 8)))
	want := make([]uint32, 3*step/4)
	want[step/4], want[step/4+1] = 1, 1
	if got := wordsOf(t, b); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestWrongBindingsAreErrors(t *testing.T) {
	d := openDevice(t)
	in, b := newIncrementer(d), storageOf(d, "words", make([]uint32, 256))
	uniform := must(d.NewBuffer(BufferConfig{Label: "settings", Size: 16, Usage: UsageUniform}))
	wantError(t, errorOf(d.BindTable(in.layout)), CodeValidation, "got 0 bindings", "has 1")
	wantError(t, errorOf(d.BindTable(in.layout, uniform.Whole())), CodeValidation, "settings", "STORAGE")
	wantError(t, errorOf(d.BindTable(in.layout, b.Part(0, 0))), CodeValidation, "binding 0", "empty")
	wantError(t, errorOf(d.BindTable(in.layout, b.Part(1024, 4))), CodeValidation, "out of range")
	wantError(t, errorOf(d.BindTable(in.layout, Binding{})), CodeMisuse, "binding 0")
	wantError(t, errorOf(d.BindTable(nil, b.Whole())), CodeMisuse, "layout")
	if d.Limits().StorageAlignment > 4 {
		wantError(t, errorOf(d.BindTable(in.layout, b.Part(4, 4))), CodeValidation, "alignment")
	}
	noError(t, in.run(b.Whole()))
	if got := wordsOf(t, b)[255]; got != 1 {
		t.Errorf("the next frame gave %d", got)
	}
}

func TestTableCache(t *testing.T) {
	d := openDevice(t)
	in, b := newIncrementer(d), storageOf(d, "words", make([]uint32, maxCachedTables+1))
	table := func(words int) *BindTable { return must(d.BindTable(in.layout, b.Part(0, 4*words))) }
	first, second, own := table(1), table(2), must(d.NewBindTable(in.layout, b.Part(0, 4)))
	if table(1) != first || second == first || own == first {
		t.Fatal("the cache confuses tables")
	}
	for words := 3; words <= maxCachedTables+1; words++ {
		table(words)
	}
	if got := countsOf(d).Tables; got != (cacheStats{Entries: maxCachedTables, Hits: 1, Misses: maxCachedTables + 1}) {
		t.Errorf("got %+v", got)
	}
	wantError(t, second.object.usable(d), CodeClosed, "left the cache")
	noError(t, first.object.usable(d))

	b.Close()
	wantError(t, own.object.usable(d), CodeClosed, `buffer "words" was closed`)
	if stats := countsOf(d); stats.Tables.Entries != 0 || stats.NativeObjects != 3 {
		t.Errorf("more than a layout, a shader and a pipeline is left: %+v", stats)
	}
}
