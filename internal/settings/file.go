package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atoll/atoll/diagnostics"
)

// maxFileBytes is kept low because the decoder's time grows with the square of
// the number of keys.
const maxFileBytes = 64 << 10

// A file is a parsed TOML file that can still say where each key stands.
type file struct {
	path  string
	text  []byte
	table map[string]any
}

func readFile(path string) (*file, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	decoded := transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, badFile(path, fmt.Sprintf("is too large for a settings file; the limit is %d KiB", maxFileBytes>>10))
	}
	f := &file{path: path, text: text}
	if err := toml.Unmarshal(text, &f.table); err != nil {
		return nil, f.syntaxError(err)
	}
	return f, nil
}

func (f *file) syntaxError(err error) error {
	place, problem := f.path, "not valid TOML: "+clip(strings.TrimPrefix(err.Error(), "toml: "))
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ := syntax.Position()
		place = fmt.Sprintf("%s:%d", f.path, number)
		if lines := bytes.Split(f.text, []byte("\n")); number <= len(lines) {
			line := string(bytes.TrimSpace(lines[number-1]))
			problem += fmt.Sprintf(", in %#q%s", clip(line), quotingHint(line))
		}
	}
	return badFile(place, problem)
}

var bareWord = regexp.MustCompile(`^[^=]+=\s*(-?[\pL\d_.]+)\s*(#.*)?$`)

// quotingHint explains the commonest slip, as in spin = 50us.
func quotingHint(line string) string {
	if match := bareWord.FindStringSubmatch(line); match != nil && structured(match[1]) == match[1] {
		return fmt.Sprintf("; write the value in quotes: %q", clip(match[1]))
	}
	return ""
}

func badFile(place, problem string) error {
	return diagnostics.Error(diagnostics.CodeBadSetting, "$place$: $problem$",
		diagnostics.With("place", place), diagnostics.With("problem", problem))
}

// place returns "file:line" for the first mention of a key. The decoder keeps
// no positions, so this parses again; only an error pays for that.
func (f *file) place(path []string) string {
	var parser unstable.Parser
	parser.Reset(f.text)
	rest, inside := path, true // what the current [section] leaves of the path
	for parser.NextExpression() {
		var found *unstable.Node
		if expression := parser.Expression(); expression.Kind != unstable.KeyValue {
			if rest, inside = descend(expression, path); inside && len(rest) == 0 {
				found = firstKey(expression)
			}
		} else if inside {
			found = findKey(expression, rest)
		}
		if found != nil {
			return fmt.Sprintf("%s:%d", f.path, parser.Shape(found.Raw).Start.Line)
		}
	}
	return f.path
}

// findKey looks for the path in a "key = value", and in its inline tables.
func findKey(entry *unstable.Node, path []string) *unstable.Node {
	rest, ok := descend(entry, path)
	switch {
	case !ok:
		return nil
	case len(rest) == 0:
		return firstKey(entry)
	}
	for entries := entry.Value().Children(); entries.Next(); {
		if inner := entries.Node(); inner.Kind == unstable.KeyValue {
			if found := findKey(inner, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// descend follows the node's dotted key along the path, until either ends.
func descend(node *unstable.Node, path []string) (rest []string, ok bool) {
	for keys := node.Key(); len(path) > 0 && keys.Next(); path = path[1:] {
		if string(keys.Node().Data) != path[0] {
			return nil, false
		}
	}
	return path, true
}

func firstKey(node *unstable.Node) *unstable.Node {
	keys := node.Key()
	keys.Next()
	return keys.Node()
}
