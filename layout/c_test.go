package layout_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll/layout"
)

func TestOffsetsAreThoseOfC(t *testing.T) {
	type pair struct{ X, Y float32 }
	type point struct{ pair }
	type record struct {
		_    struct{}
		Flag bool
		point
		Count   int
		Corners [2]struct {
			Tag   uint8
			Depth int16
		}
		Last int8
	}
	c, err := layout.Of[record]().C()
	// The figures are offsetof, sizeof and _Alignof of clang --target=wasm32.
	want := "{40 8 [{Flag bool 0} {point.X f32 4} {point.Y f32 8} {Count i64 16} {Corners[0].Tag u8 24} {Corners[0].Depth i16 26} " +
		"{Corners[1].Tag u8 28} {Corners[1].Depth i16 30} {Last i8 32}]}"
	if got := fmt.Sprint(c); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestWhatCCannotHold(t *testing.T) {
	type player struct{ Tags [2]struct{ Text string } }
	type tail struct {
		N   int32
		End struct{}
	}
	type shifted struct {
		A int8
		_ [0]int64
		B int8
	}
	for phrase, typ := range map[string]*layout.Type{
		"player.Tags[0].Text is a string":            layout.Of[player](),
		"[]int is a slice":                           layout.Of[[]int](),
		"tail.End ends a struct that takes 8 bytes":  layout.Of[tail](),
		"shifted.B lies at byte 8 in Go and at 1 in": layout.Of[shifted](),
		"past the limit":                             layout.Of[[layout.MaxSize + 1]byte](),
	} {
		if _, err := typ.C(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want an error with %q", typ, err, phrase)
		}
	}
}
