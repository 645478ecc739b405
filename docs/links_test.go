package docs

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan  = regexp.MustCompile("`[^`]*`")
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinks(t *testing.T) {
	pages := readPages(t)
	anchors := map[string]bool{}
	for _, p := range pages {
		for _, line := range p.prose {
			if strings.HasPrefix(line, "#") {
				anchors[p.name+"#"+slug(line)] = true
			}
		}
	}
	inContents := map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, target := range p.links() {
			file, anchor, _ := strings.Cut(target, "#")
			if _, err := fs.Stat(checkout, file); err != nil || anchor != "" && !anchors[target] {
				t.Errorf("%s: the link to %s leads nowhere", p.name, target)
			}
			inContents[file] = inContents[file] || p.name == "README.md"
		}
	}
	for _, p := range pages {
		if !inContents[p.name] {
			t.Errorf("README.md does not list %s", p.name)
		}
	}
}

// links returns the targets in the checkout, from its root.
func (p page) links() (targets []string) {
	for _, line := range p.prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			switch target := match[1]; {
			case strings.Contains(target, "://"):
			case target[0] == '#':
				targets = append(targets, p.name+target)
			default:
				targets = append(targets, path.Join(path.Dir(p.name), target))
			}
		}
	}
	return targets
}

// slug is the anchor that GitHub gives a heading.
func slug(heading string) string {
	words := notInSlug.ReplaceAllString(strings.TrimLeft(heading, "# "), "")
	return strings.ToLower(strings.ReplaceAll(words, " ", "-"))
}
