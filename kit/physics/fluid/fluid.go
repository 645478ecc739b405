package fluid

import (
	"cmp"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

// Drop is a cube of fluid, one spacing wide. Each tick works out its Density, in
// kg/m³, and its Pressure, in pascals.
type Drop struct {
	Position linalg.Vec3
	Density  float32
	Velocity linalg.Vec3
	Pressure float32
}

// Config describes the fluid of a world. The zero value is like water. It is
// also a resource, whose zeros are filled in, and which must not be changed. So
// drops from a snapshot are refused under another Spacing.
type Config struct {
	// Spacing is the distance between drops at rest. The default is 0.05.
	Spacing float32 `toml:"spacing"`
	// Density is that at rest. The default is 1,000.
	Density float32 `toml:"density"`
	// Viscosity, up to 1, is how strongly neighbours share their velocity. The
	// default is 0.1.
	Viscosity float32 `toml:"viscosity"`
	// Substeps is the number of parts of a tick. Twice as many make the fluid
	// four times as stiff. The default is 10. Its width is part of the checksum.
	Substeps int32 `toml:"substeps"`
}

// Validate returns an error that names the first setting out of range.
func (c Config) Validate() error {
	switch {
	case c.Spacing != 0 && !(c.Spacing >= 1e-6 && c.Spacing <= 1e6):
		return badSetting("spacing", "1e-6 to 1e6", c.Spacing)
	case !solid.Amount(c.Density):
		return badSetting("density", "above 0 to 1e9", c.Density)
	case !(c.Viscosity >= 0 && c.Viscosity <= 1):
		return badSetting("viscosity", "above 0 to 1", c.Viscosity)
	case c.Substeps < 0 || c.Substeps > 256:
		return badSetting("substeps", "1 to 256", float32(c.Substeps))
	}
	return nil
}

func (c Config) withDefaults() Config {
	return Config{cmp.Or(c.Spacing, 0.05), cmp.Or(c.Density, 1000), cmp.Or(c.Viscosity, 0.1), cmp.Or(c.Substeps, 10)}
}

func badSetting(key, span string, value float32) error {
	return diagnostics.BadSetting(key, fmt.Sprintf("must be from %s, or 0 for the default, not %v", span, value))
}

// Declare sets the resource [Config], and returns it. It is for a backend that
// moves the drops itself; [Add] calls it.
func Declare(w *ecs.World, config Config) (Config, error) {
	if err := config.Validate(); err != nil {
		return config, err
	}
	config = config.withDefaults()
	if earlier, ok := ecs.GetResource[Config](w); ok && earlier != config {
		return config, diagnostics.Error(ecs.CodeMisuse, "the world already has the fluid $config$, and holds only one", diagnostics.With("config", earlier))
	}
	return config, ecs.SetResource(w, config)
}

// Add gives a world the system "fluid".
func Add(w *ecs.World, config Config) (err error) {
	s := newSystem()
	if err := s.solids.Open(w); err != nil {
		return err
	}
	if s.Config, err = Declare(w, config); err != nil {
		return err
	}
	if s.query, err = ecs.NewQuery[columns](w); err != nil {
		return err
	}
	return w.Add(ecs.Serial("fluid", func(t *ecs.Tick, w *ecs.World) { t.Check(s.tick(w, float32(t.Step))) }))
}
