package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// A span is the values that an axis has to hold.
type span struct {
	low, high       float64
	any, fractional bool
}

func (s *span) include(value float64) {
	if !s.any {
		s.low, s.high, s.any = value, value, true
	}
	s.low, s.high = min(s.low, value), max(s.high, value)
	s.fractional = s.fractional || value != math.Trunc(value)
}

// apply fits an axis to the span, with a share of it as a margin, and marks it
// at round values. The marks have as many digits as tell them apart, which for
// a conserved quantity is many, and a count gets none between whole numbers.
func (s span) apply(axis *plot.Axis, margin float64) {
	size := max(math.Abs(s.low), math.Abs(s.high))
	pad := margin * (s.high - s.low)
	switch {
	case s.high-s.low > max(1e-13*size, 1e-290):
	case s.fractional && size > 1e-280:
		pad = size / 100
	default:
		pad = max(1, size/100)
	}
	axis.Min, axis.Max = s.low-pad, s.high+pad

	rough := (axis.Max - axis.Min) / 7
	if !s.fractional {
		rough = max(rough, 1)
	}
	exponent := math.Floor(math.Log10(rough))
	step := math.Pow(10, exponent)
	for _, digit := range []float64{1, 2, 5, 10} {
		if digit*step >= rough {
			step *= digit
			break
		}
	}
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	var ticks plot.ConstantTicks
	for n := math.Ceil(axis.Min / step); n*step <= axis.Max; n++ {
		value := n*step + 0 // not −0
		label := strconv.FormatFloat(value, 'f', max(decimals, 0), 64)
		if size >= 1e12 || size < 1e-4 {
			label = strconv.FormatFloat(value, 'g', 14, 64)
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	axis.Tick.Marker = ticks
}
