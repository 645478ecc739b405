package gpu

import (
	"slices"
	"testing"
)

func TestDispatch(t *testing.T) {
	d := openDevice(t)
	b := storageOf(d, "words", []uint32{1, 2, 3})
	noError(t, newIncrementer(d).run(b.Whole()))
	if got := wordsOf(t, b); !slices.Equal(got, []uint32{2, 3, 4}) {
		t.Errorf("got %v", got)
	}
}
