// Package suggest finds the name that someone probably meant, for "did you
// mean" in error messages. It is safe for use from any goroutine.
package suggest

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWordBytes bounds the cost of comparing a word that is no name at all.
const maxWordBytes = 256

// Nearest returns the candidate that is the fewest edits away from word,
// ignoring letter case. The first wins a tie. It returns "" only if there are
// no candidates.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word[:min(len(word), maxWordBytes)])
	nearest, fewest := "", math.MaxInt
	for _, candidate := range candidates {
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}
