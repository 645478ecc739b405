package layout_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/atoll/atoll/layout"
)

func encode[T any](t *testing.T, value T) []byte {
	t.Helper()
	encoded, err := layout.Encode(nil, &value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

type padded struct {
	A uint8
	B float64
	C [3]struct {
		D int16
		E bool
	}
	F [2]float32
	G complex64
}

func TestFixedSizeValuesEncodeAsPackageBinaryDoes(t *testing.T) {
	var value padded
	// Garbage in the padding must not show.
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)), bytes.Repeat([]byte{1}, 64))
	value.A, value.B, value.C[1].D, value.F[1], value.G = 7, math.Copysign(0, -1), -300, 2.5, 1+2i
	want, err := binary.Append(nil, binary.LittleEndian, value)
	if got, _ := layout.Encode(nil, &value); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %x, want %x (%v)", got, want, err)
	}
}

type tree struct {
	name     string
	children []tree
	counts   map[string]uint8
	cache    *int `atoll:"transient"`
}

func TestContentIsEncodedAndAddressesAreNot(t *testing.T) {
	value := tree{"ab", []tree{{name: "c", children: []tree{}}}, map[string]uint8{"z": 1, "x": 2, "y": 3}, new(5)}
	if got, want := string(encode(t, value)), "\x02ab\x01\x01c\x00\x00\x03\x01x\x02\x01y\x03\x01z\x01"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestAllNaNsAreOne(t *testing.T) {
	type floats struct {
		A float32
		B []float64
	}
	a := floats{math.Float32frombits(0xffc00123), []float64{math.Float64frombits(0x7ff0000000000001)}}
	b := floats{float32(math.NaN()), []float64{math.NaN()}}
	if !bytes.Equal(encode(t, a), encode(t, b)) {
		t.Fatal("NaNs differ")
	}
}

type unwilling struct{ _, P *int }

func (unwilling) MarshalBinary() ([]byte, error) { return nil, errors.New("not today") }

func TestCodecs(t *testing.T) {
	type stamped struct {
		time.Time
		Count uint8
		Last  *time.Time
	}
	now := time.Unix(1e9, 0).UTC()
	marshaled, _ := now.MarshalBinary()
	// Count must be there, although stamped has Time's MarshalBinary.
	if got, want := encode(t, stamped{now, 9, nil}), append(append([]byte{byte(len(marshaled) + 1)}, marshaled...), 9, 0); !bytes.Equal(got, want) {
		t.Fatalf("got %x, want %x", got, want)
	}
}

func TestWhatCannotBeEncodedIsNamed(t *testing.T) {
	type promoted struct {
		time.Time
		Rows []struct{ Next *int }
	}
	loop := tree{children: make([]tree, 1)}
	loop.children[0] = loop
	for want, column := range map[string]layout.Column{
		"promoted.Rows.Next holds a *int": layout.ColumnOf([]promoted{{}}),
		"holds a func()":                  layout.ColumnOf([]map[string]func(){}),
		"not today":                       layout.ColumnOf([]unwilling{{}}),
		"contains itself":                 layout.ColumnOf([]tree{loop}),
	} {
		if _, err := column.Encode(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestCloneSharesNoSliceOrMap(t *testing.T) {
	build := func() [1]map[int]tree {
		return [1]map[int]tree{{1: {children: []tree{{counts: map[string]uint8{"a": 1}}}}}}
	}
	original := build()
	clone := layout.Clone(original)
	original[0][1].children[0].counts["a"]++
	original[0][1].children[0].name = "changed"
	original[0][2] = tree{}
	if !reflect.DeepEqual(clone, build()) {
		t.Fatalf("the clone changed to %v", clone)
	}
}

func TestViewsAreChecked(t *testing.T) {
	type point struct {
		XY [2]float32
		Z  float32
	}
	points := []point{{}, {Z: 1}}
	view := layout.Float32s(points)
	if view[4] = 7; len(view) != 6 || view[5] != 1 || points[1].XY[1] != 7 {
		t.Fatalf("got view %v of %v", view, points)
	}
	if allocations := testing.AllocsPerRun(10, func() { layout.Float32s(points) }); allocations != 0 {
		t.Errorf("a view takes %v allocations", allocations)
	}
	type mixed struct {
		A float32
		B float64
	}
	for name, view := range map[string]func(){
		"other width": func() { layout.Float64s(points) },
		"mixed":       func() { layout.Float64s([]mixed{}) },
		"integers":    func() { layout.Float32s([]int32{}) },
		"other type":  func() { layout.Values[mixed](layout.ColumnOf(points)) },
		"pointers":    func() { layout.ColumnOf([]tree{}).Bytes() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the view was allowed")
				}
			}()
			view()
		})
	}
}

func TestTypesMadeAtRunTime(t *testing.T) {
	type want = struct {
		Flag    bool
		Weights [3]float64
	}
	weights, err := layout.Array(layout.Of[float64](), 3)
	if err != nil {
		t.Fatal(err)
	}
	flag := layout.Field{Name: "Flag", Type: layout.Of[bool]()}
	got, err := layout.Struct(flag, layout.Field{Name: "Weights", Type: weights})
	if err != nil || got != layout.Of[want]() || got.Fields()[1].Offset != int(unsafe.Offsetof(want{}.Weights)) {
		t.Fatalf("got %v, %v", got, err)
	}
	for _, bad := range [][]layout.Field{{flag, flag}, {{Name: "lower", Type: weights}}, {{Name: "A"}}, {{Name: "A", Type: layout.Of[[1 << 17]byte]()}}} {
		if _, err := layout.Struct(bad...); err == nil {
			t.Errorf("fields %v were accepted", bad)
		}
	}
	if _, err := layout.Array(weights, 1<<40); err == nil {
		t.Error("a huge array was accepted")
	}
}
