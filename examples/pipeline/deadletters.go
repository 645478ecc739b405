package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
)

// deadLetter is a line of the dead-letter file.
type deadLetter struct {
	Line   int      `json:"line,omitempty"`
	Text   string   `json:"text"`
	Stage  string   `json:"stage"`
	Causes []string `json:"causes"` // from the root on
}

// deadLetterFile is opened by its first letter, so a clean run leaves no file.
type deadLetterFile struct {
	path string

	mu    sync.Mutex // A stage that missed the drain's deadline may write during close.
	file  *os.File
	count int
}

func (d *deadLetterFile) write(letter pipeline.DeadLetter) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		if d.file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	line := origin(letter.Message)
	entry := deadLetter{Line: line.Number, Text: line.Text, Stage: letter.Stage}
	records := diagnostics.Trace(letter.Cause)
	if root := records[0].Unwrap(); root != nil {
		entry.Causes = append(entry.Causes, root.Error())
	}
	for _, record := range records {
		entry.Causes = append(entry.Causes, record.Message())
	}
	if err = json.NewEncoder(d.file).Encode(entry); err == nil {
		d.count++
	}
	return err
}

func origin(message any) pipeline.Line {
	switch message := message.(type) {
	case pipeline.Line:
		return message
	case order:
		return message.line
	default:
		return pipeline.Line{Text: fmt.Sprintf("%+v", message)}
	}
}

func (d *deadLetterFile) close(log io.Writer) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		return nil
	}
	fmt.Fprintf(log, "dead letters added to %s: %d\n", d.path, d.count)
	return d.file.Close()
}
