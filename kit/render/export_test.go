package render

import "math"

// SetSpecks draws all that can be as specks, or nothing.
func (r *Renderer) SetSpecks(on bool) {
	if r.specks.least = 1; !on {
		r.specks.least = math.MaxInt
	}
}

// Specks counts the draws of the last frame that had specks, in view and in the shadow map.
func (r *Renderer) Specks() (seen, casting int) { return len(r.specks.seen), len(r.specks.casting) }

// The limits on lights.
const MaxDirectionalLights, MaxPointLights = maxDirectionalLights, maxPointLights
