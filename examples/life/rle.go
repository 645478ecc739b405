package life

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of an RLE file, besides maxCells and maxSide.
const (
	maxRun       = 1_000_000_000
	maxFileBytes = 64 << 20
)

var (
	whiteSpace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	lastRuns   = regexp.MustCompile(`^[\dbo$]+!`)
)

// readRLE reads a pattern in the run-length format of Golly, and places it where
// Golly would. The rule must be B3/S23, on the plane or on a torus as in
// B3/S23:T30,20. An error names the line.
func readRLE(input io.Reader) (Pattern, error) {
	decoded := transform.NewReader(input, textunicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return Pattern{}, err
	}
	if len(data) > maxFileBytes {
		return Pattern{}, fmt.Errorf("the file is past the limit of %d MiB", maxFileBytes>>20)
	}
	text := whiteSpace.Replace(string(data))
	var (
		d      decoder
		number int
		start  = headerLine(text)
	)
	for line := range strings.Lines(text) {
		number++
		switch line = strings.TrimSpace(line); {
		case line == "":
		case number <= start || line[0] == '#' && !d.begun:
			err = d.header.parse(line)
		case line[0] == '!' && start == 0 && !d.begun:
			err = errors.New(`this is not RLE, which starts like "x = 3, y = 3"; save the pattern as .rle`)
		case line[0] != '#':
			err = d.decode(line)
		}
		if err != nil {
			return Pattern{}, fmt.Errorf("line %d: %w", number, err)
		}
		if d.ended {
			return Pattern{d.header.space, d.cells}, nil
		}
	}
	if !d.begun && start == 0 {
		return Pattern{}, errors.New(`no pattern; RLE starts like "x = 3, y = 3"`)
	}
	return Pattern{}, fmt.Errorf(`line %d: the pattern does not end with "!"; add one, unless the file was cut short`, number)
}

// headerLine returns the number of the line "x = ...", or 0 if the first pattern
// has none.
func headerLine(text string) (number int) {
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); sizeStart.MatchString(line) {
			return number
		} else if lastRuns.MatchString(line) {
			break
		}
	}
	return 0
}

// decoder turns runs into cells. A line may end anywhere, even within a count.
type decoder struct {
	header       header
	cells        []Cell
	next         Cell
	count        int64
	counting     bool
	begun, ended bool
	// B is a dead cell in a file written in capitals, but a third state in one
	// that spells the first two as . and A.
	capitals, states bool
}

func (d *decoder) decode(line string) error {
	if !d.begun {
		d.begun, d.next = true, d.header.corner()
	}
	for _, symbol := range line {
		switch {
		case symbol >= '0' && symbol <= '9':
			if d.count, d.counting = 10*d.count+int64(symbol-'0'), true; d.count > maxRun {
				return fmt.Errorf("a run count is past the limit of %d", maxRun)
			}
		case symbol == '!':
			d.ended = true
			return nil
		case d.counting && d.count == 0:
			return errors.New("a run count is 0; the least is 1")
		case !unicode.IsSpace(symbol):
			if err := d.run(symbol, max(d.count, 1)); err != nil {
				return err
			}
			d.count, d.counting = 0, false
		}
	}
	return nil
}

func (d *decoder) run(symbol rune, n int64) error {
	d.capitals, d.states = d.capitals || symbol == 'B' || symbol == 'O', d.states || symbol == '.' || symbol == 'A'
	if d.capitals && d.states {
		return errors.New("the pattern has more than two states; a run is b (dead) or o (live)")
	}
	switch symbol {
	case 'b', 'B', '.':
		d.next.X += n
	case '$':
		d.next = Cell{d.header.corner().X, d.next.Y + n}
	case 'o', 'O', 'A':
		return d.live(n)
	default:
		return fmt.Errorf("unexpected %q; RLE has counts, b (dead), o (live), $ (next row) and ! (end)", symbol)
	}
	return nil
}

func (d *decoder) live(n int64) error {
	space, corner := d.header.space, d.header.corner()
	switch {
	case n > int64(maxCells-len(d.cells)):
		return fmt.Errorf("a run of %d takes the pattern past the limit of %d live cells", n, maxCells)
	case space.Width > 0 && d.next.X+n-corner.X > space.Width:
		return fmt.Errorf("the pattern is wider than its torus of %d", space.Width)
	case space.Height > 0 && d.next.Y-corner.Y >= space.Height:
		return fmt.Errorf("the pattern is taller than its torus of %d", space.Height)
	}
	for range n {
		d.cells = append(d.cells, space.wrap(d.next.X, d.next.Y))
		d.next.X++
	}
	return nil
}
