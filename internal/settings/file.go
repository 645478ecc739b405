package settings

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/atoll/atoll/diagnostics"
)

// maxFileBytes is kept low because the decoder's time grows with the square of
// the number of keys.
const maxFileBytes = 64 << 10

// A file is the text that nodes were read from.
type file struct {
	path string
	text []byte
}

func readFile(path string) (*Node, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return Parse(path, source, maxFileBytes)
}

func (f *file) syntaxError(err error) error {
	place, problem := f.path, "not valid TOML: "+clip(strings.TrimPrefix(err.Error(), "toml: "))
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ := syntax.Position()
		place = fmt.Sprintf("%s:%d", f.path, number)
		if lines := bytes.Split(f.text, []byte("\n")); number <= len(lines) {
			line := string(bytes.TrimSpace(lines[number-1]))
			if strings.Contains(line, "\r") {
				return badFile(place, "not valid TOML: a line ends in a carriage return alone; save the file with LF or CRLF line ends")
			}
			if setting, _, _ := strings.Cut(line, "#"); typeset.MatchString(setting) {
				problem = "not valid TOML: it has a curly quote or a no-break space, as word processors type them; use \" and plain spaces"
			}
			problem += fmt.Sprintf(", in %#q%s", clip(line), quotingHint(line))
		}
	}
	return badFile(place, problem)
}

// typeset finds such a character outside plain quotes.
var typeset = regexp.MustCompile(`^[^"']*[“”„‘’\x{a0}]`)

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
