package gpu

import (
	"fmt"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// TextureFormat says what a pixel holds.
type TextureFormat uint32

// The formats of a texture. Those that name no type hold whole numbers, which a
// shader sees as 0 to 1. A shader sees the SRGB ones in linear light.
const (
	FormatR8           TextureFormat = wgpu.TextureFormatR8Unorm
	FormatRG8          TextureFormat = wgpu.TextureFormatRG8Unorm
	FormatRGBA8        TextureFormat = wgpu.TextureFormatRGBA8Unorm
	FormatRGBA8SRGB    TextureFormat = wgpu.TextureFormatRGBA8UnormSrgb
	FormatBGRA8        TextureFormat = wgpu.TextureFormatBGRA8Unorm
	FormatBGRA8SRGB    TextureFormat = wgpu.TextureFormatBGRA8UnormSrgb
	FormatRGB10A2      TextureFormat = wgpu.TextureFormatRGB10A2Unorm
	FormatR16Float     TextureFormat = wgpu.TextureFormatR16Float
	FormatRG16Float    TextureFormat = wgpu.TextureFormatRG16Float
	FormatRGBA16Float  TextureFormat = wgpu.TextureFormatRGBA16Float
	FormatR32Float     TextureFormat = wgpu.TextureFormatR32Float
	FormatRG32Float    TextureFormat = wgpu.TextureFormatRG32Float
	FormatRGBA32Float  TextureFormat = wgpu.TextureFormatRGBA32Float
	FormatR32Uint      TextureFormat = wgpu.TextureFormatR32Uint
	FormatDepth16      TextureFormat = wgpu.TextureFormatDepth16Unorm
	FormatDepth24      TextureFormat = wgpu.TextureFormatDepth24Plus
	FormatDepth32Float TextureFormat = wgpu.TextureFormatDepth32Float
)

var textureFormats = map[TextureFormat]struct {
	name  string
	bytes int
}{
	FormatR8: {"r8unorm", 1}, FormatRG8: {"rg8unorm", 2},
	FormatRGBA8: {"rgba8unorm", 4}, FormatRGBA8SRGB: {"rgba8unorm-srgb", 4},
	FormatBGRA8: {"bgra8unorm", 4}, FormatBGRA8SRGB: {"bgra8unorm-srgb", 4}, FormatRGB10A2: {"rgb10a2unorm", 4},
	FormatR16Float: {"r16float", 2}, FormatRG16Float: {"rg16float", 4}, FormatRGBA16Float: {"rgba16float", 8},
	FormatR32Float: {"r32float", 4}, FormatRG32Float: {"rg32float", 8}, FormatRGBA32Float: {"rgba32float", 16},
	FormatR32Uint: {"r32uint", 4},
	FormatDepth16: {"depth16unorm", 2}, FormatDepth24: {"depth24plus", 4}, FormatDepth32Float: {"depth32float", 4},
}

// PixelBytes returns the size of a pixel, or 0 if f is no format.
func (f TextureFormat) PixelBytes() int { return textureFormats[f].bytes }

// String returns the format's name in WebGPU and WGSL.
func (f TextureFormat) String() string {
	if format, known := textureFormats[f]; known {
		return format.name
	}
	return fmt.Sprintf("TextureFormat(%d)", uint32(f))
}

func (f TextureFormat) isDepth() bool {
	return f == FormatDepth16 || f == FormatDepth24 || f == FormatDepth32Float
}

func (f TextureFormat) isColor() bool { return f.PixelBytes() > 0 && !f.isDepth() }

func (f TextureFormat) isBGRA8() bool { return f == FormatBGRA8 || f == FormatBGRA8SRGB }
