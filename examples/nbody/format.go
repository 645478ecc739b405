package nbody

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// format is how one table is written, as learnt from its lines so far.
type format struct {
	separator rune              // 0 above the table; ' ' stands for any run of white space
	places    [len(columns)]int // where in a row each of the columns is
	width     int               // the most cells in a row
	least     int               // the fewest: unused columns at the end may be empty
	title     string            // the last line skipped above the table
	titleLine int

	decimalComma bool  // some number can only be read with a decimal comma
	doubt        error // about the first that could also be grouped in thousands
}

var (
	thousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	jsonStart = regexp.MustCompile(`^\[?\s*\{\s*("|$)`)
)

// parse reads one line, and reports whether it held a body.
func (f *format) parse(text string, line int) (row Row, ok bool, err error) {
	if strings.Trim(text, " \t,;\"") == "" {
		return row, false, nil
	}
	if f.separator == 0 {
		if isRow, err := f.learn(text, line); !isRow {
			return row, false, err
		}
	}
	if strings.HasPrefix(strings.TrimSpace(text), "#") {
		return row, false, nil
	}
	cells := split(text, f.separator)
	if len(cells) > f.width || len(cells) < f.least {
		return row, false, fmt.Errorf("a row needs %d values and this one has %d; a body is %s", f.width, len(cells), strings.Join(columns[:], " "))
	}
	if row.ID, err = parseID(cells[f.places[0]]); err != nil {
		return row, false, err
	}
	for i, x := range row.floats() {
		if *x, err = f.number(cells[f.places[i+1]], columns[i+1], line); err != nil {
			return row, false, err
		}
	}
	if row.Body.Mass < 0 {
		return row, false, fmt.Errorf("mass is %v; it cannot be negative", row.Body.Mass)
	}
	return row, true, nil
}

// learn looks at a line above the table, which is a title, the header or the
// first row, and reports whether it is the first row.
func (f *format) learn(text string, line int) (isRow bool, err error) {
	text, comment := strings.CutPrefix(strings.ToLower(strings.TrimLeft(text, " ")), "#")
	separator, names, numbers := likeliestSeparator(text)
	cells := split(text, separator)
	switch {
	case !comment && jsonStart.MatchString(text):
		return false, fmt.Errorf("this is JSON; save it as a table with one body a line, as %s", strings.Join(columns[:], " "))
	case comment && (names != len(columns) || len(cells) != names): // NumPy writes its header as a comment
		return false, nil
	case names >= 3:
		f.separator, f.width = separator, len(cells)
		for i, name := range columns {
			f.places[i] = slices.Index(cells, name)
			if f.places[i] < 0 || slices.Contains(cells[f.places[i]+1:], name) {
				return false, fmt.Errorf("the header must name column %q once; a body is %s", name, strings.Join(columns[:], " "))
			}
		}
		f.least = slices.Max(f.places[:]) + 1
		return false, nil
	case 2*numbers <= len(cells) && numbers < 4:
		f.title, f.titleLine = text, line
		return false, nil
	case len(split(f.title, separator)) >= len(columns):
		return false, fmt.Errorf("line %d above looks like a header; name the columns %s, or start it with #", f.titleLine, strings.Join(columns[:], " "))
	}
	if separator == '\t' { // with no other columns, tabs and spaces may be mixed
		separator = ' '
	}
	f.separator, f.width, f.least = separator, len(columns), len(columns)
	for i := range f.places {
		f.places[i] = i
	}
	return true, nil
}

// likeliestSeparator returns the separator that cuts text into the most column
// names and numbers, and how many there are of each.
func likeliestSeparator(text string) (best rune, names, numbers int) {
	best = ' '
	for _, separator := range ";,|\t " {
		var named, numeric int
		for _, cell := range split(text, separator) {
			if slices.Contains(columns[:], cell) {
				named++
			} else if _, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
				numeric++
			}
		}
		if named+numeric > names+numbers {
			best, names, numbers = separator, named, numeric
		}
	}
	return best, names, numbers
}

// split returns the cells of a line, trimmed, and without empty ones at the end.
func split(text string, separator rune) []string {
	if separator == ' ' {
		return strings.Fields(text)
	}
	cells := strings.Split(text, string(separator))
	if strings.Contains(text, `"`) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if unquoted, err := reader.Read(); err == nil {
			cells = unquoted
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func parseID(cell string) (ID, error) {
	if id, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return ID(id), nil
	}
	// Tools that hold a table as one array write the id as a float too.
	x, err := strconv.ParseFloat(strings.Replace(cell, ",0", ".0", 1), 64)
	if err != nil || x != math.Trunc(x) || math.Abs(x) >= 1<<53 || thousands.MatchString(cell) {
		return 0, fmt.Errorf("id is %.40q; it must be a whole number, in plain digits", cell)
	}
	return ID(x), nil
}

func (f *format) number(cell, column string, line int) (float64, error) {
	cell = strings.ReplaceAll(cell, "−", "-") // as copied from a typeset table
	x, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	switch {
	case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
		return 0, fmt.Errorf("%s is %.40q; it must be a finite number, such as -1234.5 or 6e-5", column, cell)
	case !strings.Contains(cell, ","):
	case !thousands.MatchString(cell):
		f.decimalComma = true
	case f.doubt == nil:
		f.doubt = fmt.Errorf("line %d: the comma in %s %q may mark decimals or thousands; use a decimal point and no grouping", line, column, cell)
	}
	return x, nil
}

// scanLines is [bufio.ScanLines], but also ends a line at a bare CR, as some
// spreadsheets do.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
