package render

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/layout"
)

//go:embed particles.wgsl
var particlesSource string

// ParticleStyle says how the values of a component are drawn.
type ParticleStyle struct {
	// Dot is the body of a WGSL function of the component p, which returns
	//
	//	Dot(position: vec3f, radius: f32, color: vec3f)
	//
	// A radius of 0 hides it. The component's fields have their Go names. For
	// motion between ticks, go back by 1 − frame.alpha of a step.
	Dot string
	// Glow draws soft spots that add their light. Otherwise the particles are
	// balls with a Roughness, which are lit, and cast shadows.
	Glow      bool
	Roughness float32
	// Systems, if set, may keep the column on its device, which must then be the
	// renderer's. It is drawn from there, and nothing is read back.
	Systems *gpu.Systems
}

// particleSet is a column: on the device if resident, else in packed.
type particleSet struct {
	name, source string
	glow         bool
	stride       int
	resident     gpu.Resident
	packed       []byte
}

// Particles draws every value of T, in one draw. They need no [Model] or
// [Transform]. T holds only what a GPU system may: see [layout.WGSLLayout].
// A mistake in the style's WGSL is an error from [Renderer.Draw].
func Particles[T any](s *Scene, style ParticleStyle) error {
	typ := layout.Of[T]()
	twin, err := typ.WGSL()
	if err != nil {
		return fmt.Errorf("particles of %v: %w", typ, err)
	}
	set := &particleSet{name: "particles of " + typ.String(), source: style.source(twin), glow: style.Glow, stride: twin.Stride()}
	err = addReader(s, func(query *ecs.Query[column[T]]) error {
		set.packed, set.resident = set.packed[:0], gpu.Resident{}
		if style.Systems != nil {
			if resident, ok := gpu.ResidentOf[T](style.Systems); ok {
				set.resident = resident
				return nil
			}
		}
		for _, q := range query.Spans() {
			start := len(set.packed)
			set.packed = extend(set.packed, start+len(q.Values)*set.stride)
			twin.Pack(set.packed[start:], layout.ColumnOf([]T(q.Values)).Bytes())
		}
		return nil
	})
	if err == nil {
		s.particles = append(s.particles, set)
	}
	return err
}

// source puts the user's text first, so that an error has its line there.
func (style ParticleStyle) source(twin *layout.WGSLLayout) string {
	value := twin.Decode(func(i int) string { return fmt.Sprintf("particle_words[row * %du + %du]", twin.Stride()/4, i) })
	return fmt.Sprintf("fn particle_style(p: %s) -> Dot { %s\n}\nfn particle_at(row: u32) -> Dot { return particle_style(%s); }\nconst particle_roughness = %f;\n%s\n%s%s",
		twin.Name, style.Dot, value, style.Roughness, strings.Join(twin.Declarations, "\n"), particlesSource, prelude)
}
