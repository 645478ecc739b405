package wasmpool_test

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

// endlessLoop is (loop (br 0)).
var endlessLoop = []byte{0x03, 0x40, 0x0c, 0, 0x0b}

func (s subject) turns() uint32 {
	s.tb.Helper()
	const address = 1028 // where the linker puts it
	return got(wasmpool.NewView[uint32](s.Memory(), address, 1))(s.tb).Values()[0]
}

// A runaway is a call that never ends by itself.
type runaway struct {
	function string
	params   []uint64
}

var runaways = []runaway{{"spin", nil}, {"fork", []uint64{60}}, {"fill_forever", []uint64{1 << 17, 16}}, {"fill_forever", []uint64{1 << 17, 8 << 20}}}

// The figures follow from the prices alone. If they change, so do the outcomes
// of recorded runs.
func TestRunawayStopsAtTheSamePoint(t *testing.T) {
	first := openSubject(t, "library", wasmpool.Config{})
	want := []uint32{400_000, 99_940, 100_000, 1}
	for n, r := range runaways {
		s := first.another()
		got(s.Memory().Grow(9 << 20))(t)
		stack := failsWith(t, errorOf(s.try(t.Context(), 100_000, r.function, r.params...)), wasmpool.CodeOutOfFuel, "100000 units", r.function)
		if s.turns() != want[n] || !strings.Contains(stack, r.function) || strings.Contains(stack, "atoll:") {
			t.Errorf("%v stopped after %d turns, want %d, in:\n%s", r, s.turns(), want[n], stack)
		}
	}
}

func TestBudgetIsPerCallAndExact(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	s.call("count", 100_000)
	need := s.FuelUsed()
	for range 3 {
		if got(s.try(t.Context(), need, "count", 100_000))(t); s.FuelUsed() != need {
			t.Fatalf("used %d, and before %d", s.FuelUsed(), need)
		}
	}
	failsWith(t, errorOf(s.try(t.Context(), need-1, "count", 100_000)), wasmpool.CodeOutOfFuel)
}

// If a guest held up the collector, this test would never end.
func TestRunawayStopsOnCancelAndLetsTheCollectorRun(t *testing.T) {
	first := openSubject(t, "library", wasmpool.Config{})
	for _, r := range runaways {
		s := first.another()
		got(s.Memory().Grow(9 << 20))(t)
		ctx, cancel := context.WithCancelCause(t.Context())
		reason := errors.New("enough")
		go func() {
			for range 3 {
				time.Sleep(time.Millisecond)
				runtime.GC()
			}
			cancel(reason)
		}()
		err := errorOf(s.try(ctx, wasmpool.Unlimited, r.function, r.params...))
		if failsWith(t, err, wasmpool.CodeCanceled); !errors.Is(err, reason) {
			t.Errorf("%v: the cause is missing from %v", r, err)
		}
	}
}

func TestEndlessRecursionStops(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	failsWith(t, errorOf(s.another().try(t.Context(), 1000, "recurse")), wasmpool.CodeOutOfFuel)
	collected := make(chan struct{})
	go func() { runtime.GC(); close(collected) }()
	stack := failsWith(t, errorOf(s.try(t.Context(), wasmpool.Unlimited, "recurse")), wasmpool.CodeTrap, "stack overflow")
	<-collected
	if s.turns() != wasmpool.MaxCallDepth+8192 || !strings.HasPrefix(stack, "recurse()\nrecurse()") {
		t.Errorf("stopped %d deep, in:\n%s", s.turns(), stack)
	}
}

