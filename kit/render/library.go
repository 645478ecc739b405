package render

import (
	"image"

	"github.com/atoll/atoll/linalg"
)

// Library says what the keys of models and materials stand for. A renderer looks
// up each key that is in use in each frame, so a change between frames shows.
// To change a mesh or an image, put a new one under its key.
//
// What is missing is drawn in magenta checks, a missing mesh as a cube.
type Library struct {
	Meshes    map[string]*Mesh
	Textures  map[string]image.Image
	Materials map[string]Material

	// LoadMesh and LoadTexture, if set, are asked for keys that the maps lack,
	// in each frame. They must not wait: they return nil until they have it.
	LoadMesh    func(key string) *Mesh
	LoadTexture func(key string) image.Image
	// Unused, if set, is told of a key that a loader was asked for, once no frame
	// has used it for [Config.KeepFrames], or when the renderer closes.
	Unused func(key string)
}

// Material is a surface in the metal-roughness model of glTF.
type Material struct {
	// Color is white if zero.
	Color Color
	// Metallic and Roughness are from 0 to 1.
	Metallic, Roughness float32
	// Glow is light that the surface gives off. It lights nothing else.
	Glow Color

	// These are keys of textures, or empty. ColorMap is sRGB, and multiplies
	// Color. MetalRoughnessMap multiplies Roughness by its green and Metallic by
	// its blue. NormalMap is in tangent space, with green up.
	ColorMap, MetalRoughnessMap, NormalMap string
	// Repeat multiplies the texture coordinates. Zero is 1.
	Repeat linalg.Vec2
	// TwoSided also draws the backs of triangles.
	TwoSided bool
}
