package nbody

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atoll/atoll/linalg"
)

// maxBodies is the most bodies that a table or a Plummer sphere may have.
const maxBodies = 1 << 20

// maxLines leaves room for empty rows and comments.
const maxLines = 4 * maxBodies

// columns are those of a table without a header, in order.
var columns = [...]string{"id", "mass", "x", "y", "z", "vx", "vy", "vz"}

// Row is one body of a table.
type Row struct {
	ID       ID
	Body     Body
	Velocity Velocity
}

// floats returns the row's values for columns[1:].
func (r *Row) floats() [len(columns) - 1]*float64 {
	p, v := &r.Body.Position, &r.Velocity
	return [...]*float64{&r.Body.Mass, &p.X, &p.Y, &p.Z, &v.X, &v.Y, &v.Z}
}

// ReadTable reads one body a line, as id, mass, x, y, z, vx, vy, vz, separated by
// spaces, commas, semicolons or tabs. A header may name the columns in another
// order, among others. Titles above the table, empty rows and lines that start
// with # are skipped. If all bodies have one id, they are numbered from 0.
//
// A row of the wrong length, a value that is not a finite number, a negative
// mass or two bodies in one place is an error that names the line.
func ReadTable(input io.Reader) ([]Row, error) {
	var (
		format format
		rows   []Row
		placed = map[linalg.DVec3]int{} // the line of the body at each position
		line   = 1
	)
	lines := bufio.NewScanner(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	lines.Split(scanLines)
	for ; lines.Scan(); line++ {
		if line > maxLines {
			return nil, fmt.Errorf("line %d: more than %d lines", line, maxLines)
		}
		row, ok, err := format.parse(lines.Text(), line)
		if format.badRow != nil && (ok || err != nil) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		if !ok {
			continue
		}
		if other := placed[row.Body.Position]; other != 0 {
			return nil, fmt.Errorf("line %d: the body is in the same place as the one on line %d; move or merge them", line, other)
		}
		if len(rows) == maxBodies {
			return nil, fmt.Errorf("line %d: more than %d bodies", line, maxBodies)
		}
		placed[row.Body.Position] = line
		rows = append(rows, row)
	}
	switch err := lines.Err(); {
	case format.badRow != nil:
		return nil, format.badRow
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: longer than %d bytes; a table is text with one body a line", line, bufio.MaxScanTokenSize)
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", line, err)
	case len(rows) == 0:
		return nil, fmt.Errorf("no bodies; give one a line, as %s", strings.Join(columns[:], " "))
	case format.doubt() != nil:
		return nil, format.doubt()
	}
	if len(rows) > 1 && !slices.ContainsFunc(rows, func(r Row) bool { return r.ID != rows[0].ID }) {
		for i := range rows {
			rows[i].ID = ID(i)
		}
	}
	return rows, nil
}

// writeTable writes rows as CSV with a header. [ReadTable] reads every float back
// to the same bits.
func writeTable(out io.Writer, rows iter.Seq[Row]) error {
	if _, err := io.WriteString(out, strings.Join(columns[:], ",")+"\n"); err != nil {
		return err
	}
	var line []byte
	for row := range rows {
		line = strconv.AppendInt(line[:0], int64(row.ID), 10)
		for _, x := range row.floats() {
			line = strconv.AppendFloat(append(line, ','), *x, 'g', -1, 64)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
