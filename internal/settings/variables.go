package settings

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

const variablePrefix = "ATOLL_"

// variables returns an assignment for each of our variables. An empty one
// counts as unset, which is how templates and shells leave it.
func variables(environment []string) []assignment {
	var assignments []assignment
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if key, ours := strings.CutPrefix(strings.ToUpper(name), variablePrefix); ours && value != "" {
			assignments = append(assignments, assignment{
				path: []string{key}, value: unquote(value), source: fromEnvironment, origin: name, variable: true,
			})
		}
	}
	return assignments
}

func variableName(key string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// checkStrayVariable judges a variable that names no key. The prefix is not
// ours alone: other parts of a program read their own variables, and
// Kubernetes sets ATOLL_PORT beside a service called atoll. So it is an error
// only if it was evidently meant for a key: it starts with a section, leaves
// its section out, or is a slip of the hand away.
func (k *key) checkStrayVariable(a assignment) error {
	name := a.key()
	for _, candidate := range k.all() {
		inSection := candidate.section && strings.HasPrefix(variablePrefix+name, variableName(candidate.name)+"_")
		alike := !candidate.section && (Fold(name) == Fold(leaf(candidate.name)) || resembles(name, candidate.name))
		if inSection || alike {
			return a.unknown(k.nearest(name, false))
		}
	}
	return nil
}

// resembles reports whether two edits, such as one swap of neighbours, turn a
// word into the name.
func resembles(word, name string) bool {
	word, name = Fold(word), Fold(name)
	return len(word) <= len(name)+2 && levenshtein.ComputeDistance(word, name) <= 2
}
