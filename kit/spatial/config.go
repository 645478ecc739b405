package spatial

import (
	"fmt"
	"math"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

// CodeBadPoint is the code, for [errors.Is], of a point that is not finite, or
// is one too many.
const CodeBadPoint diagnostics.Code = "spatial.bad_point"

// maxPoints is the most points in a grid.
const maxPoints = 1 << 28

// Axes is a set of axes. A file spells it as letters, such as "xy".
type Axes uint8

// The axes.
const (
	X Axes = 1 << iota
	Y
	Z
)

const axisNames = "xyz"

// MarshalText returns the names of the axes, such as "xy".
func (a Axes) MarshalText() (text []byte, _ error) {
	for i := range len(axisNames) {
		if a>>i&1 != 0 {
			text = append(text, axisNames[i])
		}
	}
	return text, nil
}

// UnmarshalText reads the names of axes, in any order and letter case.
func (a *Axes) UnmarshalText(text []byte) error {
	var axes Axes
	for _, name := range strings.ToLower(string(text)) {
		i := strings.IndexRune(axisNames, name)
		if i < 0 {
			return fmt.Errorf(`must be letters of axes, such as "xy", not %q`, text)
		}
		axes |= 1 << i
	}
	*a = axes
	return nil
}

// Config shapes a [Grid]. The zero value works. Only Periodic, and the bounds
// of periodic axes, change what a query finds; the rest changes its speed and
// its order.
type Config[F linalg.Float] struct {
	// Cell is the width of a cell: best the usual radius of a query. Zero means
	// about two points to a cell. Cells grow if there would be more than eight
	// for each point.
	Cell F `toml:"cell"`
	// Bounds is the box that is divided into cells. Points outside it share the
	// cells at its edge. On an axis where it has no width, it is fitted to the
	// points in each build.
	Bounds linalg.AABBOf[F] `toml:"bounds"`
	// Periodic lists the axes on which space repeats with the width of Bounds.
	Periodic Axes `toml:"periodic"`
}

// Validate returns an error that names the first setting out of range.
func (c Config[F]) Validate() error {
	if c.Cell < 0 || !finite(c.Cell) {
		return diagnostics.BadSetting("cell", fmt.Sprintf("must be a finite width, or 0 for the default, not %v", c.Cell))
	}
	if c.Periodic > X|Y|Z {
		return diagnostics.BadSetting("periodic", fmt.Sprintf("must be a sum of X, Y and Z, not %d", c.Periodic))
	}
	low, high := array(c.Bounds.Min), array(c.Bounds.Max)
	for i := range low {
		switch width := high[i] - low[i]; {
		case width < 0 || !finite(width):
			return diagnostics.BadSetting("bounds", fmt.Sprintf("must have a finite width in %c, not go from %v to %v", "XYZ"[i], low[i], high[i]))
		case width == 0 && c.Periodic>>i&1 != 0:
			return diagnostics.BadSetting("bounds", fmt.Sprintf("must have a width in %c, which is periodic", "XYZ"[i]))
		}
	}
	return nil
}

func finite[F linalg.Float](x F) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

// isLength reports whether x is neither negative nor NaN.
func isLength[F linalg.Float](x F) bool { return x >= 0 }

func array[F linalg.Float](v linalg.Vector3[F]) [3]F { return [3]F{v.X, v.Y, v.Z} }
