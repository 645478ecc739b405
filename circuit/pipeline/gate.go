package pipeline

import "github.com/atoll/atoll/actors"

// gate is the last actor that a pipeline spawns, and so the first that a
// closing system stops. It holds the system back until the sources have ended,
// so that the stages still take what those have in hand.
type gate struct{ pipeline *Pipeline }

func (p *Pipeline) spawnGate() (err error) {
	p.gate, err = actors.Spawn(p.system, p.name+"#sources", func() *gate { return &gate{p} })
	return err
}

func (g *gate) Stop(c *actors.Context) {
	g.pipeline.stopSources(nil)
	select {
	case <-g.pipeline.fed:
	case <-c.Done():
	}
}
