package pipeline

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atoll/atoll/diagnostics"
)

// Line is a line of text, without its LF or CRLF.
type Line struct {
	Number int // from 1
	Text   string
}

// FromLines adds a source of the reader's lines. The text is UTF-8, or UTF-16
// with a byte order mark. A line longer than [Config.LineBytes], or cut short
// by a failure or a drain, is a dead letter with as much as was kept.
//
// A drain does not wait for a Read in progress, and discards what that returns.
func FromLines(p *Pipeline, name string, r io.Reader) *Source[Line] {
	return newSource(p, name, func(s *Source[Line]) error {
		text := transform.NewReader(bufio.NewReaderSize(&leavableReader{ctx: p.feeding, reader: r}, readSize), unicode.BOMOverride(transform.Nop))
		lines, yield := lineReader{reader: bufio.NewReader(text), limit: p.config.LineBytes}, s.yielder()
		for number := 1; ; number++ {
			err := lines.next()
			cause := err
			switch {
			case err != nil && len(lines.text) == 0:
			case len(lines.text) > lines.limit:
				cause = diagnostics.Error(CodeLimit, "it is longer than line_bytes, $limit$ bytes", diagnostics.With("limit", lines.limit))
				fallthrough
			case err != nil && !errors.Is(err, io.EOF):
				line := Line{number, string(lines.text[:min(len(lines.text), lines.limit)])}
				bury(s.out.stage, message[Line]{line, s.receipts.issue(line)},
					s.out.stage.problem(CodeFailed, "cannot read all of line $line$", diagnostics.With("line", number)).CausedBy(cause))
			default:
				yield(Line{number, string(lines.text)}) // Once told to stop, it still gets what was read.
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

const readSize = 64 << 10

type lineReader struct {
	reader *bufio.Reader
	limit  int
	text   []byte // longer than limit if the line is
	unread bool   // the end of that line
}

// next reads a line. One that is too long is returned as soon as that is known,
// since it may never end, and the rest of it is skipped by the next call.
func (r *lineReader) next() error {
	for r.text = r.text[:0]; r.unread; {
		_, err := r.reader.ReadSlice('\n')
		if r.unread = errors.Is(err, bufio.ErrBufferFull); err != nil && !r.unread {
			return err
		}
	}
	for {
		part, err := r.reader.ReadSlice('\n')
		r.text = append(r.text, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			r.text = bytes.TrimSuffix(bytes.TrimSuffix(r.text, []byte("\n")), []byte("\r"))
			return err
		}
		if r.unread = len(r.text) > r.limit+len("\r"); r.unread {
			return nil
		}
	}
}

// leavableReader returns from a Read when its context ends, as a terminal, a
// pipe or a socket would not.
type leavableReader struct {
	ctx    context.Context
	reader io.Reader
	buffer [readSize]byte
}

func (r *leavableReader) Read(into []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func(size int) {
		err := errExited
		defer func() { done <- err }()
		err = protect(func() (err error) {
			n, err = r.reader.Read(r.buffer[:size])
			return err
		})
	}(min(len(into), readSize))
	select {
	case err := <-done:
		return copy(into, r.buffer[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
