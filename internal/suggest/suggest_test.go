package suggest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atoll/atoll/internal/suggest"
)

func ExampleNearest() {
	fmt.Println(suggest.Nearest("shrads", []string{"range_size", "shards", "inline"}))
	// Output: shards
}

func TestNearest(t *testing.T) {
	for _, c := range []struct {
		name, word string
		candidates []string
		want       string
	}{
		{"no candidates", "step", nil, ""},
		{"case is ignored", "MOVE", []string{"MOVER", "Move"}, "Move"},
		{"first wins a tie", "cat", []string{"cut", "cot"}, "cut"},
		{"very long word", strings.Repeat("a", 1<<20), []string{"b", "aa"}, "aa"},
	} {
		if got := suggest.Nearest(c.word, c.candidates); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
