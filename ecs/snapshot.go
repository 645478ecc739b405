package ecs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/atoll/atoll/layout"
)

// Label is what a snapshot says of where it comes from. An engine fills it in,
// and checks it. A world looks at Version alone.
type Label struct {
	Model string `json:"model"`
	// Version is the [Migration.Version] of the program that wrote the snapshot.
	Version int    `json:"version"`
	Seed    string `json:"seed"`
	// Step is the seconds of one tick.
	Step  float64           `json:"step"`
	Notes map[string]string `json:"notes,omitempty"`
}

// Snapshot is a saved [State], read and checked, but not yet tied to the types
// of any program. Any goroutine may use it.
type Snapshot struct {
	head    header
	format  int
	size    int
	globals frame
	ranges  []frame
	// columns has, by family, the kinds of its components, or -1 for one that no
	// entity has.
	columns [][]int
}

// header is the first frame. Kinds, families and marks are sorted by name.
type header struct {
	Origin    Label         `json:"label"`
	Tick      uint64        `json:"tick"`
	Entities  int           `json:"entities"`
	RangeSize int           `json:"range_size"`
	Ranges    int           `json:"ranges"`
	Loads     uint64        `json:"loads"`
	Sharers   int           `json:"sharers"`
	Kinds     []savedKind   `json:"kinds"`
	Families  []savedFamily `json:"archetypes"`
	Marks     []mark        `json:"marks"`
}

type savedKind struct {
	Content
	Added   bool `json:"added,omitempty"`
	Changed bool `json:"changed,omitempty"`
}

func (k savedKind) String() string { return k.Role + " " + k.Name }

type savedFamily struct {
	Components []string `json:"components"`
	Spawned    int      `json:"spawned"`
	Group      int      `json:"group"`
}

// Summary is the outline of a snapshot.
type Summary struct {
	Format    int       `json:"format"`
	Bytes     int       `json:"bytes"`
	Tick      uint64    `json:"tick"`
	Entities  int       `json:"entities"`
	RangeSize int       `json:"range_size"`
	Ranges    int       `json:"ranges"`
	Contents  []Content `json:"contents"`
}

// Content is the values of one type in a snapshot.
type Content struct {
	// Role is "component", "sparse component", "message", "resource", "event" or
	// "kept state".
	Role   string         `json:"role"`
	Name   string         `json:"name"`
	Count  int            `json:"count"`
	Schema *layout.Schema `json:"schema"`
}

// Label returns the label that the snapshot was written with.
func (s *Snapshot) Label() Label {
	label := s.head.Origin
	label.Notes = maps.Clone(label.Notes)
	return label
}

// Summary returns the outline of the snapshot.
func (s *Snapshot) Summary() Summary {
	summary := Summary{s.format, s.size, s.head.Tick, s.head.Entities, s.head.RangeSize, s.head.Ranges, []Content{}}
	for _, k := range s.head.Kinds {
		summary.Contents = append(summary.Contents, k.Content)
	}
	return summary
}

// ReadSnapshot reads one snapshot, and no byte beyond it. One that is damaged,
// cut short or of a newer format is an error with [CodeSnapshot].
func ReadSnapshot(in io.Reader) (_ *Snapshot, err error) {
	r, s := frameReader{in: in}, new(Snapshot)
	if s.format, err = r.preamble(); err != nil {
		return nil, err
	}
	first, err := r.next()
	if err != nil {
		return nil, err
	}
	if err := s.readHeader(first); err != nil {
		return nil, damaged("its header", err)
	}
	if s.globals, err = r.next(); err != nil {
		return nil, err
	}
	for range s.head.Ranges {
		f, err := r.next()
		if err != nil {
			return nil, err
		}
		s.ranges = append(s.ranges, f)
	}
	s.size = r.offset
	return s, nil
}

func (s *Snapshot) readHeader(f frame) error {
	text, err := f.open(new([]byte))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &s.head); err != nil {
		return err
	}
	switch {
	case s.head.RangeSize < 1 || Config{RangeSize: s.head.RangeSize}.Validate() != nil || s.head.Ranges < 1 || s.head.Ranges >= (1<<32)/s.head.RangeSize:
		return fmt.Errorf("%d ranges of %d entities cannot be", s.head.Ranges, s.head.RangeSize)
	case s.head.Sharers < 0 || s.head.Sharers > 1<<24 || s.head.Entities < 0:
		return errors.New("a count is out of range")
	case slices.ContainsFunc(s.head.Marks, func(m mark) bool { return max(m.Changes, m.Removals) >= latestRank }):
		return errors.New("a mark is out of range")
	}
	dense, err := s.checkKinds()
	if err != nil {
		return err
	}
	return s.checkFamilies(dense)
}

// checkKinds returns one more than the place of each dense component.
func (s *Snapshot) checkKinds() (map[string]int, error) {
	dense, seen := map[string]int{}, map[[2]string]bool{}
	for i, k := range s.head.Kinds {
		space := k.Role
		switch role(k.Role) {
		case denseRole:
			dense[k.Name] = i + 1
		case sparseRole:
			space = string(denseRole)
		case messageRole, resourceRole, eventRole, keptRole:
		default:
			return nil, fmt.Errorf("%q is no role", k.Role)
		}
		if k.Schema == nil || seen[[2]string{space, k.Name}] {
			return nil, fmt.Errorf("%s has no schema, or is listed twice", k)
		}
		seen[[2]string{space, k.Name}] = true
	}
	return dense, nil
}

func (s *Snapshot) checkFamilies(dense map[string]int) error {
	for i, f := range s.head.Families {
		kinds := make([]int, len(f.Components))
		for j, name := range f.Components {
			if kinds[j] = dense[name] - 1; j > 0 && name <= f.Components[j-1] {
				return fmt.Errorf("archetype %d is out of order", i)
			}
		}
		if f.Spawned < 0 || f.Spawned > 1<<60/len(s.head.Families) || f.Group < 0 || f.Group > s.groups() {
			return fmt.Errorf("archetype %d has a count out of range", i)
		}
		s.columns = append(s.columns, kinds)
	}
	return nil
}

func (s *Snapshot) groups() int { return (s.head.Sharers + sharersPerRange - 1) / sharersPerRange }
