// Package naming holds the rule for the names of rooms and worlds, and their
// spelling in a store.
package naming

import (
	"regexp"
	"strings"
)

// Rule says in words what [Valid] accepts.
const Rule = "1 to 64 letters, digits, - and _"

var (
	valid   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	capital = regexp.MustCompile(`[A-Z]`)
	marked  = regexp.MustCompile(`![a-z]`)
)

// Valid reports whether a name keeps to the [Rule], and so is safe in a path and a URL.
func Valid(name string) bool { return valid.MatchString(name) }

// File keeps "Oslo" and "oslo" apart where a file system would not.
func File(name string) string { return strings.ToLower(capital.ReplaceAllString(name, "!$0")) }

// OfFile undoes [File].
func OfFile(file string) string {
	return marked.ReplaceAllStringFunc(file, func(letter string) string { return strings.ToUpper(letter[1:]) })
}
