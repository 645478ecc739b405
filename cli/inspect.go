package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// A Format is a kind of file that "inspect" knows by its first bytes.
type Format struct {
	Name  string // as in "this is not a NAME"
	Magic string

	// Read describes a file, from its first byte on. Its errors are bad input,
	// and the file's name is added to them.
	Read func(file io.Reader) (Description, error)
}

// A Description is what "inspect" prints. With --json it goes to encoding/json.
type Description interface {
	// Describe writes lines whose cells are separated by tabs.
	Describe(table io.Writer)
}

type inspectCommand struct {
	File fileName `arg:"" help:"The file. Its content says what kind it is."`
	JSON bool     `help:"Print one JSON object."`
}

// Run is called by kong.
func (c *inspectCommand) Run(in invocation) error {
	var description Description
	err := readFile(string(c.File), func(file *bufio.Reader) error {
		format, err := recognize(file, append([]Format{snapshotFormat, logFormat}, in.Formats...))
		if err == nil {
			description, err = format.Read(file)
		}
		return err
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(in.stdout).Encode(description)
	}
	lines := aligned(in.stdout)
	description.Describe(lines)
	return lines.Flush()
}

// readFile makes every failure bad input, with the file's name.
func readFile(path string, read func(*bufio.Reader) error) error {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		err = read(bufio.NewReaderSize(file, 64<<10))
	}
	if err != nil {
		return badInput("%s: %w", path, withoutOwnPath(err, path))
	}
	return nil
}

func withoutOwnPath(err error, path string) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && pathErr.Path == path {
		return pathErr.Err
	}
	return err
}

func recognize(file *bufio.Reader, formats []Format) (Format, error) {
	var names []string
	for _, format := range formats {
		start, err := file.Peek(len(format.Magic))
		if string(start) == format.Magic {
			return format, nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return Format{}, err
		}
		names = append(names, format.Name)
	}
	return Format{}, fmt.Errorf("this is not a %s", strings.Join(names, ", nor a "))
}

// Printable keeps a name from a file within its cell, and the terminal's
// control characters out of it. A table is as wide as its longest name.
func Printable(name string) string {
	const longest = 100
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	if quoted := strconv.Quote(name); name == "" || strings.Contains(quoted, `\`) {
		return quoted
	}
	return name
}
