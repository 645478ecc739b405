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
	FormatR8 TextureFormat = iota + 1
	FormatRG8
	FormatRGBA8
	FormatRGBA8SRGB
	FormatBGRA8
	FormatBGRA8SRGB
	FormatRGB10A2
	FormatR16Float
	FormatRG16Float
	FormatRGBA16Float
	FormatR32Float
	FormatRG32Float
	FormatRGBA32Float
	FormatR32Uint
	FormatDepth16
	FormatDepth24
	FormatDepth32Float
)

var textureFormats = map[TextureFormat]struct {
	name   string
	bytes  int
	native uint32
}{
	FormatR8:           {"r8unorm", 1, wgpu.TextureFormatR8Unorm},
	FormatRG8:          {"rg8unorm", 2, wgpu.TextureFormatRG8Unorm},
	FormatRGBA8:        {"rgba8unorm", 4, wgpu.TextureFormatRGBA8Unorm},
	FormatRGBA8SRGB:    {"rgba8unorm-srgb", 4, wgpu.TextureFormatRGBA8UnormSrgb},
	FormatBGRA8:        {"bgra8unorm", 4, wgpu.TextureFormatBGRA8Unorm},
	FormatBGRA8SRGB:    {"bgra8unorm-srgb", 4, wgpu.TextureFormatBGRA8UnormSrgb},
	FormatRGB10A2:      {"rgb10a2unorm", 4, wgpu.TextureFormatRGB10A2Unorm},
	FormatR16Float:     {"r16float", 2, wgpu.TextureFormatR16Float},
	FormatRG16Float:    {"rg16float", 4, wgpu.TextureFormatRG16Float},
	FormatRGBA16Float:  {"rgba16float", 8, wgpu.TextureFormatRGBA16Float},
	FormatR32Float:     {"r32float", 4, wgpu.TextureFormatR32Float},
	FormatRG32Float:    {"rg32float", 8, wgpu.TextureFormatRG32Float},
	FormatRGBA32Float:  {"rgba32float", 16, wgpu.TextureFormatRGBA32Float},
	FormatR32Uint:      {"r32uint", 4, wgpu.TextureFormatR32Uint},
	FormatDepth16:      {"depth16unorm", 2, wgpu.TextureFormatDepth16Unorm},
	FormatDepth24:      {"depth24plus", 4, wgpu.TextureFormatDepth24Plus},
	FormatDepth32Float: {"depth32float", 4, wgpu.TextureFormatDepth32Float},
}

func (f TextureFormat) native() uint32 { return textureFormats[f].native }

// formatOf returns our name for a format of the library, or 0.
func formatOf(native uint32) TextureFormat {
	for f, format := range textureFormats {
		if format.native == native {
			return f
		}
	}
	return 0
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
