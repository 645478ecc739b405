package pipeline

import (
	"slices"

	"github.com/atoll/atoll/circuit/internal/draw"
)

// StageStats describes a stage at one moment. Its counters move once a batch.
type StageStats struct {
	Name string
	// Inputs names the stages that it reads.
	Inputs  []string
	Workers int
	// Fused says that it runs on its input's actor, and so has no queue.
	Fused bool
	Ended bool
	// In counts the messages that it took up, and Out those that it passed on
	// or, in a sink, handled.
	In, Out uint64
	// Dead counts its dead letters, with those that an abort kept from reaching it.
	Dead    uint64
	Retries uint64
	// Late counts the messages that missed a window.
	Late uint64
	// Queued is how many messages wait for it or are in its hands.
	Queued int
	// Held is the state that counts against [StageConfig.MaxHeld].
	Held int
}

// Stats describes the stages, each after its inputs. It waits for none of them.
func (p *Pipeline) Stats() []StageStats {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := make([]StageStats, len(p.stages))
	for i, s := range p.stages {
		all[i] = s.stats()
	}
	return all
}

func (s *stage) stats() StageStats {
	stats := StageStats{
		Name: s.name, Workers: s.config.Workers, Fused: s.fused, Ended: s.ended.Load(),
		Out: s.out.Load(), In: s.in.Load(), Dead: s.dead.Load(), Retries: s.retries.Load(), Late: s.late.Load(),
		Queued: int(s.dealt.Load()), Held: int(s.held.Load()),
	}
	if s.sent != nil {
		stats.In = s.sent()
		stats.Out = stats.In
	}
	for _, input := range s.inputs {
		stats.Inputs = append(stats.Inputs, input.name)
	}
	for _, link := range s.links {
		stats.Queued += link().Depth
	}
	return stats
}

// DOT returns the stages and their wires as a Graphviz graph.
func (p *Pipeline) DOT() string { return p.graph().DOT() }

// Mermaid returns the stages and their wires as a Mermaid flowchart.
func (p *Pipeline) Mermaid() string { return p.graph().Mermaid() }

func (p *Pipeline) graph() *draw.Graph {
	g := draw.New(p.name)
	for i, s := range p.stages {
		g.Node(s.name, 0, s.source || s.sink)
		for _, input := range s.inputs {
			g.Edge(slices.Index(p.stages, input), i, "")
		}
	}
	return g
}
