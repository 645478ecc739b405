package measure

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// reports is work whose figures are known, so that no test depends on time.
func reports(metric string, values ...float64) Work {
	round := 0
	return func(r *Round) {
		r.Report(metric, values[round%len(values)])
		round++
	}
}

func Example() {
	Register("example", Benchmark{
		Name:      "world",
		Ours:      reports("bytes", 40),
		Baselines: []Baseline{{Name: "peer", Work: reports("bytes", 50), Metric: "bytes", Target: CostAtMost(1)}},
	})
	defer clear(groups)
	Main([]string{"--json", "example"}, os.Stdout, os.Stderr)
	// Output: {"group":"example","name":"world vs peer","value":0.8,"target":1,"bound":"at most","met":true,"ours":40,"baseline":50,"against":"peer","unit":"bytes"}
}

func execute(t *testing.T, benchmarks []Benchmark, arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	Register("group", benchmarks...)
	defer clear(groups)
	var out, errs strings.Builder
	status = Main(arguments, &out, &errs)
	return status, strings.Join(strings.Fields(out.String()), " "), errs.String()
}

func TestTableJudgesMedians(t *testing.T) {
	_, table, _ := execute(t, []Benchmark{{
		Name: "send", Item: "message", Rounds: 3,
		Ours: reports(metricTime, 10, 9000, 8),
		Baselines: []Baseline{
			{Name: "a", Work: reports(metricTime, 50), Target: Faster(5)},
			{Name: "b", Work: reports(metricTime, 49), Target: Faster(5)},
			{Name: "c", Work: reports(metricTime, 8), Target: CostAtMost(1.1)},
			{Name: "d", Work: reports(metricTime, 20)},
		},
		Limits: []Limit{TimeAtMost(time.Microsecond), AtLeast(metricTime, 11)},
	}})
	want := "send vs a 10 50 ns/message 5× at least 5× met " +
		"send vs b 10 49 ns/message 4.9× at least 5× MISSED " +
		"send vs c 10 8 ns/message 1.25× at most 1.1× MISSED " +
		"send vs d 10 20 ns/message 2× " +
		"send, ns/message 10 ns/message at most 1000 met " +
		"send, ns/message 10 ns/message at least 11 MISSED"
	if !strings.HasSuffix(table, want) {
		t.Errorf("got  %s\nwant %s", table, want)
	}
}

func TestSidesTakeTurnsAndKeepTheirSetUp(t *testing.T) {
	var log string
	work := func(name string) Work {
		return func(r *Round) {
			log += Keep(r, func() (string, func()) {
				log += "+"
				return name, func() { log += "-" }
			})
			r.Time(1, func() {})
		}
	}
	execute(t, []Benchmark{{Name: "x", Rounds: 3, Ours: work("o"), Baselines: []Baseline{{Name: "b", Work: work("b")}}}})
	if want := "+o+bboob--"; log != want {
		t.Errorf("got %s, want %s", log, want)
	}
}

var sink []byte

func TestAllocationsLeaveOutTheSetUp(t *testing.T) {
	results, err := Benchmark{
		Ours: func(r *Round) {
			for range 10_000 {
				sink = make([]byte, 64)
			}
			r.Repeat(20_000, func() {
				for range 10_000 {
					sink = make([]byte, 64)
				}
			})
		},
		Limits: []Limit{AllocationsAtMost(0)},
	}.run(pace{rounds: 5, duration: 5 * time.Millisecond})
	if err != nil || results[0].Value != 0.5 || results[0].Met {
		t.Errorf("got %+v, %v; want half an allocation an item", results, err)
	}
}

func TestExitStatus(t *testing.T) {
	limits := []Limit{AtMost("bytes", 1)}
	benchmarks := []Benchmark{
		{Name: "broken", Limits: limits, Ours: func(r *Round) { r.Check(errors.New("no world")) }},
		{Name: "wide", Limits: limits, Ours: func(r *Round) { r.Skip("needs 16 cores") }},
		{Name: "silent", Limits: limits, Ours: func(*Round) {}},
		{Name: "fine", Limits: limits, Ours: reports("bytes", 2)},
	}
	for _, c := range []struct {
		arguments      []string
		status         int
		stdout, stderr string
	}{
		{nil, 1, "fine", "broken: ours: no world"},
		{[]string{"--only", "silent"}, 1, "", `measured no "bytes"`},
		{[]string{"--only", "WIDE"}, 0, "", "skipped: needs 16 cores"},
		{[]string{"--only", "fine", "--cpuprofile", filepath.Join(t.TempDir(), "cpu")}, 0, "MISSED", ""},
		{[]string{"--list"}, 0, "group: broken", ""},
		{[]string{"--only", "absent"}, 2, "", "--list"},
		{[]string{"absent"}, 2, "", "the groups are group"},
	} {
		status, stdout, stderr := execute(t, benchmarks, c.arguments...)
		if status != c.status || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) {
			t.Errorf("%q: status %d, stdout %q, stderr %q", c.arguments, status, stdout, stderr)
		}
	}
}
