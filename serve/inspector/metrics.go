package inspector

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

// A family is the metrics of one name.
type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

var families []*family

func newFamily(kind prometheus.ValueType, name, help string, labels ...string) *family {
	f := &family{prometheus.NewDesc("atoll_"+name, help, labels, nil), kind}
	families = append(families, f)
	return f
}

const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

var (
	worldTick       = newFamily(gauge, "world_tick", "The number of the latest tick.")
	worldHalted     = newFamily(gauge, "world_halted", "1 if a failed tick has halted the world.")
	worldEntities   = newFamily(gauge, "world_entities", "Live entities.")
	worldComponents = newFamily(gauge, "world_components", "Entities that have a component.", "component")
	worldMetric     = newFamily(gauge, "world_metric", "The model's own figures.", "name")

	timedTicks    = newFamily(counter, "timed_ticks_total", "Ticks that were timed. Some are after each scrape.")
	timedSeconds  = newFamily(counter, "timed_tick_seconds_total", "The length of the timed ticks.")
	systemSeconds = newFamily(counter, "system_seconds_total", "Time in a system, during timed ticks.", "system", "shard")
	syncSeconds   = newFamily(counter, "sync_seconds_total", "Time applying spawns and commands, during timed ticks.", "shard")

	clockDropped = newFamily(counter, "clock_dropped_steps_total", "Steps dropped for being too late.")
	clockPaused  = newFamily(gauge, "clock_paused", "1 if the clock is paused.")

	actorsLive    = newFamily(gauge, "actors", "Live actors.")
	actorRestarts = newFamily(counter, "actor_restarts_total", "Restarts after a failure.", "actor")
	actorQueued   = newFamily(gauge, "actor_control_depth", "Messages in the control queue.", "actor")
	linkDepth     = newFamily(gauge, "link_depth", "Messages in a link.", "actor", "link")
	linkCapacity  = newFamily(gauge, "link_capacity", "Messages that a link has room for.", "actor", "link")
	linkHandled   = newFamily(counter, "link_handled_total", "Messages given to the handler.", "actor", "link")
	linkRefused   = newFamily(counter, "link_refused_total", "Messages dropped or rejected by a full link.", "actor", "link")
	linkWaits     = newFamily(counter, "link_waits_total", "Times that a full link blocked its sender.", "actor", "link")

	stageIn      = newFamily(counter, "stage_in_total", "Messages that a stage took up.", "pipeline", "stage")
	stageOut     = newFamily(counter, "stage_out_total", "Messages that a stage passed on.", "pipeline", "stage")
	stageDead    = newFamily(counter, "stage_dead_letters_total", "Messages that became dead letters.", "pipeline", "stage")
	stageRetries = newFamily(counter, "stage_retries_total", "Attempts after the first.", "pipeline", "stage")
	stageQueued  = newFamily(gauge, "stage_queued", "Messages that wait for a stage or are in its hands.", "pipeline", "stage")

	recordsTotal = newFamily(counter, "diagnostics_total", "Diagnostics published.", "level")
)

// series is one metric of a family, by its labels.
type series struct {
	family *family
	labels [2]string
	count  int
}

// sums adds up what has the same labels: names of actors and links may repeat.
type sums map[series]float64

func (s sums) add(f *family, value float64, labels ...string) {
	key := series{family: f, count: len(labels)}
	for i, label := range labels {
		key.labels[i] = clip(label, maxText)
	}
	s[key] += value
}

func (in *Inspector) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	in.prometheus.ServeHTTP(w, r)
	return nil
}

// Describe implements [prometheus.Collector].
func (in *Inspector) Describe(to chan<- *prometheus.Desc) {
	for _, f := range families {
		to <- f.desc
	}
}

// Collect implements [prometheus.Collector]. It does not wait for a long tick.
func (in *Inspector) Collect(to chan<- prometheus.Metric) {
	s := sums{}
	if in.engine != nil {
		in.collectWorld(s)
	}
	if in.config.Clock != nil {
		status := in.config.Clock.Status()
		s.add(clockDropped, float64(status.Dropped))
		s.add(clockPaused, oneIf(status.Paused))
	}
	in.collectActors(s)
	for _, p := range in.config.Pipelines {
		for _, stage := range p.Stats() {
			s.add(stageIn, float64(stage.In), p.Name(), stage.Name)
			s.add(stageOut, float64(stage.Out), p.Name(), stage.Name)
			s.add(stageDead, float64(stage.Dead), p.Name(), stage.Name)
			s.add(stageRetries, float64(stage.Retries), p.Name(), stage.Name)
			s.add(stageQueued, float64(stage.Queued), p.Name(), stage.Name)
		}
	}
	for level, count := range in.countRecords() {
		s.add(recordsTotal, float64(count), level.String())
	}
	for key, value := range s {
		to <- prometheus.MustNewConstMetric(key.family.desc, key.family.kind, value, key.labels[:key.count]...)
	}
}

func (in *Inspector) collectWorld(s sums) {
	world := in.survey()
	s.add(worldTick, float64(world.Tick))
	s.add(worldHalted, oneIf(world.Halted))
	s.add(worldEntities, float64(world.Entities))
	for _, component := range world.Components {
		s.add(worldComponents, float64(component.Count), component.Name)
	}
	for _, m := range world.Metrics {
		if m.Error == "" {
			s.add(worldMetric, m.Value, m.Name)
		}
	}
	_, total := in.timings.look(in.engine.World())
	s.add(timedTicks, float64(total.ticks))
	s.add(timedSeconds, total.elapsed.Seconds())
	for at, spent := range total.spent {
		if shard := strconv.Itoa(at.shard); at.system == "" {
			s.add(syncSeconds, spent.Seconds(), shard)
		} else {
			s.add(systemSeconds, spent.Seconds(), at.system, shard)
		}
	}
}

// others is the label of the actors and links past maxNamed.
const others = "(others)"

func (in *Inspector) collectActors(s sums) {
	all, links := in.config.Actors.Actors(), 0
	s.add(actorsLive, float64(len(all)))
	for i, actor := range all {
		if i >= maxNamed {
			actor.Name = others
		}
		s.add(actorRestarts, float64(actor.Restarts), actor.Name)
		s.add(actorQueued, float64(actor.Queued), actor.Name)
		for _, link := range actor.Links {
			labels := []string{actor.Name, link.Name}
			if links++; links > maxNamed {
				labels = []string{others, others}
			}
			s.add(linkDepth, float64(link.Depth), labels...)
			s.add(linkCapacity, float64(link.Capacity), labels...)
			s.add(linkHandled, float64(link.Handled), labels...)
			s.add(linkRefused, float64(link.Dropped+link.Rejected), labels...)
			s.add(linkWaits, float64(link.Waits), labels...)
		}
	}
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
