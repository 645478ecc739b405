package circuit_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/diagnostics"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code diagnostics.Code, text string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %s with %q", err, code, text)
	}
}

func negate(x float64) float64 { return -x }

func TestMistakesAreNamedAndCanBeMended(t *testing.T) {
	c := circuit.New("c")
	in := circuit.NewInput[float64](c, "in")
	a := circuit.Func2(c, "a", add)
	b := circuit.Func1(c, "b", negate).From(a)
	d := circuit.Func1(c, "d", negate).From(b)
	a.A.From(in)
	wantError(t, c.Validate(), circuit.CodeMissingInput, `input B of chip "a" needs a wire or a default`)
	a.B.From(d)
	wantError(t, c.Validate(), circuit.CodeCycle, "cycle: a -> b -> d -> a")
	a.B.From(in)
	wantError(t, c.Validate(), circuit.CodeSecondWire, `both "d" and "in"`)
	a.B.Cut()
	a.B.Default(2)
	runner := must(circuit.NewRunner(c))
	wantError(t, runner.Run(), circuit.CodeMissingInput, `input "in" needs a value`)
	wantError(t, runner.Update(), circuit.CodeMissingInput, `input "in" needs a value`)

	a.B.Default(100) // The runner keeps the circuit as it was.
	in.Set(runner, 1)
	check(t, runner.Run())
	if got := d.Get(runner); got != 3 {
		t.Fatalf("got %v", got)
	}
}

func TestMisuse(t *testing.T) {
	other := circuit.New("other")
	foreign := circuit.NewInput[float64](other, "x")
	for text, build := range map[string]func(*circuit.Circuit){
		"outside the circuit":               func(c *circuit.Circuit) { circuit.Func1(c, "a", negate).From(foreign) },
		"has no function":                   func(c *circuit.Circuit) { circuit.Func1[int, int](c, "a", nil) },
		"not part of":                       func(c *circuit.Circuit) { foreign.Of(c.Nest("n", circuit.New("third"))).Default(1) },
		"may have 0 to":                     func(c *circuit.Circuit) { circuit.FuncN(c, "a", -1, slices.Max[[]int]) },
		"is given 2 wires":                  func(c *circuit.Circuit) { circuit.FuncN(c, "a", 1, slices.Max[[]float64]).From(foreign, foreign) },
		`input "n/x" needs a wire or a def`: func(c *circuit.Circuit) { c.Nest("n", other) },
		"nests deeper": func(c *circuit.Circuit) {
			inner := other
			for range 64 { // the limit
				outer := circuit.New("outer")
				outer.Nest("n", inner)
				inner = outer
			}
			c.Nest("n", inner)
		},
	} {
		c := circuit.New("c")
		build(c)
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

func TestDoublingEndsAtTheLimit(t *testing.T) {
	c := circuit.New("c")
	for range 40 {
		c.Nest("again", c)
	}
	wantError(t, c.Validate(), circuit.CodeLimit, "more than 1048576 chips")
}

func TestOrderIsAsAddedButForDependencies(t *testing.T) {
	c := circuit.New("c")
	last := circuit.Func2(c, "sum", add)
	circuit.NewInput[int](c, "unused")
	in := circuit.NewInput[float64](c, "in")
	last.From(circuit.Func1(c, "negate", negate).From(in), in)
	if got := must(c.Order()); !slices.Equal(got, []string{"in", "negate", "sum", "unused"}) {
		t.Fatal(got)
	}
	if n := testing.AllocsPerRun(10, func() { _ = c.Validate() }); n != 0 {
		t.Fatal("the circuit is planned again without a change")
	}
}

func TestLongChainWiredBackwards(t *testing.T) {
	const length = 100_000
	c, increment := circuit.New("c"), func(n int) int { return n + 1 }
	end := circuit.Func1(c, "end", increment)
	open := end.A
	for i := range length - 1 {
		chip := circuit.Func1(c, fmt.Sprint(i), increment)
		open.From(chip)
		open = chip.A
	}
	open.Default(0)
	runner := must(circuit.NewRunner(c))
	if check(t, runner.Run()); end.Get(runner) != length {
		t.Fatal(end.Get(runner))
	}
}

func TestDrawnNamesStayText(t *testing.T) {
	c := circuit.New(`a"b`)
	circuit.Func1(c, `"] <b>\`, negate).From(circuit.NewInput[float64](c, "x&lt;\ny"))
	wantDOT := `digraph "a\"b" {
  rankdir=LR
  node [shape=box]
  n0 [label="\"] <b>\\"]
  n1 [label="x&amp;lt;\ny", shape=ellipse]
  n1 -> n0
}
`
	wantMermaid := `flowchart LR
  n0["#34;#93; #60;b#62;#92;"]
  n1(["x#38;lt#59;#10;y"])
  n1 --> n0
`
	if c.DOT() != wantDOT || c.Mermaid() != wantMermaid {
		t.Fatal(c.DOT(), c.Mermaid())
	}
}
