package guest

import (
	"strconv"
	"strings"
)

// A Layout is a kernel's ports. The host checks its text against the contract,
// and [Column] and [Effect] check the size of the guest's types against the text.
type Layout struct {
	text  []byte // The host holds its address, which the collector does not know.
	ports []port
}

type port struct {
	name string  // such as "read Body"
	size uintptr // of one value
}

// NewLayout takes the text that wasmpool.Contract.Layout returns. Keep the result
// in a package variable.
func NewLayout(text string) *Layout {
	const sizeWord, entitySize = 2, 8
	l := &Layout{text: append([]byte(text), 0)}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		size := 0
		if words[0] == "entities" || words[0] == "holders" {
			size = entitySize
		} else if len(words) > sizeWord {
			size, _ = strconv.Atoi(words[sizeWord]) // The host refuses a text that has another word here.
		}
		l.ports = append(l.ports, port{strings.Join(words[:min(len(words), sizeWord)], " "), uintptr(size)})
	}
	return l
}

// Text returns what the export NAME_layout must return.
func (l *Layout) Text() *byte { return &l.text[0] }

func (l *Layout) check(port int, size uintptr) {
	if uint(port) >= uint(len(l.ports)) || l.ports[port].size != size {
		panic(l.misfit(port, size))
	}
}

func (l *Layout) misfit(port int, size uintptr) string {
	name := "port " + strconv.Itoa(port)
	if uint(port) >= uint(len(l.ports)) {
		return "the layout has no " + name
	}
	p := l.ports[port]
	return name + ", " + p.name + ", has values of " + strconv.Itoa(int(p.size)) + " bytes, and the guest's Go type has " +
		strconv.Itoa(int(size)) + "; give that the fields of the layout text"
}
