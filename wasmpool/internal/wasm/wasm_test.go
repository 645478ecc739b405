package wasm_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

func TestSignedNumbers(t *testing.T) {
	for _, c := range []struct {
		bytes string
		bits  int
		want  int64
		bad   bool
	}{
		{bytes: "\xc0\xbb\x78", bits: 32, want: -123456},
		{bytes: "\x3f", bits: 32, want: 63},
		{bytes: "\xc0\x00", bits: 32, want: 64},
		{bytes: "\x80\x80\x80\x80\x78", bits: 32, want: math.MinInt32},
		{bytes: "\xff\xff\xff\xff\x0f", bits: 33, want: math.MaxUint32},
		{bytes: "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f", bits: 64, want: math.MinInt64},
		{bytes: "\xff\xff\xff\xff\x0f", bits: 32, bad: true},
		{bytes: "\x80\x80\x80\x80\x80\x00", bits: 32, bad: true},
		{bytes: "\x80", bits: 32, bad: true},
	} {
		r := wasm.NewReader([]byte(c.bytes))
		if got := r.Signed(c.bits); got != c.want || (r.Err() != nil) != c.bad {
			t.Errorf("%x: got %d, %v", c.bytes, got, r.Err())
		}
		var w wasm.Writer
		if w.Signed(c.want); !c.bad && string(w) != c.bytes {
			t.Errorf("%d is written as %x", c.want, w)
		}
	}
}

// FuzzParse checks that a module that parses has no index out of range.
func FuzzParse(f *testing.F) {
	wasmtest.Seed(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := wasm.Parse(data)
		if err != nil {
			if fault := err.(*wasm.Error); fault.Offset > len(data) { //nolint:errorlint // Parse wraps nothing.
				t.Fatal("the fault is outside the module:", err)
			}
			return
		}
		m.FuncNames()
		if slices.ContainsFunc(m.Funcs, func(index uint32) bool { return int(index) >= len(m.Types) }) {
			t.Fatal("a function has no type")
		}
		for _, e := range m.Exports {
			if e.Kind == wasm.KindFunc && int(e.Index) >= len(m.Funcs) {
				t.Fatal("an export has no function")
			}
		}
	})
}

// FuzzInstruction checks that an instruction reads back as it was written.
func FuzzInstruction(f *testing.F) {
	for _, seed := range []string{"\x0e\x02\x00\x81\x00\x02", "\x03\x7f", "\xfd\x54\x00\x08\x01", "\xfd\xe4\x01", "\xfc\x0a\x00\x00", "\x1c\x01\x7b", "\x42\x7f"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second wasm.Instruction
		r := wasm.NewReader(data)
		if r.Instruction(&first); r.Err() != nil {
			return
		}
		var w wasm.Writer
		w.Instruction(&first)
		r = wasm.NewReader(w)
		if r.Instruction(&second); r.More() || r.Err() != nil || !reflect.DeepEqual(first, second) || len(w) > len(data) {
			t.Fatalf("%+v is written as %x, and read as %+v: %v", first, w, second, r.Err())
		}
	})
}
