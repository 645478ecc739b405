package ticklog

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/control"
	"github.com/atoll/atoll/layout"
)

func Example() {
	log, _ := AppendHeader(nil, Header{After: 41})
	log, _ = new(Encoder).Append(log, &Record{Tick: 42})
	reader, _ := NewReader(bytes.NewReader(log))
	record, _ := reader.Next()
	_, end := reader.Next()
	fmt.Println(record.Tick, end)
	// Output: 42 EOF
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() []Record {
	schema := must(layout.Of[struct {
		N    uint8
		Tags map[string][]int8
	}]().Schema())
	return []Record{
		{Tick: 1},
		{Tick: 2, Summed: true, Sum: ecs.Checksum{1, 2}, Arrivals: []control.Arrival{
			{Kind: control.Drained, Name: "event"},
			{Kind: control.Sent, Name: "input", Schema: schema, Data: []byte{7, 0}},
			{Kind: control.Loaded, Name: "load", Schema: schema, Number: 300, Entity: 1 << 32, Data: []byte{8, 0}},
			{Kind: control.NotLoaded, Name: "load", Number: 301, Entity: 1<<32 + 1, Data: []byte("why")},
		}},
		{Tick: 2, End: true},
	}
}

func encode(header Header, records []Record) []byte {
	log := must(AppendHeader(nil, header))
	var encoder Encoder
	for _, record := range records {
		log = must(encoder.Append(log, &record))
	}
	return log
}

func decode(log []byte) (header Header, records []Record, err error) {
	reader, err := NewReader(bytes.NewReader(log))
	if err != nil {
		return header, nil, err
	}
	for {
		next, err := reader.Next()
		if err != nil {
			return reader.Header, records, err
		}
		record := *next
		record.Arrivals = nil
		for _, a := range next.Arrivals {
			a.Data = bytes.Clone(a.Data)
			record.Arrivals = append(record.Arrivals, a)
		}
		records = append(records, record)
	}
}

func framed(log []byte, kind byte, payload []byte) []byte {
	return must(closeFrame(append(openFrame(log), payload...), len(log), kind))
}

func TestRecordsComeBack(t *testing.T) {
	_, got, err := decode(encode(Header{}, sample()))
	if diff := cmp.Diff(sample(), got, cmpopts.EquateEmpty()); diff != "" || !errors.Is(err, io.EOF) {
		t.Errorf("%v\n%s", err, diff)
	}
}

// The CRCs were worked out apart from this package, bit by bit.
func TestTheBytesOfAnEmptyTick(t *testing.T) {
	if got := hex.EncodeToString(must(new(Encoder).Append(nil, &Record{Tick: 300}))); got != "03000000033535111eac02001c85cd8b" {
		t.Error(got)
	}
}

func TestWhatIsRefused(t *testing.T) {
	start := func() []byte { return encode(Header{}, nil) }
	for want, log := range map[string][]byte{
		"does not start as a log":   []byte("tick,input\n1,2\n"),
		"format 2":                  framed([]byte(Magic), headerFrame, []byte(`{"format":2,"after":"new"}`)),
		"no header":                 framed([]byte(Magic), tickFrame, []byte{1, 0}),
		"tick 3, where tick 2":      encode(Header{}, []Record{{Tick: 1}, {Tick: 3}}),
		"goes on after its end":     encode(Header{}, []Record{{End: true}, {Tick: 1}}),
		"9 is no kind of frame":     framed(start(), 9, nil),
		"it is malformed":           framed(framed(start(), typeFrame, []byte("{}")), tickFrame, []byte{1, 1, 0x81, 2, 0, 0}),
		"malformed":                 framed(start(), tickFrame, []byte{1, 0xff, 0xff, 0xff, 0xff, 0x7f}),
		"head of the frame at byte": append(append(start(), make([]byte, 100_000)...), 1),
	} {
		if _, _, err := decode(log); !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAHugeLengthAllocatesLittle(t *testing.T) {
	head := must(hex.DecodeString("0000004003c54335a9"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := decode(append(encode(Header{}, nil), head...))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTorn) || taken > 1<<20 {
		t.Errorf("%v, after %d bytes", err, taken)
	}
}

// FuzzReader reads raw bytes, and also payloads in sound frames, which random
// bytes would never get past. Whatever is read must survive being written again.
func FuzzReader(f *testing.F) {
	log := encode(Header{Model: "m"}, sample())
	typ := must(appendJSON(nil, typeFrame, valueType{"input", sample()[1].Arrivals[1].Schema}))
	f.Add(log, typ[headSize:len(typ)-crcSize], []byte{1, 2, 1, 0, 2, 7, 0, 2, 0, 5, 6, 0})
	f.Fuzz(func(t *testing.T, raw, typ, tick []byte) {
		for _, log := range [][]byte{raw, framed(framed(encode(Header{}, nil), typeFrame, typ), tickFrame, tick)} {
			header, records, _ := decode(log)
			for _, record := range records {
				for _, a := range record.Arrivals {
					if a.Schema != nil {
						_, _ = a.Schema.Skip(a.Data)
					}
				}
			}
			_, again, err := decode(encode(header, records))
			if diff := cmp.Diff(records, again); diff != "" || !errors.Is(err, io.EOF) {
				t.Errorf("%v\n%s", err, diff)
			}
		}
	})
}
