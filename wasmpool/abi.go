package wasmpool

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// The names and offsets of the kernel ABI, which docs/guests.md describes.
const (
	abiPrefix     = "atoll_abi_"
	abiVersion    = "1"
	abiExport     = abiPrefix + abiVersion
	reserveExport = "atoll_reserve"
	layoutSuffix  = "_layout"

	frameTick  = 0
	frameStep  = 8
	frameRows  = 16
	framePorts = 24 // for each port, an address and a length
	portBytes  = 8

	// columnAlignment suits every SIMD load, and starts a cache line.
	columnAlignment = 64
)

// A Contract names a function of a guest, and says what it may use. The host
// writes it, so a guest reaches nothing else.
type Contract struct {
	// Name is that of the guest's export, a C identifier.
	Name string
	// Ports are given to the guest in this order. Each that carries values needs
	// a Type, of numbers and booleans alone.
	Ports []layout.Port
}

// Layout returns the text with which a guest declares the ports that it was
// built for. [Header] puts it into a C guest; a guest in another language
// returns it from an export of its own.
func (c Contract) Layout() (string, error) {
	ports, err := c.resolve()
	return describePorts(ports), err
}

func badKernel(name, problem string) *diagnostics.Record {
	return diagnostics.Error(CodeBadKernel, `kernel "$kernel$" $problem$`, diagnostics.With("kernel", name), diagnostics.With("problem", problem))
}

// guestPort is a port as a guest sees it.
type guestPort struct {
	layout.Port
	label   string // its component's name without the package; "" if it has none
	scalars []layout.Scalar
	size    int   // of one value
	bools   []int // the offsets of a value's booleans
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (c Contract) resolve() ([]guestPort, error) {
	if !identifier.MatchString(c.Name) {
		return nil, badKernel(c.Name, "needs a name of ASCII letters, digits and underscores")
	}
	if len(c.Ports) > maxPorts {
		return nil, badKernel(c.Name, fmt.Sprintf("has %d ports, past the limit of %d", len(c.Ports), maxPorts))
	}
	ports := make([]guestPort, len(c.Ports))
	for i, port := range c.Ports {
		if port.Access == layout.Holders && (i == 0 || c.Ports[i-1].Access != layout.Lookup) {
			return nil, badKernel(c.Name, fmt.Sprintf("has holders as port %d, which must come just after a lookup", i))
		}
		var err error
		if ports[i], err = resolvePort(port); err != nil {
			return nil, badKernel(c.Name, fmt.Sprintf("cannot have port %d", i)).CausedBy(err)
		}
	}
	return ports, nil
}

func resolvePort(port layout.Port) (guestPort, error) {
	p := guestPort{Port: port}
	switch {
	case port.Access == layout.Despawn:
		return p, nil
	case port.Access == layout.Entities || port.Access == layout.Holders:
		p.size = layout.Of[uint64]().Size()
		return p, nil
	case port.Access > layout.Send:
		return p, fmt.Errorf("%s is unknown", port.Access)
	case port.Type == nil:
		return p, fmt.Errorf("%s %q needs a Type", port.Access, port.Name)
	}
	if p.label = shortName(cmp.Or(port.Name, port.Type.String())); port.Access == layout.Remove {
		return p, nil
	}
	c, err := port.Type.C()
	p.size, p.scalars = c.Size, c.Scalars
	for _, scalar := range c.Scalars {
		if scalar.Kind == "bool" {
			p.bools = append(p.bools, scalar.Offset)
		}
	}
	return p, err
}

var (
	packagePrefix = regexp.MustCompile(`[\w./-]*\.`)
	punctuation   = regexp.MustCompile(`[^\pL\pN_]+`)
)

// shortName turns "linalg.Vector3[float32]" into "Vector3_float32".
func shortName(name string) string {
	name = strings.Trim(punctuation.ReplaceAllString(packagePrefix.ReplaceAllString(name, ""), "_"), "_")
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return "T" + name
	}
	return name
}

// perRow reports whether the port has a value for each row of a span.
func (p *guestPort) perRow() bool {
	return p.Access == layout.Read || p.Access == layout.Write || p.Access == layout.Entities
}

// tidy makes the booleans of values 0 or 1. A guest can leave any byte there,
// and compiled Go counts on those two.
func (p *guestPort) tidy(values []byte) {
	for _, offset := range p.bools {
		for at := offset; at < len(values); at += p.size {
			values[at] = min(values[at], 1)
		}
	}
}

// words returns the port's line of a layout text, such as
// "read Body 16 X:f64@0 Mass:f64@8".
func (p *guestPort) words() []string {
	words := []string{p.Access.String()}
	if p.label != "" {
		words = append(words, p.label)
	}
	if p.label != "" && p.Access != layout.Remove {
		words = append(words, fmt.Sprint(p.size))
	}
	for _, scalar := range p.scalars {
		words = append(words, fmt.Sprintf("%s:%s@%d", scalar.Path, scalar.Kind, scalar.Offset))
	}
	return words
}

func describePorts(ports []guestPort) string {
	var text strings.Builder
	for i := range ports {
		text.WriteString(strings.Join(ports[i].words(), " ") + "\n")
	}
	return text.String()
}

// matchLayout compares a guest's layout text with the ports, word by word.
func matchLayout(ports []guestPort, declared string) error {
	n := 0
	for line := range strings.Lines(declared) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0:
			continue
		case n == len(ports):
			return fmt.Errorf("it declares %.60q after the host's %d ports", strings.Join(words, " "), n)
		}
		if err := ports[n].match(words); err != nil {
			return fmt.Errorf("port %d: %w", n, err)
		}
		n++
	}
	if n < len(ports) {
		return fmt.Errorf("port %d: it lacks %s %s", n, ports[n].Access, ports[n].label)
	}
	return nil
}

func (p *guestPort) match(declared []string) error {
	const sizeWord, firstField = 2, 3
	want := p.words()
	head := func(words []string) string { return strings.Join(words[:min(len(words), sizeWord)], " ") }
	if head(declared) != head(want) || min(len(declared), firstField) != min(len(want), firstField) {
		return fmt.Errorf("the host has %q, and the guest %.60q", strings.Join(want[:min(len(want), firstField)], " "), strings.Join(declared, " "))
	}
	// Fields come before the size: they say why it differs.
	for i := firstField; i < max(len(want), len(declared)); i++ {
		switch {
		case i == len(want):
			return fmt.Errorf("the guest has the field %.60q, which %s lacks", declared[i], p.Type)
		case i == len(declared):
			return fmt.Errorf("%s has the field %q, which the guest lacks", p.Type, want[i])
		case want[i] != declared[i]:
			return fmt.Errorf("%s has the field %q where the guest has %.60q", p.Type, want[i], declared[i])
		}
	}
	if len(want) > sizeWord && want[sizeWord] != declared[sizeWord] {
		return fmt.Errorf("%s takes %d bytes, and in the guest %.20s", p.Type, p.size, declared[sizeWord])
	}
	return nil
}
