package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // For image.Decode.
	_ "image/png"
	"io"

	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/linalg"
)

// Library says what the keys of models and materials stand for. A renderer looks
// up each key that is in use in each frame, so a change between frames shows.
// To change a mesh or an image, put a new one under its key.
//
// What is missing or still loading is drawn in magenta checks, a mesh as a cube.
type Library struct {
	Meshes    map[string]*Mesh
	Textures  map[string]image.Image
	Materials map[string]Material

	// MeshFiles and TextureFiles, if set, load the keys that the maps lack, as
	// paths. A renderer holds a handle while it keeps the asset, and shows each
	// reload. Set them before the first frame, as by [Library.LoadFrom].
	MeshFiles    *assets.Kind[*Mesh]
	TextureFiles *assets.Kind[image.Image]
}

// LoadFrom has meshes load from OBJ files, and textures from PNG and JPEG files.
func (l *Library) LoadFrom(files *assets.Library) {
	l.MeshFiles = assets.Register(files, "mesh", assets.Loader[*Mesh]{
		Load: assets.Decode(ReadOBJ),
		Size: func(m *Mesh) int64 { return int64(len(gpu.Bytes(m.Vertices)) + len(gpu.Bytes(m.Indices))) },
	})
	l.TextureFiles = assets.Register(files, "texture", assets.Loader[image.Image]{
		Load: assets.Decode(readImage),
		Size: func(i image.Image) int64 { return 4 * int64(i.Bounds().Dx()) * int64(i.Bounds().Dy()) },
	})
}

// maxImageSide is the size of texture that WebGPU promises.
const maxImageSide = 8192

// readImage looks at the size first, as a small file can claim any.
func readImage(in io.Reader) (image.Image, error) {
	var header bytes.Buffer
	size, _, err := image.DecodeConfig(io.TeeReader(in, &header))
	if errors.Is(err, image.ErrFormat) {
		return nil, fmt.Errorf("%w; save it as PNG or JPEG", err)
	} else if err != nil {
		return nil, err
	}
	if max(size.Width, size.Height) > maxImageSide {
		return nil, failure(CodeLimit, "%d by %d pixels are past the limit of %d on each side", size.Width, size.Height, maxImageSide)
	}
	picture, _, err := image.Decode(io.MultiReader(&header, in))
	return picture, err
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
