package random

import (
	"math"
	"sort"

	"github.com/atoll/atoll/diagnostics"
)

// CodeBadWeights refuses weights that give no distribution.
const CodeBadWeights diagnostics.Code = "random.bad_weights"

// Table is a list of weights, ready for choices in logarithmic time.
type Table struct {
	sums []float64 // of each weight and those before it
}

// NewTable returns the table for weights, which need not add up to 1. None may
// be negative, and their sum must be positive and finite.
func NewTable(weights []float64) (*Table, error) {
	if _, err := total(weights); err != nil {
		return nil, err
	}
	sums, sum := make([]float64, len(weights)), 0.0
	for i, weight := range weights {
		sum += weight
		sums[i] = sum
	}
	return &Table{sums}, nil
}

// At turns a number from Float64 into the index that Choose would have returned
// in its place. It panics unless unit is in [0, 1).
func (t *Table) At(unit float64) int {
	if inside := 0 <= unit && unit < 1; !inside {
		panic("random.Table.At: the number must be in [0, 1)")
	}
	point := between(unit, 0, t.sums[len(t.sums)-1])
	return sort.Search(len(t.sums), func(i int) bool { return t.sums[i] > point })
}

func choose(unit float64, weights []float64) int {
	all, err := total(weights)
	if err != nil {
		panic(err)
	}
	point, i := between(unit, 0, all), 0
	for sum := weights[0]; sum <= point; sum += weights[i] {
		i++
	}
	return i
}

func total(weights []float64) (sum float64, err error) {
	for i, weight := range weights {
		if weight < 0 || math.IsNaN(weight) {
			return 0, diagnostics.Error(CodeBadWeights, "weight $index$ is $weight$, and must be 0 or more",
				diagnostics.With("index", i), diagnostics.With("weight", weight))
		}
		sum += weight
	}
	if sum == 0 || math.IsInf(sum, 0) {
		return 0, diagnostics.Error(CodeBadWeights, "the $count$ weights add up to $sum$, and must to a positive, finite number",
			diagnostics.With("count", len(weights)), diagnostics.With("sum", sum))
	}
	return sum, nil
}
