package wire

import (
	"encoding/binary"
	"math"
)

// The kinds of record in a server's message.
const (
	welcomeRecord = iota + 1
	fullRecord
	deltaRecord
	goodbyeRecord
)

// A Welcome is the first record of a connection that has been let in.
type Welcome struct {
	Session           uint64 // stays the same for as long as the session lasts
	Index, Generation uint32 // the client's own entity
	Catalog           []byte // JSON
}

// Append appends the record to b.
func (w Welcome) Append(b []byte) []byte {
	return appendBytes(appendNumbers(b, welcomeRecord, w.Session, uint64(w.Index), uint64(w.Generation)), w.Catalog)
}

// Advice is what a client should do after a [Goodbye].
type Advice uint64

// The kinds of advice. Any other counts as Retry.
const (
	Retry Advice = iota + 1 // reconnect and resume
	Move                    // the same, at the URL in the text
	Stop                    // do not come back
)

// A Goodbye is the last record of a connection.
type Goodbye struct {
	Advice Advice
	Text   string
}

// Append appends the record to b.
func (g Goodbye) Append(b []byte) []byte {
	return appendBytes(appendNumbers(b, goodbyeRecord, uint64(g.Advice)), g.Text)
}

// A Frame is the head of a state. Sections follow it, and then [EndFrame].
type Frame struct {
	Full    bool // it replaces the client's copy; otherwise it amends it
	Tick    uint64
	Applied uint64 // the last of the client's inputs that the state reflects
	// Receipts holds the tick of each newly acknowledged input, in order.
	Receipts []uint64
}

// Append appends the head to b.
func (f *Frame) Append(b []byte) []byte {
	kind := uint64(deltaRecord)
	if f.Full {
		kind = fullRecord
	}
	b = appendNumbers(b, kind, f.Tick, f.Applied, uint64(len(f.Receipts)))
	for _, tick := range f.Receipts {
		b = appendNumbers(b, f.Tick-tick)
	}
	return b
}

// EndFrame appends what follows a frame's last section.
func EndFrame(b []byte) []byte { return append(b, 0) }

// The first number of an entry. Any other is a generation plus one.
const (
	endOfSection = iota
	removal
)

// A Section writes the entries of one component. It writes nothing if there
// are none.
type Section struct {
	data      []byte
	component int
	open      bool
	last      uint32
}

// BeginSection returns a section that appends to b.
func BeginSection(b []byte, component int) Section { return Section{data: b, component: component} }

func (s *Section) entry(first uint64, index uint32) {
	if !s.open {
		s.data, s.open = appendNumbers(s.data, uint64(s.component)+1), true
	}
	s.data = binary.AppendVarint(binary.AppendUvarint(s.data, first), int64(index)-int64(s.last))
	s.last = index
}

// Set gives an entity a value, in place of any other entity with that index.
func (s *Section) Set(index, generation uint32, value []byte) {
	s.entry(uint64(generation)+1, index)
	s.data = appendBytes(s.data, value)
}

// Remove takes the value from whichever entity has an index.
func (s *Section) Remove(index uint32) { s.entry(removal, index) }

// End returns the buffer with the section in it.
func (s *Section) End() []byte {
	if s.open {
		return append(s.data, endOfSection)
	}
	return s.data
}

// An Entry is one change in a frame. A generation of zero is a removal.
type Entry struct {
	Component         int
	Index, Generation uint32
	Value             []byte
}

// A Receiver takes the records of a message. Slices are valid only during the
// call. An error ends the parse.
type Receiver interface {
	Welcome(Welcome) error
	Frame(Frame) error
	Entry(Entry) error
	Goodbye(Goodbye) error
}

// A Parser reads a server's messages. The zero value is ready.
type Parser struct{ receipts []uint64 }

// Parse hands each record of a message to a receiver.
func (p *Parser) Parse(message []byte, to Receiver) (err error) {
	r := newReader(message)
	for len(r.data) > 0 && err == nil {
		switch kind := r.number(); kind {
		case welcomeRecord:
			w := Welcome{r.number(), uint32(r.upTo(math.MaxUint32)), uint32(r.upTo(math.MaxUint32)), r.bytes()}
			if r.err == nil {
				err = to.Welcome(w)
			}
		case fullRecord, deltaRecord:
			err = p.frame(&r, kind == fullRecord, to)
		case goodbyeRecord:
			g := Goodbye{Advice(r.number()), string(r.bytes())}
			if r.err == nil {
				err = to.Goodbye(g)
			}
		case 0:
			r.fail("unknown kind of record")
		default: // A later kind, which a client can do without.
			r.bytes()
		}
	}
	if err != nil {
		return err
	}
	return r.err
}

func (p *Parser) frame(r *reader, full bool, to Receiver) error {
	f := Frame{Full: full, Tick: r.number(), Applied: r.number(), Receipts: p.receipts[:0]}
	for range r.upTo(InputWindow) {
		f.Receipts = append(f.Receipts, f.Tick-r.upTo(f.Tick))
	}
	if p.receipts = f.Receipts; r.err != nil {
		return r.err
	}
	err := to.Frame(f)
	for err == nil {
		component := r.upTo(math.MaxUint16)
		if component == 0 {
			break
		}
		err = section(r, int(component-1), to)
	}
	return err
}

func section(r *reader, component int, to Receiver) error {
	for index := int64(0); ; {
		first := r.upTo(math.MaxUint32 + 1)
		if first == endOfSection {
			return r.err
		}
		zigzag := r.number()
		if index += int64(zigzag>>1) ^ -int64(zigzag&1); index < 0 || index > math.MaxUint32 {
			r.fail("an index is out of range")
		}
		entry := Entry{Component: component, Index: uint32(index), Generation: uint32(first - 1)}
		if first != removal {
			entry.Value = r.bytes()
		}
		if r.err != nil {
			return r.err
		}
		if err := to.Entry(entry); err != nil {
			return err
		}
	}
}
