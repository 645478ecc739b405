package memory

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStreamCopiesAtAnyAlignment(t *testing.T) {
	src := make([]byte, 1400)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for from := range 70 {
		for _, n := range []int{0, 1, 1023, 1024, 1025, 1300} {
			got, want := make([]byte, len(src)), make([]byte, len(src))
			Stream(got[from:][:n], src[3:][:n])
			if copy(want[from:], src[3:][:n]); !slices.Equal(got, want) {
				t.Fatalf("%d bytes at %d", n, from)
			}
		}
	}
}
