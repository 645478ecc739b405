package gpu

// TexturePingPong is two textures of one kind, for steps that each read what
// the last one wrote.
type TexturePingPong struct {
	textures [2]*Texture
	targets  [2]*Target
	front    int
}

// NewTexturePingPong makes two textures as the config describes.
func (d *Device) NewTexturePingPong(config TextureConfig) (*TexturePingPong, error) {
	p := new(TexturePingPong)
	for i := range p.textures {
		var err error
		p.textures[i], err = d.NewTexture(config)
		if err == nil && config.Usage&TextureTarget != 0 {
			p.targets[i], err = d.NewTargetOn(config.Label, nil, p.textures[i].Top())
		}
		if err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// Front returns the texture with the latest pixels, which the next step reads.
func (p *TexturePingPong) Front() *Texture { return p.textures[p.front] }

// Back returns the texture that the next step writes.
func (p *TexturePingPong) Back() *Texture { return p.textures[1-p.front] }

// Target returns a target on Back, or nil if the usage lacks [TextureTarget].
func (p *TexturePingPong) Target() *Target { return p.targets[1-p.front] }

// Swap exchanges the two. Call it after recording a step.
func (p *TexturePingPong) Swap() { p.front = 1 - p.front }

// Resize resizes both textures, or neither. See [Texture.Resize].
func (p *TexturePingPong) Resize(width, height int) error {
	return resizeTextures(p.textures[:], width, height)
}

// Close closes both textures.
func (p *TexturePingPong) Close() {
	for i, texture := range p.textures {
		if p.targets[i] != nil {
			p.targets[i].Close()
		}
		if texture != nil {
			texture.Close()
		}
	}
}