func TestLoopingStartFunctionStops(t *testing.T) {
	binary := wasmtest.Module{Code: endlessLoop, Start: true}.Bytes() // without a memory
	loader := openLoader(t, wasmpool.Config{Fuel: 50_000})
	module := got(loader.Load(t.Context(), binary))(t)
	failsWith(t, errorOf(module.Instantiate(t.Context(), wasmpool.InstanceConfig{})), wasmpool.CodeOutOfFuel, "start function")
	if open := loader.Stats().Instances; open != 0 {
		t.Errorf("%d instances are left", open)
	}

	module = got(openLoader(t, wasmpool.Config{Fuel: wasmpool.Unlimited}).Load(t.Context(), binary))(t)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, func() { runtime.GC(); cancel() })
	failsWith(t, errorOf(module.Instantiate(ctx, wasmpool.InstanceConfig{})), wasmpool.CodeCanceled)
}

func TestLongStraightCodePaysItsWay(t *testing.T) {
	const instructions = 64_000
	module := got(openLoader(t, wasmpool.Config{}).Load(t.Context(), wasmtest.Module{Code: bytes.Repeat([]byte{0x01}, instructions)}.Bytes()))(t)
	s := instantiate(t, module, wasmpool.InstanceConfig{})
	if s.call("run"); s.FuelUsed() < instructions/64 || s.FuelUsed() > instructions/60 {
		t.Errorf("%d instructions cost %d", instructions, s.FuelUsed())
	}
}

func TestHugeFillIsPaidInAdvance(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	address := got(s.Memory().Grow(8 << 20))(t)
	failsWith(t, errorOf(s.try(t.Context(), 1000, "fill", uint64(address), 7, 8<<20)), wasmpool.CodeOutOfFuel)
	if slices.Contains(got(s.Memory().Bytes(address, 8<<20))(t), 7) {
		t.Error("the fill began")
	}
	failsWith(t, s.another().failure("fill", 16, 7, 1<<32-1), wasmpool.CodeTrap, "out of bounds")
	failsWith(t, s.another().failure("move", 0, 16, 1<<20), wasmpool.CodeTrap, "out of bounds")
}

func TestLongFillsAndCopiesMatchGo(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	const size, length = 2 << 20, 1<<20 + 12345
	base := uint64(got(s.Memory().Grow(size))(t))
	memory := got(s.Memory().Bytes(uint32(base), size))(t)
	for i := range memory {
		memory[i] = byte(i * i >> 7)
	}
	want := bytes.Clone(memory)
	for _, c := range [][2]uint64{{1, 0}, {0, 3}, {300_000, 5}, {7, 900_000}, {9, 9}} {
		s.call("move", base+c[0], base+c[1], length)
		copy(want[c[0]:], want[c[1]:c[1]+length])
	}
	s.call("fill", base+3, 0x1ab, 600_001)
	copy(want[3:], bytes.Repeat([]byte{0xab}, 600_001))
	if !bytes.Equal(memory, want) {
		t.Error("the memory differs")
	}
}

func TestMemoryLimit(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{MemoryBytes: 4 * wasmpool.PageBytes})
	if tooMany, enough := s.call("grow", 3), s.call("grow", 2); tooMany != -1 || enough != 2 {
		t.Errorf("memory.grow gave %d and %d", tooMany, enough)
	}
	failsWith(t, errorOf(s.Memory().Grow(1)), wasmpool.CodeNoRoom, "262144")
	failsWith(t, errorOf(s.Memory().Grow(1<<32-1)), wasmpool.CodeNoRoom)
}

func TestTableLimit(t *testing.T) {
	grow := wasmtest.Module{
		FuncType: wasm.FuncType{Params: []byte{wasm.I32}, Results: []byte{wasm.I32}},
		Table:    &wasm.Limits{Min: 10},
		Code:     []byte{0xd0, wasm.FuncRef, 0x20, 0, 0xfc, 0x0f, 0},
	}
	s := instantiate(t, got(openLoader(t, wasmpool.Config{TableEntries: 100}).Load(t.Context(), grow.Bytes()))(t), wasmpool.InstanceConfig{})
	if tooMany, enough := s.call("run", 91), s.call("run", 90); tooMany != -1 || enough != 10 {
		t.Errorf("table.grow gave %d and %d", tooMany, enough)
	}
}

