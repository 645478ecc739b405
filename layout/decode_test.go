package layout_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"net/netip"
	"net/url"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll/layout"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// sample has a field of every sort.
type sample struct {
	Padded padded
	Count  int
	Items  []struct {
		Name string
		On   bool
	}
	Marks   []struct{}
	Set     map[[2]int8]struct{}
	Address netip.Addr
	Link    *url.URL
	tree
}

func newSample() sample {
	s := sample{
		Count: -5, Marks: make([]struct{}, 1000), Set: map[[2]int8]struct{}{{1, 2}: {}},
		Address: netip.MustParseAddr("127.0.0.1"), Link: &url.URL{Path: "a"},
		tree: tree{name: "root", counts: map[string]uint8{"x": 1}, children: []tree{{name: "leaf", counts: map[string]uint8{}}}},
	}
	s.Padded.C[2].E, s.Padded.B = true, 1.5
	s.Items = append(s.Items, struct {
		Name string
		On   bool
	}{"rope", true})
	return s
}

func TestDecodeKeepsTransientFieldsAndSharesNothing(t *testing.T) {
	want, cache := newSample(), new(3)
	data := encode(t, want)
	old := sample{Link: &url.URL{Path: "old"}, tree: tree{children: []tree{{name: "old"}}, counts: map[string]uint8{"old": 1}, cache: cache}}
	got := old
	if rest, err := layout.Decode(data, &got); err != nil || len(rest) > 0 {
		t.Fatal(rest, err)
	}
	clear(data)
	if want.cache = cache; !reflect.DeepEqual(got, want) || got.cache != cache {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if old.Link.Path != "old" || old.children[0].name != "old" || len(old.counts) != 1 {
		t.Errorf("the old value became %+v", old)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data, schema := encode(t, newSample()), sentSchema(t, layout.Of[sample]())
	for n := range data {
		_, err := layout.Decode(data[:n], new(sample))
		wantError(t, err, "layout_test.sample")
		_, err = schema.Leaves(data[:n], func(path, _ string) { t.Errorf("visited %s of a damaged value", path) })
		wantError(t, err, "layout: value")
	}
}

type nested []nested

type touchy struct{ P *int }

func (touchy) MarshalBinary() ([]byte, error)       { return nil, nil }
func (v *touchy) UnmarshalBinary(data []byte) error { v.P = new(int(data[0])); return nil }

func TestDamageIsNamed(t *testing.T) {
	type item struct {
		Count uint8
		On    bool
	}
	type bag struct{ Items []item }
	for want, c := range map[string]struct {
		into layout.Column
		data string
	}{
		"bag.Items[1].On has a bool that is neither": {layout.ColumnOf([]bag{{}}), "\x02\x05\x01\x05\x02"},
		"bool[2] has a bool":                         {layout.ColumnOf(make([]bool, 3)), "\x00\x01\xff"},
		"bag[1].Items has a length of 2, more":       {layout.ColumnOf([]bag{{}, {}}), "\x00\x02\x00\x00\x00"},
		"length that overflows":                      {layout.ColumnOf([]string{""}), strings.Repeat("\xff", 9) + "\x01"},
		"uint8 has the same key twice":               {layout.ColumnOf([]map[uint8]uint8{nil}), "\x02\x01\x05\x01\x06"},
		"{} has the same key twice":                  {layout.ColumnOf([]map[struct{}]struct{}{nil}), "\xff\xff\xff\xff\x7f"},
		"nests deeper than 1000":                     {layout.ColumnOf([]nested{nil}), strings.Repeat("\x01", 5000)},
		"saved as nil":                               {layout.ColumnOf([]time.Time{{}}), "\x00"},
		"decoding a time.Time: ":                     {layout.ColumnOf([]time.Time{{}}), "\x02\xee"},
		"touchy: panic":                              {layout.ColumnOf([]touchy{{}}), "\x01"},
	} {
		_, err := c.into.Decode([]byte(c.data))
		if wantError(t, err, want); err != nil && len(err.Error()) > 300 {
			t.Errorf("an error of %d bytes: %v", len(err.Error()), err)
		}
	}
}

func TestTheDeepestValueComesBack(t *testing.T) {
	var value, back nested
	for range layout.MaxDepth - 1 {
		value = nested{value}
	}
	if _, err := layout.Decode(encode(t, value), &back); err != nil || !reflect.DeepEqual(value, back) {
		t.Fatal(err)
	}
}

func TestLengthsCannotClaimTheSameBytesTwice(t *testing.T) {
	const size = 100_000
	data := append(bytes.Repeat(binary.AppendUvarint(nil, size), 900), make([]byte, size)...)
	var err error
	if n := allocated(func() { _, err = layout.Decode(data, new(nested)) }); n > 64*size {
		t.Errorf("%d bytes of data took %d", len(data), n)
	}
	wantError(t, err, "more than the data holds")
}

func TestEmptyElementsCostNothing(t *testing.T) {
	var marks []struct{}
	data := binary.AppendUvarint(nil, 1<<60)
	if _, err := layout.Decode(data, &marks); err != nil || len(marks) != 1<<60 || !bytes.Equal(encode(t, layout.Clone(marks)), data) {
		t.Fatal(len(marks), err)
	}
	if _, err := sentSchema(t, layout.Of[[]struct{}]()).Leaves(data, func(_, _ string) {}); err != nil {
		t.Fatal(err)
	}
}

func TestOneNaNIsFoundAnywhere(t *testing.T) {
	const n = 2100
	for i := range n {
		narrow, wide := make([]float32, n), make([]float64, n)
		narrow[0], wide[0] = float32(math.Inf(1)), math.Inf(-1)
		narrow[i], wide[i] = math.Float32frombits(0x7f800001), math.Float64frombits(0xfff0000000000001)
		a, b := encode(t, narrow)[2:], encode(t, wide)[2:]
		if binary.LittleEndian.Uint32(a[4*i:]) != 0x7fc00000 || binary.LittleEndian.Uint64(b[8*i:]) != 0x7ff8000000000000 {
			t.Fatalf("the NaN at %d was missed", i)
		}
	}
}

func TestPlainColumnsAllocateNothing(t *testing.T) {
	type named struct {
		Name  string
		Cache *int `atoll:"transient"`
	}
	values, names := layout.ColumnOf(make([]padded, 300)), layout.ColumnOf([]named{{"a", new(1)}})
	data, _ := values.Encode(nil)
	schema, text := sentSchema(t, names.Type()), encode(t, "a")
	if n := testing.AllocsPerRun(10, func() {
		_, _ = values.Encode(data[:0])
		_, _ = values.Decode(data)
		_, _ = schema.Skip(text)
		names.Unshare()
	}); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

// wealth has a codec, and state behind a pointer.
type wealth struct{ coins *big.Int }

func (w wealth) MarshalBinary() ([]byte, error) { return w.coins.Bytes(), nil }

func (w *wealth) UnmarshalBinary(data []byte) error {
	w.coins = new(big.Int).SetBytes(data)
	return nil
}

func TestCloneGoesThroughCodecs(t *testing.T) {
	type account struct {
		Own          wealth
		Shared, None *wealth
		Since        time.Time
	}
	original := account{wealth{big.NewInt(1)}, &wealth{big.NewInt(2)}, nil, time.Unix(0, 0).In(time.FixedZone("Atoll", 60))}
	want, clone := encode(t, original), layout.Clone(original)
	original.Own.coins.SetInt64(8)
	original.Shared.coins.SetInt64(9)
	if !bytes.Equal(encode(t, clone), want) || clone.Since.Location().String() != "Atoll" {
		t.Fatalf("got %+v", clone)
	}
}

func TestCloneOfTransientFields(t *testing.T) {
	type worker struct {
		Scratch []int            `atoll:"transient"`
		Cache   map[int][]string `atoll:"transient"`
		Hooks   []func()         `atoll:"transient"`
		Shared  []*wealth        `atoll:"transient"`
	}
	original := worker{make([]int, 0, 8), map[int][]string{1: {"a"}}, []func(){func() {}}, []*wealth{{big.NewInt(1)}}}
	clone := layout.Clone(original)
	clone.Scratch, original.Scratch = append(clone.Scratch, 1), append(original.Scratch, 2)
	original.Cache[1][0], original.Hooks[0] = "b", nil
	if clone.Scratch[0] != 1 || clone.Cache[1][0] != "a" || clone.Hooks[0] == nil || clone.Shared[0] != original.Shared[0] {
		t.Fatalf("got %+v", clone)
	}
}

func TestAPanicInACodecIsAnError(t *testing.T) {
	if _, err := layout.Encode(nil, &struct{ Own wealth }{}); err == nil || !strings.Contains(err.Error(), "encoding a layout_test.wealth: panic") {
		t.Fatalf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	data, _ := layout.Encode(nil, new(newSample()))
	f.Add(data)
	schema := sentSchema(f, layout.Of[sample]())
	f.Fuzz(func(t *testing.T, data []byte) {
		var value sample
		left, skipErr := schema.Leaves(data, func(_, _ string) {})
		rest, err := layout.Decode(data, &value)
		if err != nil {
			return
		}
		if skipErr != nil || len(left) != len(rest) {
			t.Fatalf("Decode left %d bytes, Leaves %d (%v)", len(rest), len(left), skipErr)
		}
		// URLs need not print as they were parsed.
		value.Link = nil
		var again sample
		canonical := encode(t, value)
		if _, err := layout.Decode(canonical, &again); err != nil || !bytes.Equal(encode(t, layout.Clone(again)), canonical) {
			t.Fatalf("%+v did not come back: %v", value, err)
		}
	})
}

func benchmarkColumn[T any](b *testing.B, value T) {
	values := make([]T, 4096)
	for i := range values {
		values[i] = value
	}
	c := layout.ColumnOf(values)
	data, _ := c.Encode(nil)
	spare := make([]T, len(values))
	for _, work := range []struct {
		name string
		run  func()
	}{
		{"copy", func() { copy(spare, values) }},
		{"encode", func() { _, _ = c.Encode(data[:0]) }},
		{"decode", func() { _, _ = c.Decode(data) }},
		{"unshare", c.Unshare},
	} {
		b.Run(work.name, func(b *testing.B) {
			for b.Loop() {
				work.run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(values)), "ns/value")
		})
	}
}

func BenchmarkFloats(b *testing.B) { benchmarkColumn(b, [3]float32{1, 2, 3}) }

func BenchmarkMixed(b *testing.B) {
	benchmarkColumn(b, struct {
		Team     uint8
		Position [3]float32
		Target   uint64
		Alive    bool
	}{})
}

func BenchmarkSlices(b *testing.B) {
	benchmarkColumn(b, struct {
		Name  string
		Items []uint32
	}{"scout", []uint32{1, 2, 3}})
}
