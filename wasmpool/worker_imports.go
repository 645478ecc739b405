package wasmpool

import (
	"errors"
	"fmt"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

// effectBytes is what an effect takes beside its value.
const effectBytes = 16

type effectParams struct {
	Port   uint32
	Target uint64
	Value  uint32
}

// effect is the import atoll.effect.
func (g *guest) effect(caller *Instance, e effectParams) (spawn uint64, err error) {
	p, err := g.port(e.Port)
	if err != nil {
		return 0, err
	}
	if !p.Access.IsEffect() {
		return 0, fmt.Errorf("port %d is for %s, and takes no effect", e.Port, p.Access)
	}
	caller.Spend(int64(p.size / fuel.BytesPerUnit))
	value, err := caller.Memory().Bytes(e.Value, uint32(p.size))
	if err != nil {
		return 0, err
	}
	if g.uncounted += int64(effectBytes + p.size); g.uncounted >= PageBytes {
		if err := g.countEffects(g.job); err != nil {
			return 0, err
		}
	}
	p.tidy(value)
	if p.Access == layout.Spawn {
		return g.span.Effects.Spawn(int(e.Port), value), nil
	}
	g.span.Effects.Order(int(e.Port), e.Target, value)
	return 0, nil
}

func (g *guest) countEffects(j *job) error {
	if g.uncounted == 0 {
		return nil
	}
	total, limit := j.effectBytes.Add(g.uncounted), j.kernel.pool.config.EffectBytes
	if g.uncounted = 0; total > limit {
		return diagnostics.Error(CodeNoRoom, "its effects take more than effect_bytes, $limit$ bytes", diagnostics.With("limit", limit))
	}
	return nil
}

type findParams struct {
	Port   uint32
	Entity uint64
}

// find is the import atoll.find.
func (g *guest) find(_ *Instance, f findParams) (row int32, err error) {
	p, err := g.port(f.Port)
	if err != nil {
		return 0, err
	}
	if p.Access != layout.Holders {
		return 0, fmt.Errorf("port %d is for %s, and find needs holders", f.Port, p.Access)
	}
	rows, holders := g.job.rows[f.Port], layout.Values[uint64](g.span.Columns[f.Port])
	if index := int(uint32(f.Entity)); index < len(rows) && int(rows[index]) < len(holders) && holders[rows[index]] == f.Entity {
		return rows[index], nil
	}
	return -1, nil
}

func (g *guest) port(number uint32) (*guestPort, error) {
	switch {
	case g.job == nil:
		return nil, errors.New("there are ports only while a kernel runs")
	case number >= uint32(len(g.job.kernel.ports)):
		return nil, fmt.Errorf("the kernel has no port %d", number)
	}
	return &g.job.kernel.ports[number], nil
}
