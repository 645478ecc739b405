package gpu

import (
	"fmt"
	"strconv"
)

// PassResource is what passes of a [Graph] share: a *Buffer, *Texture, *TextureView,
// *Target, *[PingPong] or [NamedResource]. A texture overlaps
// its views, and a target those that it draws to.
type PassResource interface {
	// appendParts appends nothing for a nil pointer.
	appendParts([]resourcePart) []resourcePart
}

// A resourcePart overlaps only those that equal it.
type resourcePart struct {
	whole fmt.Stringer
	place texturePlace
}

// NamedResource stands for anything else that one pass makes and another uses,
// such as a raw handle. Equal names are one resource.
type NamedResource string

// String returns the name in quotes.
func (n NamedResource) String() string { return strconv.Quote(string(n)) }

func (n NamedResource) appendParts(parts []resourcePart) []resourcePart {
	return append(parts, resourcePart{whole: n})
}

func (b *Buffer) appendParts(parts []resourcePart) []resourcePart {
	if b == nil {
		return parts
	}
	return append(parts, resourcePart{whole: &b.object})
}

func (t *Texture) appendParts(parts []resourcePart) []resourcePart {
	if t == nil {
		return parts
	}
	for layer := range t.config.Layers {
		for mip := range t.config.Mips {
			parts = append(parts, resourcePart{&t.object, texturePlace{mip, layer}})
		}
	}
	return parts
}

func (v *TextureView) appendParts(parts []resourcePart) []resourcePart {
	if v == nil {
		return parts
	}
	return append(parts, resourcePart{&v.texture.object, v.place})
}

func (t *Target) appendParts(parts []resourcePart) []resourcePart {
	if t == nil {
		return parts
	}
	for _, color := range t.colorResources() {
		parts = color.appendParts(parts)
	}
	return t.depth.appendParts(parts)
}

func (t *Target) colorResources() (colors []PassResource) {
	if t.surface != nil {
		return []PassResource{surfaceFrame{t.surface}}
	}
	for _, color := range t.colors {
		colors = append(colors, color)
	}
	return colors
}

// A surfaceFrame is the color of a surface's target, whichever frame it is at.
type surfaceFrame struct{ surface *Surface }

func (f surfaceFrame) appendParts(parts []resourcePart) []resourcePart {
	return append(parts, resourcePart{whole: &f.surface.object})
}

// partsOf returns the parts of resources, and whether none of them is nil.
func partsOf(resources []PassResource) (parts []resourcePart, ok bool) {
	for _, resource := range resources {
		before := len(parts)
		if resource != nil {
			parts = resource.appendParts(parts)
		}
		if len(parts) == before {
			return nil, false
		}
	}
	return parts, true
}
