package measure

import (
	"fmt"
	"time"
)

// A Benchmark is one piece of work, done by us and by any number of baselines.
// It yields one line of the report for each baseline and each limit.
type Benchmark struct {
	Name      string
	Item      string // what the work counts, such as "message" or "entity"
	Ours      Work
	Baselines []Baseline
	Limits    []Limit
	Rounds    int // overrides the default number of rounds, for slow work

	scaling scalingPoint
}

// Work runs one round. It sets up, calls [Round.Repeat] or [Round.Time], and
// cleans up. Only what it passes to those two is measured.
type Work func(r *Round)

// A Baseline is another way to do a benchmark's work.
type Baseline struct {
	Name   string
	Work   Work
	Target Ratio  // the zero value shows the ratio and asks for nothing
	Metric string // a name given to [Round.Report], of which less is better; "" compares time
}

// A Ratio is a target relative to a baseline.
type Ratio struct{ bound }

// Faster asks for at least so many times the baseline's throughput.
func Faster(times float64) Ratio { return Ratio{bound{atLeast, times}} }

// CostAtMost asks for at most so many times the baseline's cost: 1.1 is
// "within 10%".
func CostAtMost(times float64) Ratio { return Ratio{bound{atMost, times}} }

// A Limit is an absolute target for our own work.
type Limit struct {
	metric string
	bound
}

// TimeAtMost limits the time for one item.
func TimeAtMost(d time.Duration) Limit { return AtMost(metricTime, float64(d)) }

// AllocationsAtMost limits the heap allocations for one item, on all goroutines.
func AllocationsAtMost(count float64) Limit { return AtMost(metricAllocations, count) }

// AtMost caps a figure that our work gives to [Round.Report].
func AtMost(metric string, value float64) Limit { return Limit{metric, bound{atMost, value}} }

// AtLeast puts a floor under a figure that our work gives to [Round.Report].
func AtLeast(metric string, value float64) Limit { return Limit{metric, bound{atLeast, value}} }

// The metrics that every timed round has, both for one item.
const (
	metricTime        = "ns"
	metricAllocations = "allocations"
)

type direction string

const (
	atLeast direction = "at least"
	atMost  direction = "at most"
)

// A bound with no direction admits every value.
type bound struct {
	direction direction
	value     float64
}

func (b bound) admits(value float64) bool {
	switch b.direction {
	case atLeast:
		return value >= b.value
	case atMost:
		return value <= b.value
	default:
		return true
	}
}

var groups = map[string][]Benchmark{}

// Register adds benchmarks to a group. Call it from an init function.
func Register(group string, benchmarks ...Benchmark) {
	for _, b := range benchmarks {
		if b.Ours == nil || len(b.Baselines)+len(b.Limits) == 0 {
			panic(fmt.Sprintf("benchmark %q needs Ours, and a baseline or a limit", b.Name))
		}
	}
	groups[group] = append(groups[group], benchmarks...)
}
