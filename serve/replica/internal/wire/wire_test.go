package wire

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"
)

type transcript struct{ strings.Builder }

func (t *transcript) note(record any) error {
	_, err := fmt.Fprint(t, record)
	return err
}

func (t *transcript) Welcome(w Welcome) error { return t.note(w) }
func (t *transcript) Frame(f Frame) error     { return t.note(f) }
func (t *transcript) Entry(e Entry) error     { return t.note(e) }
func (t *transcript) Goodbye(g Goodbye) error { return t.note(g) }

// The bytes are those of the example in docs/protocol.md.
func TestDocumentedFrame(t *testing.T) {
	const documented = "03ac02070101" + "02" + "010a" + "0303021122" + "00" + "00"
	s := BeginSection((&Frame{Tick: 300, Applied: 7, Receipts: []uint64{299}}).Append(nil), 1)
	s.Remove(5)
	s.Set(3, 2, []byte{0x11, 0x22})
	empty := BeginSection(s.End(), 2)
	message := EndFrame(empty.End())
	if got := hex.EncodeToString(message); got != documented {
		t.Errorf("got %s, want %s", got, documented)
	}

	var got transcript
	const want = "{false 300 7 [299]}{1 5 0 []}{1 3 2 [17 34]}"
	if err := new(Parser).Parse(message, &got); err != nil || got.String() != want {
		t.Errorf("got %s and %v, want %s", &got, err, want)
	}
	for end := 1; end < len(message); end++ {
		if err := new(Parser).Parse(message[:end], &got); !errors.Is(err, ErrMalformed) {
			t.Errorf("the first %d bytes give %v", end, err)
		}
	}
}
