package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
)

// Config tunes the rigid bodies. The zero value works.
type Config struct {
	// Substeps is the number of parts of a tick. More make contacts stiffer, for
	// tall stacks and unequal masses. The default is 4.
	Substeps int `toml:"substeps"`
	// BounceSpeed is the speed below which an impact does not bounce, so that
	// bodies come to rest. The default is 0.5.
	BounceSpeed float32 `toml:"bounce_speed"`
}

// Validate returns an error that names the first setting out of range.
func (c Config) Validate() error {
	if c.Substeps < 0 || c.Substeps > 256 {
		return diagnostics.BadSetting("substeps", fmt.Sprintf("must be from 1 to 256, or 0 for the default, not %d", c.Substeps))
	}
	if !(c.BounceSpeed >= 0) {
		return diagnostics.BadSetting("bounce_speed", fmt.Sprintf("must be positive, or 0 for the default, not %v", c.BounceSpeed))
	}
	return nil
}

// Add gives a world the system "physics", and the [Gravity] of the Earth
// along -Y unless it has one. Call it before adding cloth, particles or fluid.
func Add(w *ecs.World, config Config) error {
	if err := config.Validate(); err != nil {
		return err
	}
	s := &space{substeps: cmp.Or(config.Substeps, 4), bounceSpeed: cmp.Or(config.BounceSpeed, 0.5)}
	var errs [5]error
	s.still, errs[0] = ecs.NewQuery[stillColumns](w)
	s.moving, errs[1] = ecs.NewQuery[movingColumns](w)
	errs[2], errs[3] = ecs.DeclareEvent[Contact](w), ecs.DeclareResource[memory](w)
	if _, ok := ecs.GetResource[Gravity](w); !ok {
		errs[4] = ecs.SetResource(w, Gravity{linalg.Vec3{Y: -9.81}})
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	s.makeLoops()
	return w.Add(ecs.Serial("physics", func(t *ecs.Tick, w *ecs.World) { t.Check(s.tick(w, float32(t.Step))) }))
}
