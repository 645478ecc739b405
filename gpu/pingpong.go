package gpu

// PingPong is two buffers, textures or targets, for steps that each read what
// the last one wrote. In a [Graph], a pointer to it stands for both.
type PingPong[R PassResource] struct {
	// Front has the latest values, which the next step reads. That step writes Back.
	Front, Back R
}

// Swap exchanges the two. Call it after recording a step.
func (p *PingPong[R]) Swap() { p.Front, p.Back = p.Back, p.Front }

func (p *PingPong[R]) appendParts(parts []resourcePart) []resourcePart {
	if p == nil || PassResource(p.Front) == nil || PassResource(p.Back) == nil {
		return parts
	}
	return p.Back.appendParts(p.Front.appendParts(parts))
}
