package layout_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

type (
	Heading struct{ linalg.Vec3 }
	Probe   struct {
		Count   int32
		At      linalg.DVec2
		Owner   uint64
		Sensors [1]struct{ Gain float32 }
	}
)

func wgsl[T any](t *testing.T) *layout.WGSLLayout {
	t.Helper()
	l, err := layout.Of[T]().WGSL()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestWGSLDeclarations(t *testing.T) {
	heading, probe := wgsl[Heading](t), wgsl[Probe](t)
	for got, want := range map[string]string{
		fmt.Sprint(heading.Name, heading.Declarations, heading.Stride(), heading.Verbatim()): "vec3<f32>[alias Heading = vec3<f32>;] 12 true",
		heading.Decode(func(i int) string { return fmt.Sprint("w", i) }):                     "vec3<f32>(bitcast<f32>(w0), bitcast<f32>(w1), bitcast<f32>(w2))",
		strings.Join(probe.Declarations, " "): "struct Probe_Sensors_item { Gain: f32 } " +
			"struct Probe { Count: i32, At: vec2<f32>, Owner: vec2<u32>, Sensors: array<Probe_Sensors_item, 1> }",
		strings.ReplaceAll(fmt.Sprint(probe.Encode("v"), probe.Verbatim()), "bitcast<u32>", ""): "[(v.Count) (v.At.x) (v.At.y) (v.Owner.x) (v.Owner.y) (v.Sensors[0].Gain)] false",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWGSLPacksWithoutPaddingAndNarrows(t *testing.T) {
	probes := []Probe{{Count: -2, At: linalg.DVec2{X: 0.1, Y: 3}, Owner: 1<<40 | 7}, {Count: 5}}
	probes[1].Sensors[0].Gain = 1.5
	var want []byte
	for _, p := range probes {
		for _, field := range []any{p.Count, float32(p.At.X), float32(p.At.Y), p.Owner, p.Sensors[0].Gain} {
			want, _ = binary.Append(want, binary.LittleEndian, field)
		}
	}
	l := wgsl[Probe](t)
	packed, back := make([]byte, 2*l.Stride()), make([]Probe, 2)
	l.Pack(packed, layout.ColumnOf(probes).Bytes())
	l.Unpack(layout.ColumnOf(back).Bytes(), packed)
	probes[0].At.X = float64(float32(0.1))
	if !bytes.Equal(packed, want) || [2]Probe(back) != [2]Probe(probes) {
		t.Fatalf("packed %x, want %x; unpacked %v, want %v", packed, want, back, probes)
	}
}

func TestWhatWGSLCannotHoldIsNamed(t *testing.T) {
	for want, typ := range map[string]*layout.Type{
		".Inner.Name is a string": layout.Of[struct{ Inner struct{ Name string } }](),
		".Flags[0] is a bool":     layout.Of[struct{ Flags [4]bool }](),
		"[256] is past the limit": layout.Of[[300]float32](),
		"is empty":                layout.Of[struct{}](),
	} {
		if _, err := typ.WGSL(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
