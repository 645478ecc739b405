package docs

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// A snippet is a quotation from a file that the tests run. So it compiles, and
// does what the page says, for as long as they pass.
func TestSnippets(t *testing.T) {
	sources := readSources(t, checkout)
	for _, p := range readPages(t) {
		t.Run(path.Base(p.name), func(t *testing.T) {
			for _, b := range p.blocks {
				if err := sources.check(b); err != nil && !b.isProgram() {
					t.Errorf("%s:%d: %v", p.name, b.line, err)
				}
			}
		})
	}
}

func TestStraySnippetsAreFound(t *testing.T) {
	sources := readSources(t, fstest.MapFS{
		"a/example_test.go":  {Data: []byte("type A int\n\nfunc Example() {\n\tx,  err := f()\n\tif err != nil {\n\t\tpanic(err)\n\t}\n\tg(x)\n\th(x)\n}\n")},
		"b/example_test.go":  {Data: []byte("type B int\n")},
		"a/untested.go":      {Data: []byte("type C int\n")},
		"a/testdata/a.txtar": {Data: []byte("exec atoll run world.toml\n")},
	})
	for _, c := range []struct {
		language, text string
		runs           bool
	}{
		{"go", "type A int\n\nx, err := f() // why\ng(x)", true},
		{"go", "x, err := f()\nh(x)", false},
		{"go", "type A int\n\ntype B int", false},
		{"go", "type C int", false},
		{"go", "type A", false},
		{"sh", "atoll run \\\n world.toml # why\ngo test ./...", true},
		{"sh", "atoll run other.toml", false},
		{"text", "anything", true},
		{"", "anything", false},
	} {
		if err := sources.check(block{language: c.language, text: c.text}); (err == nil) != c.runs {
			t.Errorf("%s block %q: got %v, want it to run: %v", c.language, c.text, err, c.runs)
		}
	}
}

// sources holds the files that tests run, each in normal form.
type sources []string

var (
	tested = regexp.MustCompile(`_test\.go$|\.txtar$|(^examples/|/testdata/|/guests/).*\.(go|c|js|html|wgsl|toml|jsonl?|sh)$`)
	// tooling is the commands that a test cannot run, as they run the tests or need the network.
	tooling = regexp.MustCompile(`^(\w+=\S+ )*(\./test\.sh|tools/|go (test|install|get|run|generate|tool)\b)`)

	comment    = regexp.MustCompile(`(?m)(^|\s)(//|#)( .*)?$`)
	errorCheck = regexp.MustCompile(`(?m)^(if err != nil \{\n.*\n\}|check\(err\))\n`)
	blankLine  = regexp.MustCompile(`\n\s*\n`)
)

func readSources(t *testing.T, tree fs.FS) sources {
	t.Helper()
	var all sources
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name == "docs" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !tested.MatchString(name):
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		all = append(all, normalize(string(text)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// normalize drops what a page may leave out or lay out differently: spacing,
// comments, and the checks of errors. Each line that is left has a line break
// before it and after it.
func normalize(text string) string {
	var kept strings.Builder
	kept.WriteByte('\n')
	for line := range strings.Lines(comment.ReplaceAllString(strings.ReplaceAll(text, "\\\n", " "), "")) {
		if words := strings.Fields(line); len(words) > 0 {
			kept.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return errorCheck.ReplaceAllString(kept.String(), "")
}

func (s sources) check(b block) error {
	switch b.language {
	case "text":
		return nil
	case "sh":
		return s.checkCommands(b.text)
	case "go", "c", "js", "wgsl", "toml", "json":
		return s.checkParagraphs(b.text)
	default:
		return fmt.Errorf("a block in %q cannot be checked; mark output and diagrams as text", b.language)
	}
}

// checkParagraphs looks for one file that has every paragraph of a snippet.
func (s sources) checkParagraphs(snippet string) error {
	for _, paragraph := range blankLine.Split(snippet, -1) {
		wanted := normalize(paragraph)
		s = slices.DeleteFunc(slices.Clone(s), func(source string) bool { return !strings.Contains(source, wanted) })
		if len(s) == 0 {
			return fmt.Errorf("no file that tests run has this, along with the paragraphs before it:%s", wanted)
		}
	}
	return nil
}

func (s sources) checkCommands(script string) error {
	for command := range strings.Lines(normalize(script)[1:]) {
		command = strings.TrimSpace(command)
		runs := func(source string) bool { return strings.Contains(source, command) }
		if !tooling.MatchString(command) && !slices.ContainsFunc(s, runs) {
			return fmt.Errorf("no test runs %q", command)
		}
	}
	return nil
}
