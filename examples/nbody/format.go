package nbody

import (
	"bufio"
	"bytes"
	"cmp"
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
	badRow    error // about the first line above the table that is a title only if a header follows

	decimalComma bool  // some number can only be read with a decimal comma
	commaDoubt   error // about the first whose comma could also group thousands
	pointDoubt   error // about the first whose point could, if commas mark decimals
}

var (
	thousands      = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	pointThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}\.\d{3}$`)
	// errorCell is what a spreadsheet saves for a failed formula, such as #REF!,
	// #DIV/0!, #NAME? or, in German, #WERT!.
	errorCell = regexp.MustCompile(`^#(N/[AD]|NV|[¡¿]?\p{Lu}[\p{Lu}/0]*[!?])([\s,;|]|$)`)
	jsonStart = regexp.MustCompile(`^\[?\s*\{\s*("|$)`)
)

// parse reads one line, and reports whether it held a body.
func (f *format) parse(text string, line int) (row Row, ok bool, err error) {
	if strings.Trim(text, " \t,;\"") == "" {
		return row, false, nil
	}
	if f.separator != 0 {
		return f.row(text, line)
	}
	above := *f
	isRow, err := f.learn(text, line)
	if !isRow {
		if f.separator != 0 {
			f.badRow = nil
		}
		return row, false, err
	}
	row, ok, err = f.row(text, line)
	if _, _, numbers := likeliestSeparator(text); err == nil || numbers >= len(columns)-1 {
		return row, ok, err
	}
	*f = above
	f.badRow = cmp.Or(f.badRow, fmt.Errorf("line %d: %w; if this line is a title, start it with #", line, err))
	return row, false, nil
}

// row reads a line of the table itself.
func (f *format) row(text string, line int) (row Row, ok bool, err error) {
	if isComment(text) {
		return row, false, nil
	}
	cells := split(text, f.separator)
	if len(cells) < f.least && f.separator != ' ' && strings.Count(text, string(f.separator))+1 >= f.least {
		cells = append(cells, make([]string, f.least-len(cells))...) // They are there, but empty.
	}
	if len(cells) > f.width || len(cells) < f.least {
		return row, false, fmt.Errorf("a row needs %d values and this one has %d; a body is %s", f.width, len(cells), strings.Join(columns[:], " "))
	}
	if row.ID, err = parseID(cells[f.places[0]]); err != nil {
		return row, false, err
	}
	f.doubtPoint(cells[f.places[0]], columns[0], line)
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

func isComment(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "#") && !errorCell.MatchString(text)
}

// learn looks at a line above the table, which is a title, the header or the
// first row, and reports whether it is the first row.
func (f *format) learn(text string, line int) (isRow bool, err error) {
	comment := isComment(text)
	text = strings.TrimPrefix(strings.ToLower(strings.TrimLeft(text, " ")), "#")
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
	case cell == "":
		return 0, fmt.Errorf("%s is empty; it must be a number", column)
	case err != nil || math.IsNaN(x) || math.IsInf(x, 0):
		return 0, fmt.Errorf("%s is %.40q; it must be a finite number, such as -1234.5 or 6e-5", column, cell)
	case !strings.Contains(cell, ","):
		f.doubtPoint(cell, column, line)
	case !thousands.MatchString(cell):
		f.decimalComma = true
	case f.commaDoubt == nil:
		f.commaDoubt = fmt.Errorf("line %d: the comma in %s %q may mark decimals or thousands; use a decimal point and no grouping", line, column, cell)
	}
	return x, nil
}

func (f *format) doubtPoint(cell, column string, line int) {
	if f.pointDoubt == nil && pointThousands.MatchString(cell) {
		f.pointDoubt = fmt.Errorf("line %d: the point in %s %q may mark decimals or thousands, since other values have a decimal comma; use one decimal mark and no grouping", line, column, cell)
	}
}

// doubt returns, once all lines are read, an error if a number can be read in two ways.
func (f *format) doubt() error {
	if f.decimalComma {
		return f.pointDoubt
	}
	return f.commaDoubt
}

// scanLines is [bufio.ScanLines], but also ends a line at a bare CR, as some
// spreadsheets do.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}
