package layout_test

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"testing"
	"time"

	"github.com/atoll/atoll/layout"
)

// convert saves a value and loads it over defaults.
func convert[From, To any](t *testing.T, value From, defaults To, changes layout.FieldChanges) (To, error) {
	t.Helper()
	into := []To{defaults}
	converter, err := layout.NewConverter(sentSchema(t, layout.Of[From]()), layout.Of[To](), changes)
	if err == nil {
		var rest []byte
		if rest, err = converter.Decode(layout.ColumnOf(into), encode(t, value)); err == nil && len(rest) > 0 {
			t.Errorf("%d bytes are left", len(rest))
		}
	}
	return into[0], err
}

func loads[From, To any](t *testing.T, value From, want To, changes layout.FieldChanges) {
	t.Helper()
	if got, err := convert(t, value, *new(To), changes); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v (%v)", got, want, err)
	}
}

func refused[To, From any](t *testing.T, value From, changes layout.FieldChanges, parts ...string) {
	t.Helper()
	_, err := convert(t, value, *new(To), changes)
	wantError(t, err, parts...)
}

var unchanged layout.FieldChanges

func renamed(pairs ...string) layout.FieldChanges {
	changes := layout.FieldChanges{Renamed: map[string]string{}}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		changes.Renamed[pairs[0]] = pairs[1]
	}
	return changes
}

func dropped(paths ...string) layout.FieldChanges { return layout.FieldChanges{Dropped: paths} }

func exact(v reflect.Value) *big.Float {
	switch {
	case v.CanInt():
		return new(big.Float).SetInt64(v.Int())
	case v.CanUint():
		return new(big.Float).SetUint64(v.Uint())
	default:
		return big.NewFloat(v.Float())
	}
}

func TestNumbersLoadJustWhenAllTheirValuesFit(t *testing.T) {
	for _, from := range numbers {
		ends, c := column(from, 2)
		switch low, high := ends.Index(0), ends.Index(1); {
		case low.CanInt():
			low.SetInt(-1 << (from.Bits() - 1))
			high.SetInt(^low.Int())
		case low.CanUint():
			high.SetUint(math.MaxUint64)
		default:
			low.SetFloat(-0.1)
		}
		for _, to := range numbers {
			got, into := column(to, 2)
			converter, err := layout.NewConverter(sentSchema(t, c.Type()), into.Type(), unchanged)
			if err == nil {
				_, err = converter.Decode(into, naiveEncode(nil, ends))
			} else {
				naiveConvert(got, ends)
			}
			if fits := exact(got.Index(0)).Cmp(exact(ends.Index(0))) == 0 && exact(got.Index(1)).Cmp(exact(ends.Index(1))) == 0; fits != (err == nil) {
				t.Errorf("%s to %s: %v became %v (%v)", from, to, ends, got, err)
			}
		}
	}
}

func TestEmbeddingMayChange(t *testing.T) {
	type wide struct{ dvec }
	type named struct{ vec vec }
	type inside struct{ At vec }
	loads(t, position{vec{1, 2}}, wide{dvec{1, 2}}, unchanged)
	loads(t, vec{1, 2}, position{vec{1, 2}}, unchanged)
	loads(t, position{vec{1, 2}}, dvec{1, 2}, unchanged)
	loads(t, named{vec{1, 2}}, position{vec{1, 2}}, unchanged)
	loads(t, inside{vec{1, 2}}, wide{dvec{1, 2}}, renamed("At", "dvec"))
	loads(t, vec{1, 2}, inside{vec{1, 2}}, renamed("X", "At.X", "Y", "At.Y"))
}

func TestRenames(t *testing.T) {
	type (
		a  struct{ A int8 }
		c  struct{ C int8 }
		ab struct{ A, B int8 }
		ba struct{ B, A int16 }
		b  struct{ B int8 }
	)
	loads(t, map[int8][]a{1: {{5}}}, map[int][]c{1: {{5}}}, renamed("A", "C", "Gone.Long", "Ago"))
	loads(t, struct{ In []a }{[]a{{5}}}, struct{ Out []c }{[]c{{5}}}, renamed("In", "Out", ".In.A", "C"))
	loads(t, a{5}, c{5}, renamed("A", "B", "B", "C"))
	loads(t, ab{1, 2}, ba{B: 1, A: 2}, renamed("A", "B", "B", "A"))
	// What was saved after a rename is left alone, though the old name is back.
	loads(t, ab{1, 2}, ba{B: 2, A: 1}, renamed("A", "B"))
	loads(t, ab{1, 2}, ab{1, 2}, renamed("A", "B", "B", "A"))
	loads(t, ab{1, 2}, b{1}, layout.FieldChanges{Renamed: map[string]string{"A": "B"}, Dropped: []string{"B"}})
	refused[b](t, ab{1, 2}, renamed("A", "B"), "b.A was saved, but")
	refused[c](t, ab{1, 2}, renamed("A", "C", "B", "C"), "c.B was saved, but")
	refused[c](t, a{1}, renamed("A", "B", "B", "A"), "c.A was saved, but")
}

