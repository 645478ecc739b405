package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/atoll/atoll/internal/settings"
	"github.com/atoll/atoll/internal/suggest"
)

// maxRuns is the most runs in one sweep.
const maxRuns = 100_000

var errTooManyRuns = fmt.Errorf("the sweep would have more than the limit of %d runs", maxRuns)

// A grid is all combinations of the values of some keys. The last key, which is
// the seed, changes fastest.
type grid []axis

type axis struct {
	key    string
	values []string
}

func newGrid(d *definition, vary []string, seeds *string) (g grid, err error) {
	for _, flag := range vary {
		name, list, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, badInput("--vary %s: must have the form key=values, as in params.side=16,32", flag)
		}
		key, err := g.find(d, name)
		if err == nil {
			g, err = g.with(key, list)
		}
		if err != nil {
			return nil, badInput("--vary %s: %w", name, err)
		}
	}
	if seeds == nil {
		return append(g, axis{"seed", []string{d.config.Seed}}), nil
	}
	if g, err = g.with("seed", *seeds); err != nil {
		return nil, badInput("--seeds: %w", err)
	}
	return g, nil
}

// find returns the key that a name stands for, however it is spelled.
func (g grid) find(d *definition, name string) (string, error) {
	key, known := d.values.find(name)
	switch {
	case !known && d.values["params."+name] != "":
		return "", errors.New("unknown key; the nearest is params." + name)
	case !known:
		return "", errors.New("unknown key; the nearest is " + suggest.Nearest(name, slices.Sorted(maps.Keys(d.values))))
	case key == "seed":
		return "", errors.New("give the seeds with --seeds")
	case key == "model":
		return "", errors.New("a sweep has one model, whose metrics are its columns")
	case slices.Contains(g.keys(), key):
		return "", errors.New("is given twice; put all its values in one list")
	case slices.Contains(g.keys(), settings.Rival(key)):
		return "", fmt.Errorf("says the same thing as %s, which is varied too; keep one", settings.Rival(key))
	}
	return key, nil
}

// with adds an axis from a list, in which a value with a comma is quoted as in CSV.
func (g grid) with(key, list string) (grid, error) {
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace, reader.FieldsPerRecord = true, -1
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("not a list of values between commas: %w", err)
	}
	room, added := maxRuns/g.size(), axis{key: key}
	for _, item := range slices.Concat(lines...) {
		values, err := expand(strings.TrimSpace(item), room-len(added.values))
		if err != nil {
			return nil, err
		}
		added.values = append(added.values, values...)
	}
	if len(added.values) == 0 {
		return nil, errors.New("has no values")
	}
	return append(g, added), nil
}

const number = `[-+]?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,3})?`

var (
	decimal      = regexp.MustCompile(`^` + number + `$`)
	numericRange = regexp.MustCompile(`^(` + number + `) *\.\. *(` + number + `)(?: *: *(` + number + `))?$`)
	rangeLike    = regexp.MustCompile(`^[-+.]?\d.*\.\.`)
)

// expand returns a value as it is, or those of a range FROM..TO:STEP, which
// includes both ends. It counts in fractions, so 0.1..0.3:0.1 ends at 0.3.
func expand(item string, room int) (values []string, err error) {
	parts := numericRange.FindStringSubmatch(item)
	switch {
	case item == "":
		return nil, errors.New("has an empty value")
	case parts == nil && rangeLike.MatchString(item):
		return nil, fmt.Errorf("%q is not a range; write FROM..TO or FROM..TO:STEP", item)
	case room < 1:
		return nil, errTooManyRuns
	case parts == nil:
		return []string{item}, nil
	}
	from, to, step := new(big.Rat), new(big.Rat), big.NewRat(1, 1)
	from.SetString(parts[1])
	to.SetString(parts[2])
	if parts[3] != "" {
		step.SetString(parts[3])
	} else if !from.IsInt() || !to.IsInt() {
		return nil, fmt.Errorf("the range %s needs a step, as in %[1]s:0.1", item)
	}
	steps := new(big.Rat).Sub(to, from)
	if step.Sign() == 0 || steps.Quo(steps, step).Sign() < 0 {
		return nil, fmt.Errorf("the range %s never reaches its end; check its step", item)
	}
	if steps.Cmp(big.NewRat(int64(room), 1)) >= 0 {
		return nil, errTooManyRuns
	}
	for range 1 + new(big.Int).Quo(steps.Num(), steps.Denom()).Int64() {
		digits, _ := from.FloatPrec()
		values = append(values, from.FloatString(digits))
		from.Add(from, step)
	}
	return values, nil
}

func (g grid) size() int {
	size := 1
	for _, a := range g {
		size *= len(a.values)
	}
	return size
}

func (g grid) keys() (keys []string) {
	for _, a := range g {
		keys = append(keys, a.key)
	}
	return keys
}

// point returns the values of one run.
func (g grid) point(run int) []string {
	point := make([]string, len(g))
	for i, a := range slices.Backward(g) {
		point[i], run = a.values[run%len(a.values)], run/len(a.values)
	}
	return point
}

// settings returns those values as key=value.
func (g grid) settings(run int) []string {
	point := g.point(run)
	for i, value := range point {
		point[i] = g[i].key + "=" + settings.Verbatim(value)
	}
	return point
}
