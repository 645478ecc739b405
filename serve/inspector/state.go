package inspector

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/circuit/pipeline"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/timing"
)

// state is what the page asks for twice a second. Only World needs a turn at
// the world, so the rest is fresh also when that is stuck or halted.
type state struct {
	Title     string          `json:"title"`
	Control   bool            `json:"control"`
	Clock     *timing.Status  `json:"clock,omitempty"`
	World     *survey         `json:"world,omitempty"`
	Running   []string        `json:"running"`
	Schedule  *schedule       `json:"schedule,omitempty"`
	Actors    actorList       `json:"actors"`
	Pipelines []pipelineState `json:"pipelines"`
	// Records counts the diagnostics ever published, by level.
	Records map[diagnostics.Level]uint64 `json:"records"`
}

type actorList struct {
	Count int `json:"count"`
	// Handled and Waiting count messages, of all live actors.
	Handled uint64       `json:"handled"`
	Waiting int          `json:"waiting"`
	Shown   []actorState `json:"shown"`
}

type actorState struct {
	actors.Stats
	LinkCount int

	order, waiting int
}

type pipelineState struct {
	Name   string                `json:"name"`
	Stages []pipeline.StageStats `json:"stages"`
	Error  string                `json:"error,omitempty"`
}

func (in *Inspector) serveState(w http.ResponseWriter, _ *http.Request) error {
	s := state{Title: in.config.Title, Control: in.config.Control, Records: in.countRecords()}
	if in.engine != nil {
		world := in.engine.World()
		s.World, s.Running = new(in.survey()), world.Monitor().Running()
		plan := s.World.plan
		if plan == nil {
			plan = world.Monitor().Plan()
		}
		recent, _ := in.timings.look(world)
		if s.World.Waiting {
			s.World.Tick = max(s.World.Tick, recent.last.Tick) // Slow ticks are not a stuck one.
		}
		s.Schedule = new(scheduleOf(plan, recent))
	}
	if in.config.Clock != nil {
		s.Clock = new(in.config.Clock.Status())
	}
	s.Actors = listActors(in.config.Actors.Actors())
	for _, p := range in.config.Pipelines {
		shown := pipelineState{Name: p.Name(), Stages: p.Stats()}
		if err := p.Err(); err != nil {
			shown.Error = clip(err.Error(), maxText)
		}
		s.Pipelines = append(s.Pipelines, shown)
	}
	return writeJSON(w, s)
}

func (in *Inspector) countRecords() map[diagnostics.Level]uint64 {
	counts := map[diagnostics.Level]uint64{}
	for level := range diagnostics.LevelError + 1 {
		counts[level] = in.config.Actors.Diagnostics().Count(level)
	}
	return counts
}

// listActors keeps the actors and links with the most messages waiting, in
// their own order, so that the page holds still.
func listActors(all []actors.Stats) actorList {
	list := actorList{Count: len(all), Shown: make([]actorState, len(all))}
	for i, stats := range all {
		a := actorState{Stats: stats, LinkCount: len(stats.Links), order: i, waiting: stats.Queued}
		list.Handled += a.Handled
		for _, link := range a.Links {
			a.waiting += link.Depth
			list.Handled += link.Handled
		}
		list.Waiting += a.waiting
		list.Shown[i] = a
	}
	list.Shown = fullest(list.Shown, maxListed, func(a actorState) (int, uint64) { return a.waiting, uint64(a.order) })
	for i := range list.Shown {
		a := &list.Shown[i]
		a.Links = fullest(a.Links, maxLinks, func(l actors.LinkStats) (int, uint64) { return l.Depth, l.ID })
	}
	return list
}

// fullest returns the n deepest of a list that is sorted by order, and keeps it so.
func fullest[T any](list []T, n int, key func(T) (depth int, order uint64)) []T {
	if len(list) <= n {
		return list
	}
	slices.SortStableFunc(list, func(a, b T) int {
		depthA, _ := key(a)
		depthB, _ := key(b)
		return cmp.Compare(depthB, depthA)
	})
	slices.SortFunc(list[:n], func(a, b T) int {
		_, orderA := key(a)
		_, orderB := key(b)
		return cmp.Compare(orderA, orderB)
	})
	return list[:n]
}