func TestRulesHoldAtEveryLevelOfATree(t *testing.T) {
	type branch struct {
		Kids  []branch
		Label string
	}
	changes := renamed("name", "Label", "children", "Kids")
	changes.Dropped = []string{"counts"}
	loads(t, tree{name: "a", children: []tree{{name: "b", counts: map[string]uint8{"x": 1}}}}, branch{[]branch{{nil, "b"}}, "a"}, changes)
}

func TestLossNeedsTheUsersWord(t *testing.T) {
	type (
		before struct{ Path []dvec }
		narrow struct{ Path []vec }
		flat   struct{ Path []struct{ X float64 } }
		cached struct {
			Path []dvec `atoll:"transient"`
		}
	)
	old := before{[]dvec{{1, 2}}}
	refused[narrow](t, old, unchanged, "narrow.Path.X was saved as float64, which float32", `"Path.X" in Dropped`)
	refused[flat](t, old, dropped("Pat", "Path.X"), "flat.Path.Y was saved, but", `"Path.Y"`, "Renamed")
	refused[cached](t, old, unchanged, "cached.Path was saved, but")
	refused[[2]int](t, [3]int{}, unchanged, "an array of 3")
	refused[[3]int](t, []int{}, unchanged, "a slice")
	refused[int](t, true, unchanged, "bool")
	refused[string](t, time.Time{}, unchanged, "codec")
	refused[[]vec](t, []struct{}{}, unchanged, "nothing is saved")

	// What still fits is kept.
	loads(t, old, flat{[]struct{ X float64 }{{1}}}, dropped("Path.Y"))
	loads(t, old, flat{[]struct{ X float64 }{{1}}}, dropped("Path"))
	if got, err := convert(t, dvec{1, 2}, vec{8, 9}, dropped("X", "Y")); err != nil || got != (vec{8, 9}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestConverterChecksItsColumn(t *testing.T) {
	converter, err := layout.NewConverter(sentSchema(t, layout.Of[vec]()), layout.Of[dvec](), unchanged)
	if err == nil {
		_, err = converter.Decode(layout.ColumnOf([]string{""}), make([]byte, 8))
	}
	wantError(t, err, "cannot fill a column of string")
}

func FuzzConverter(f *testing.F) {
	type target struct {
		A int64
		B []target
		C [2]float64
		D map[int32]string
		E [][]bool
		F *time.Time
		G complex128
	}
	f.Add([]byte(sentSchema(f, layout.Of[target]()).String()), make([]byte, 64))
	f.Add([]byte(`["struct","Z","int8","B",["slice",["ref",2]],"C",["array",1,"float32"],"Y","string"]`), []byte("\x01\x01\x02\x00abcd\x00abcd\x01a"))
	f.Add([]byte(`["struct","E",["array",2,["array",1,"bool"]],"D",["map","uint8","string"],"G","complex64"]`), []byte("\x00\x01\x01a\x01b12345678"))
	changes := layout.FieldChanges{Renamed: map[string]string{"Z": "A"}, Dropped: []string{"Y", "C", "B"}}
	f.Fuzz(func(t *testing.T, text, data []byte) {
		var schema layout.Schema
		if json.Unmarshal(text, &schema) != nil {
			return
		}
		converter, err := layout.NewConverter(&schema, layout.Of[target](), changes)
		if err != nil {
			return
		}
		into := layout.ColumnOf(make([]target, 1))
		rest, err := converter.Decode(into, data)
		if err != nil {
			return
		}
		if left, err := schema.Skip(data); err != nil || len(left) != len(rest) {
			t.Fatalf("%s: Decode left %d bytes, Skip %d (%v)", &schema, len(rest), len(left), err)
		}
		// Reading all of the value shows a pointer that was written over.
		into.Unshare()
		_, _ = into.Encode(nil)
	})
}
