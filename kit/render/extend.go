package render

import (
	"github.com/atoll/atoll/gpu"
)

// Prelude returns WGSL to append to a shader of your own. It declares @group(0),
// for [Renderer.Frame], and:
//
//	frame.view_projection, .eye, .alpha     and the rest of the frame's uniform
//	screen_vertex -> Pixel{position, clip}  a vertex function; three cover the screen
//	camera_ray(clip) -> Ray{origin, direction}
//	shade(Point{position, normal, color, metallic, roughness, glow}) -> vec3f
//	sky_color(direction) -> vec3f
//	depth_of(position) -> f32               1 is near, and 0 far
//	Fragment{color, depth}                  the result of a fragment function
func Prelude() string { return prelude }

// Graph returns the passes, among which to put your own. [PassShadow] and the
// constants beside it name the places.
func (r *Renderer) Graph() *gpu.Graph { return &r.passes.graph }

// Canvas returns the target that holds linear light, before bloom and tone
// mapping. Its depth is reversed, for [gpu.CompareGreater]. It is complete only
// if a pass of yours declares it, as [gpu.Render] does, or it is an output.
func (r *Renderer) Canvas() *gpu.Target { return r.passes.canvas }

// ShadowMap returns the target of [PassShadow]. A pass that calls shade reads it.
func (r *Renderer) ShadowMap() *gpu.Target { return r.passes.shadow }

// Frame returns the layout and table of the [Prelude], for the slot [gpu.PerFrame].
func (r *Renderer) Frame() (*gpu.BindLayout, *gpu.BindTable) {
	return r.passes.frameLayout, r.passes.frameTable
}
