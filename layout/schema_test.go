package layout_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll/atoll/layout"
)

type (
	vec      struct{ X, Y float32 }
	dvec     struct{ X, Y float64 }
	position struct{ vec }
	velocity struct{ vec }
)

func TestSchemaText(t *testing.T) {
	type bundle struct {
		position
		velocity
	}
	type stamped struct {
		time.Time
		_ int
		N uint
	}
	const xy = `["struct","X","float32","Y","float32"]`
	for typ, want := range map[*layout.Type]string{
		layout.Of[position](): xy,
		layout.Of[bundle]():   `["struct","position",` + xy + `,"velocity",` + xy + `]`,
		layout.Of[stamped]():  `["struct","Time","codec","N","uint64"]`,
		layout.Of[tree]():     `["struct","name","string","children",["slice",["ref",2]],"counts",["map","string","uint8"]]`,
		layout.Of[nested]():   `["slice",["ref",1]]`,
		layout.Of[[2e6]int](): `["array",2000000,"int64"]`,
		layout.Of[struct{}](): `["struct"]`,
	} {
		if got := sentSchema(t, typ).String(); got != want {
			t.Errorf("%s: got %s, want %s", typ, got, want)
		}
	}
}

func TestWhatCannotBeReadBackIsNamed(t *testing.T) {
	type (
		oneWay  struct{ Rows []struct{ Value unwilling } }
		pointer struct{ Next *int }
		caches  struct {
			All []struct {
				Sum int `atoll:"transient"`
			}
		}
	)
	for typ, want := range map[*layout.Type][]string{
		layout.Of[oneWay]():  {"oneWay.Rows.Value holds", "UnmarshalBinary"},
		layout.Of[pointer](): {"pointer.Next holds a *int"},
		layout.Of[caches]():  {"caches.All is a slice", "transient"},
	} {
		_, err := typ.Schema()
		wantError(t, err, want...)
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`null`:                               "neither a name nor a list",
		`"int"`:                              `unknown type "int"`,
		`["struct","A"]`:                     "malformed",
		`["struct","A",["slice"]]`:           "schema.A has",
		`["struct","A","bool","A","bool"]`:   "repeated",
		`["struct","<b>","bool"]`:            "no identifier",
		`["array",-1,"bool"]`:                "malformed",
		`["array",1.5,"bool"]`:               "malformed",
		`["array",2e9,["array",2e9,"bool"]]`: "values of more than",
		`["slice",["ref",2]]`:                "malformed",
		`["slice",["array",0,["ref",1]]]`:    "contains itself",
		strings.Repeat(`["slice",`, 65) + `"bool"` + strings.Repeat("]", 65): "nests more than 64",
		`"` + strings.Repeat("a", layout.MaxSchemaBytes) + `"`:               "past the limit",
	} {
		wantError(t, json.Unmarshal([]byte(text), new(layout.Schema)), want)
	}
	for _, missing := range []*layout.Schema{nil, {}} {
		_, err := missing.Skip(nil)
		wantError(t, err, "missing")
		_, err = layout.NewConverter(missing, layout.Of[vec](), layout.FieldChanges{})
		wantError(t, err, "missing")
	}
}

func TestTangledSchemasAreCheap(t *testing.T) {
	fields := func(n int, of string) (text string) {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, `,"F%d",%s`, i, of)
		}
		return b.String()
	}
	deep := strings.Repeat(`["struct","Inner",`, 62) + `["struct"` + fields(12000, `"string"`) + strings.Repeat("]", 63)
	// Each level is twice the size of the one around it.
	doubling := `"bool"`
	for range 25 {
		doubling = `["slice",["struct"` + fields(2, `["ref",3]`) + `,"Next",` + doubling + `]]`
	}
	for _, text := range []string{deep, `["struct","Next",` + doubling + `]`} {
		var err error
		if n := allocated(func() { err = json.Unmarshal([]byte(text), new(layout.Schema)) }); err != nil || n > uint64(1<<20+128*len(text)) {
			t.Errorf("a schema of %d bytes took %d: %v", len(text), n, err)
		}
	}
}

func TestLeaves(t *testing.T) {
	value := struct {
		position
		Small   int8
		Large   uint64
		Turn    complex64
		Flags   [1]bool
		Stock   map[string]float64
		Visited map[vec]struct{}
		Purse   []*wealth
	}{
		position{vec{0.1, float32(math.Copysign(0, -1))}}, -3, math.MaxUint64, 1 - 2i, [1]bool{true},
		map[string]float64{"a\n": math.NaN()}, map[vec]struct{}{{1, 2}: {}}, []*wealth{nil},
	}
	var got []string
	_, err := sentSchema(t, layout.ColumnOf(sliceOf(value)).Type()).Leaves(encode(t, value), func(path, text string) {
		got = append(got, path+" "+text)
	})
	want := []string{
		".X 0.1", ".Y -0", ".Small -3", ".Large 18446744073709551615", ".Turn (1-2i)", ".Flags[0] true",
		".Stock.len 1", `.Stock["a\n"] NaN`, ".Visited.len 1", ".Visited[1, 2] {}", ".Purse.len 1", ".Purse[0] nil",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

func sliceOf[T any](values ...T) []T { return values }

func FuzzSchema(f *testing.F) {
	data, _ := layout.Encode(nil, new(newSample()))
	f.Add([]byte(sentSchema(f, layout.Of[sample]()).String()), data)
	f.Add([]byte(`["map",["array",2,"complex64"],["slice",["ref",2]]]`), []byte{0})
	f.Fuzz(func(t *testing.T, text, data []byte) {
		var schema, again layout.Schema
		if json.Unmarshal(text, &schema) != nil {
			return
		}
		if err := json.Unmarshal([]byte(schema.String()), &again); err != nil || !again.Equal(&schema) {
			t.Fatalf("%s came back as %s: %v", &schema, &again, err)
		}
		if rest, err := schema.Leaves(data, func(_, _ string) {}); err == nil && len(data)-len(rest) < schema.MinSize() {
			t.Fatalf("%s: a value of %d bytes", &schema, len(data)-len(rest))
		}
	})
}