func TestSmallModulesThatAskForMuchAreRefused(t *testing.T) {
	loader := openLoader(t, wasmpool.Config{})
	tangle := wasm.Writer(bytes.Repeat([]byte{0x20, 0, 0x04, 0x40, 0x0b}, 2000)) // 800 MB to compile
	for local := range uint32(2000) {
		tangle.Op(wasm.LocalGet, local)
		tangle.Op(wasm.Drop)
	}
	for words, module := range map[string]wasmtest.Module{
		"100000000 table entries":  {Table: &wasm.Limits{Min: 100_000_000}},
		"5000000 locals":           {Locals: 5_000_000},
		"variables times branches": {Locals: 2000, Code: tangle},
		"memory_bytes":             {Memory: &wasm.Limits{Min: 65536}},
		"nested blocks":            {Code: bytes.Repeat([]byte{0x02, 0x40}, 60_000)},
	} {
		failsWith(t, errorOf(loader.Load(t.Context(), module.Bytes())), wasmpool.CodeLimit, words)
	}
	const fourBillion = "\xff\xff\xff\xff\x0f"
	for _, section := range []string{"\x01\x05" + fourBillion, "\x09\x08\x01\x01\x00" + fourBillion, "\x0b\x07\x01\x01" + fourBillion} {
		failsWith(t, errorOf(loader.Load(t.Context(), []byte(wasm.Header+section))), wasmpool.CodeBadModule, "unexpected end")
	}
	// A broken name section costs only the names.
	got(loader.Load(t.Context(), []byte(wasm.Header+"\x00\x0c\x04name\x01\x05"+fourBillion)))(t)
}

func TestBadLoaderSettings(t *testing.T) {
	for key, config := range map[string]wasmpool.Config{
		"memory_bytes":  {MemoryBytes: wasmpool.MaxMemoryBytes + 1},
		"table_entries": {TableEntries: -1},
		"module_bytes":  {ModuleBytes: -1},
		"fuel":          {Fuel: -1},
		"cache_bytes":   {CacheBytes: -1},
		"wasi.env":      {WASI: wasmpool.WASI{Env: map[string]string{"a=b": "c"}}},
		"wasi.args":     {WASI: wasmpool.WASI{Args: []string{"\x00"}}},
		"twice":         {Imports: []wasmpool.Import{mixImport, mixImport}},
		"no function":   {Imports: []wasmpool.Import{{}}},
		"Text is of type string": {Imports: []wasmpool.Import{
			wasmpool.NewImport("a", "b", func(*wasmpool.Instance, struct{ Text string }) (int32, error) { return 0, nil }),
		}},
	} {
		failsWith(t, errorOf(wasmpool.NewLoader(t.Context(), config)), diagnostics.CodeBadSetting, key)
	}
}

// BenchmarkCancel reports how long a runaway takes to stop.
func BenchmarkCancel(b *testing.B) {
	first := openSubject(b, "library", wasmpool.Config{})
	for _, r := range runaways {
		b.Run(r.function, func(b *testing.B) {
			var delays []time.Duration
			for b.Loop() {
				s := first.another()
				got(s.Memory().Grow(9 << 20))(b)
				ctx, cancel := context.WithCancel(b.Context())
				var cancelled time.Time
				time.AfterFunc(time.Millisecond, func() { cancelled = time.Now(); cancel() })
				failsWith(b, errorOf(s.try(ctx, wasmpool.Unlimited, r.function, r.params...)), wasmpool.CodeCanceled)
				delays = append(delays, time.Since(cancelled))
				succeeds(b, s.Close(b.Context()))
			}
			slices.Sort(delays)
			b.ReportMetric(float64(delays[len(delays)/2].Microseconds()), "µs-median")
			b.ReportMetric(float64(delays[len(delays)-1].Microseconds()), "µs-worst")
		})
	}
}
