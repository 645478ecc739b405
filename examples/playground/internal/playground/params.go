package playground

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/physics/fluid"
)

// Params is the [params] section of a world file.
type Params struct {
	// Spacing is the distance between drops. Half of it makes eight times as many.
	Spacing float32 `toml:"spacing"`
	// Throw is the speed of the ball that is thrown at the wall.
	Throw float32 `toml:"throw"`
}

// Validate returns an error if a parameter is out of range.
func (p Params) Validate() error {
	switch {
	case !(p.Spacing >= 0.02 && p.Spacing <= 0.3):
		return diagnostics.BadSetting("spacing", fmt.Sprintf("must be from 0.02 to 0.3, not %v", p.Spacing))
	case !(p.Throw >= 0 && p.Throw <= 100):
		return diagnostics.BadSetting("throw", fmt.Sprintf("must be from 0 to 100, not %v", p.Throw))
	default:
		return nil
	}
}

// water has substeps enough, at 60 Hz, for the speed of the jet.
func (p Params) water() fluid.Config {
	return fluid.Config{Spacing: p.Spacing, Viscosity: 0.5, Substeps: int32(0.33/p.Spacing) + 1}
}
