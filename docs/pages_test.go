// Package docs tests the manual: its snippets run, and its links lead somewhere.
package docs

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// checkout is the root of the module.
var checkout = os.DirFS("..")

// A page is a Markdown file, split into its fenced blocks and all the rest.
type page struct {
	name   string
	prose  []string
	blocks []block
}

type block struct {
	language string
	line     int
	text     string
}

func readPages(t *testing.T) []page {
	t.Helper()
	names, err := fs.Glob(checkout, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	var pages []page
	for _, name := range append(names, "README.md") {
		text, err := fs.ReadFile(checkout, name)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(name, string(text)))
	}
	return pages
}

func parsePage(name, text string) page {
	p := page{name: name}
	var open *block
	for i, line := range strings.Split(text, "\n") {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{language: language, line: i + 1}
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		default:
			p.prose = append(p.prose, line)
		}
	}
	return p
}
