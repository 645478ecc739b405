package circuit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/atoll/atoll/circuit"
)

// mix has few values, so that a chip often keeps its result when its inputs change.
func mix(values ...int) (sum int) {
	for i, v := range values {
		sum += (i + 1) * v
	}
	return sum % 3
}

// addMixer adds a chip of any kind, and returns its sockets.
func addMixer(c *circuit.Circuit, kind int) ([]circuit.In[int], circuit.Out[int]) {
	switch kind {
	case 1:
		ch := circuit.Func1(c, "", func(a int) int { return mix(a) })
		return []circuit.In[int]{ch.A}, ch.Out
	case 2:
		ch := circuit.Func2(c, "", func(a, b int) int { return mix(a, b) })
		return []circuit.In[int]{ch.A, ch.B}, ch.Out
	case 3:
		ch := circuit.Func3(c, "", func(a, b, c int) int { return mix(a, b, c) })
		return []circuit.In[int]{ch.A, ch.B, ch.C}, ch.Out
	case 4:
		ch := circuit.Func4(c, "", func(a, b, c, d int) int { return mix(a, b, c, d) })
		return []circuit.In[int]{ch.A, ch.B, ch.C, ch.D}, ch.Out
	default:
		ch := circuit.FuncN(c, "", kind, func(all []int) int { return mix(all...) })
		return ch.In, ch.Out
	}
}

func TestFromWiresFourInputsInOrder(t *testing.T) {
	c := circuit.New("c")
	digit := func(n int) circuit.Source[int] { return circuit.NewInput[int](c, fmt.Sprint(n)).Default(n) }
	number := circuit.Func4(c, "number", func(a, b, c, d int) int { return 1000*a + 100*b + 10*c + d }).
		From(digit(1), digit(2), digit(3), digit(4))
	runner, err := circuit.NewRunner(c)
	if err == nil {
		err = runner.Run()
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := number.Get(runner); got != 1234 {
		t.Errorf("got %d, want 1234", got)
	}
}

func TestRunAndUpdateMatchANaiveModel(t *testing.T) {
	const inputs, chips = 4, 150
	for seed := range uint64(30) {
		random, c := rand.New(rand.NewPCG(seed, 0)), circuit.New("c")
		sockets, outs, reads := make([][]circuit.In[int], chips), make([]circuit.Out[int], chips), make([][]int, chips)
		for _, i := range random.Perm(chips) {
			sockets[i], outs[i] = addMixer(c, random.IntN(7))
		}
		var ins []circuit.Input[int]
		var sources []circuit.Source[int]
		for i := range inputs {
			ins = append(ins, circuit.NewInput[int](c, "").Default(0))
			sources = append(sources, ins[i])
		}
		for i := range chips {
			for _, socket := range sockets[i] {
				from := random.IntN(len(sources))
				socket.From(sources[from])
				reads[i] = append(reads[i], from)
			}
			sources = append(sources, outs[i])
		}

		runner, model := must(circuit.NewRunner(c)), make([]int, inputs+chips)
		for range 40 {
			changed := random.IntN(inputs)
			model[changed] = random.IntN(3)
			ins[changed].Set(runner, model[changed])
			check(t, []func() error{runner.Run, runner.Update, runner.Update, runner.Update}[random.IntN(4)]())
			for i := range chips {
				var arguments []int
				for _, from := range reads[i] {
					arguments = append(arguments, model[from])
				}
				if model[inputs+i] = mix(arguments...); outs[i].Get(runner) != model[inputs+i] {
					t.Fatalf("seed %d: chip %d differs from the model", seed, i)
				}
			}
		}
		allocations := testing.AllocsPerRun(10, func() {
			ins[0].Set(runner, 1-outs[0].Get(runner))
			_, _, _ = runner.Run(), runner.Update(), runner.Update()
		})
		if allocations != 0 {
			t.Fatalf("seed %d: a run allocates", seed)
		}
	}
}

// runsAfter counts, for each value set in turn, the runs of a chip that reads it.
func runsAfter[T any](t *testing.T, values ...T) (runs []int) {
	c, count := circuit.New("c"), 0
	in := circuit.NewInput[T](c, "in")
	passed := circuit.Func1(c, "pass", func(value T) T { return value }).From(in)
	circuit.Func1(c, "count", func(T) bool { count++; return true }).From(passed)
	runner := must(circuit.NewRunner(c))
	for _, value := range values {
		in.Set(runner, value)
		check(t, runner.Update())
		runs, count = append(runs, count), 0
	}
	return runs
}

func TestUpdateSkipsOnlyWhatCannotDiffer(t *testing.T) {
	shared := []int{1}
	for _, c := range []struct{ got, want []int }{
		{runsAfter(t, 0, 0, math.Copysign(0, -1), math.NaN(), math.NaN()), []int{1, 0, 1, 1, 0}},
		{runsAfter(t, "a", "a", "b", "a"), []int{1, 0, 1, 1}},
		{runsAfter(t, shared, shared), []int{1, 1}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestPanicNamesTheChipAndTheNextUpdateIsWhole(t *testing.T) {
	c := circuit.New("c")
	in := circuit.NewInput[int](c, "in")
	same := circuit.Func1(c, "same", func(n int) int { return n }).From(in)
	inverse := circuit.Func1(c, "inverse", func(n int) int { return 12 / n }).From(same)
	runner := must(circuit.NewRunner(c))
	in.Set(runner, 4)
	check(t, runner.Update())
	in.Set(runner, 0)
	for _, run := range []func() error{runner.Update, runner.Update, runner.Run} {
		wantError(t, run(), circuit.CodePanic, `chip "inverse" failed`)
	}
	in.Set(runner, 3)
	if check(t, runner.Update()); inverse.Get(runner) != 4 {
		t.Fatal(inverse.Get(runner))
	}
}
