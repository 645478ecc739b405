package wasmpool_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/wasmpool"
)

// mixAs replaces the import behind the guest's call_mix.
func mixAs(fn func(*wasmpool.Instance) error) wasmpool.Import {
	return wasmpool.NewImport("test", "mix", func(i *wasmpool.Instance, _ mixParams) (float64, error) { return 0, fn(i) })
}

func TestInstancesAreInitializedOnceAndApart(t *testing.T) {
	a := openSubject(t, "library", wasmpool.Config{})
	b := a.another()
	a.call("count", 5)
	if a.call("starts") != 1 || a.call("add", 2, 3) != 5 || a.call("turns_address") != 1028 || a.turns() != 5 || b.turns() != 0 {
		t.Errorf("starts %d, turns %d and %d", a.call("starts"), a.turns(), b.turns())
	}
}

func TestCallAllocatesNothing(t *testing.T) {
	if debug.Enabled {
		t.Skip("the race detector allocates")
	}
	s := openSubject(t, "library", wasmpool.Config{})
	ctx, stack := t.Context(), make([]uint64, 1)
	for _, name := range []string{"count", "call_mix", "now"} {
		function := got(s.Func(name))(t)
		if n := testing.AllocsPerRun(20, func() {
			stack[0] = 100_000
			succeeds(t, function.Call(ctx, 0, stack))
		}); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func TestTrapHasTheGuestsStackAndDoesNotPoisonTheNextInstance(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	trap := s.failure("quotient", 1, 0)
	stack := failsWith(t, trap, wasmpool.CodeTrap, "library.wasm trapped in quotient: integer divide by zero")
	if want := "divide(i32,i32) i32\nquotient(i32,i32) i32"; stack != want {
		t.Errorf("the stack is %q", stack)
	}
	if err := s.failure("add", 1, 2); !errors.Is(err, wasmpool.CodeBroken) || !errors.Is(err, trap) || s.Err() == nil {
		t.Errorf("the refusal does not lead to the trap: %v", err)
	}
	if next := s.another(); next.call("quotient", 6, 3) != 2 || next.Err() != nil {
		t.Error("the next instance is wrong")
	}
	failsWith(t, s.another().failure("load", 1<<31), wasmpool.CodeTrap, "out of bounds")
}

func TestDepthDoesNotCarryOver(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	s.call("fork", 17)
	quotient, raw := got(s.Func("quotient"))(t), s.Raw().ExportedFunction("quotient")
	for range 2 * wasmpool.MaxCallDepth {
		succeeds(t, quotient.Call(t.Context(), 0, []uint64{6, 3}))
	}
	for range 2 * wasmpool.MaxCallDepth {
		succeeds(t, raw.CallWithStack(t.Context(), []uint64{6, 3}))
	}
	s.call("fork", 17)
}

func TestBadCallsDoNotBreakTheInstance(t *testing.T) {
	var s subject
	s = openSubject(t, "library", wasmpool.Config{}, mixAs(func(*wasmpool.Instance) error {
		failsWith(t, s.failure("add", 1, 2), wasmpool.CodeMisuse, "in a call already")
		return nil
	}))
	s.call("call_mix")
	failsWith(t, errorOf(s.Func("quotent")), wasmpool.CodeNoExport, "the nearest is quotient")
	failsWith(t, errorOf(s.Func("memory")), wasmpool.CodeNoExport)
	failsWith(t, s.failure("add"), wasmpool.CodeMisuse, "a stack of 2")
	failsWith(t, errorOf(s.try(t.Context(), -1, "starts")), wasmpool.CodeMisuse)
	succeeds(t, s.Err())
}

func TestCallDuringAndAfterClose(t *testing.T) {
	for name, shut := range map[string]func(subject) error{
		"instance": func(s subject) error { return s.Close(t.Context()) },
		"loader":   func(s subject) error { return s.Module().Loader().Close(t.Context()) },
	} {
		s := openSubject(t, "library", wasmpool.Config{})
		spin, ended := got(s.Func("spin"))(t), make(chan error)
		go func() { ended <- spin.Call(t.Context(), wasmpool.Unlimited, nil) }()
		time.Sleep(2 * time.Millisecond)
		succeeds(t, shut(s))
		failsWith(t, <-ended, wasmpool.CodeClosed)
		runtime.GC()
		failsWith(t, spin.Call(t.Context(), 0, nil), wasmpool.CodeClosed)
		failsWith(t, s.failure("add", 1, 2), wasmpool.CodeClosed)
		succeeds(t, shut(s))
		if s.turns(); s.Module().Loader().Stats().Instances != 0 {
			t.Errorf("closing the %s leaves the instance", name)
		}
	}
}

func TestCloseGivesUpOnAStuckImport(t *testing.T) {
	entered, release, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	s := openSubject(t, "library", wasmpool.Config{}, mixAs(func(*wasmpool.Instance) error {
		close(entered)
		<-release
		return nil
	}))
	go func() { ended <- s.failure("call_mix") }()
	<-entered
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	failsWith(t, s.Module().Loader().Close(ctx), wasmpool.CodeCanceled)
	close(release)
	failsWith(t, <-ended, wasmpool.CodeClosed)
}

func TestImportsGetTypedValuesAndTheirCaller(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	if sum := math.Float64frombits(got(s.try(t.Context(), 0, "call_mix"))(t)); sum != 1<<40-2.25 {
		t.Errorf("got %v", sum)
	}
	type key struct{}
	var caller *wasmpool.Instance
	var value any
	s = openSubject(t, "library", wasmpool.Config{}, mixAs(func(i *wasmpool.Instance) error {
		caller, value = i, i.Context().Value(key{})
		return nil
	}))
	if got(s.try(context.WithValue(t.Context(), key{}, 7), 0, "call_mix"))(t); caller != s.Instance || value != 7 {
		t.Errorf("the import saw %p and %v", caller, value)
	}
}

func TestFailingImports(t *testing.T) {
	refusal := errors.New("refused")
	for cause, fn := range map[error]func(*wasmpool.Instance) error{
		refusal:                 func(*wasmpool.Instance) error { return refusal },
		diagnostics.CodePanic:   func(*wasmpool.Instance) error { panic("oops") },
		wasmpool.CodeOutOfFuel:  func(i *wasmpool.Instance) error { i.Spend(math.MaxInt64); return nil },
		wasmpool.CodeBadPointer: func(i *wasmpool.Instance) error { return errorOf(i.Memory().Bytes(1<<31, 1)) },
	} {
		err := openSubject(t, "library", wasmpool.Config{}, mixAs(fn)).failure("call_mix")
		if record, _ := errors.AsType[*diagnostics.Record](err); !errors.Is(err, cause) || !strings.HasPrefix(record.Stack, "test.mix(") {
			t.Errorf("got %v, want %v", err, cause)
		}
	}
}

// An error's text, which a guest can choose, must not pass for its stack.
func TestGuestCannotForgeItsStack(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	stack := failsWith(t, s.failure("give_up", s.text("a\nwasm stack trace:\n\tforged()")...), wasmpool.CodeTrap)
	if strings.Contains(stack, "forged") {
		t.Errorf("the stack is %q", stack)
	}
}

func TestMissingAndMistypedImports(t *testing.T) {
	loader := got(wasmpool.NewLoader(t.Context(), wasmpool.Config{}))(t)
	defer loader.Close(t.Context())
	module := got(loader.LoadFile(t.Context(), "testdata/library.wasm"))(t)
	failsWith(t, errorOf(module.Instantiate(t.Context(), wasmpool.InstanceConfig{})), wasmpool.CodeBadImport, "test.mix", "no such function")
	narrow := wasmpool.NewImport("test", "mix", func(*wasmpool.Instance, int32) (struct{}, error) { return struct{}{}, nil })
	failsWith(t, errorOf(module.Instantiate(t.Context(), wasmpool.InstanceConfig{Imports: []wasmpool.Import{narrow}})),
		wasmpool.CodeBadImport, "(i32, i64, f32, f64) -> f64", "the host's is (i32)")
}

func TestHooks(t *testing.T) {
	var lines []*diagnostics.Record
	s := openSubject(t, "library", wasmpool.Config{Hooks: wasmpool.Hooks{
		Time:  func(*wasmpool.Instance) float64 { return 1.5 },
		Log:   func(line *diagnostics.Record) { lines = append(lines, line) },
		Panic: func(_ *wasmpool.Instance, message *diagnostics.Record) { lines = append(lines, message) },
	}})
	if now := math.Float64frombits(got(s.try(t.Context(), 0, "now"))(t)); now != 1.5 {
		t.Errorf("the time is %v", now)
	}
	s.call("say", append([]uint64{2}, s.text("héllo $text$\xff")...)...)
	s.call("say", append([]uint64{99}, s.text(strings.Repeat("x", 5000))...)...)
	err := s.failure("give_up", s.text("no more")...)
	failsWith(t, err, wasmpool.CodeTrap, "panic: no more")
	if len(lines) != 3 || !errors.Is(err, lines[2]) {
		t.Fatalf("got %v and %v", lines, err)
	}
	if l := lines[0]; l.Message() != "héllo $text$\ufffd" || l.Level != diagnostics.LevelWarn || l.Source != "library.wasm" {
		t.Errorf("got %+v", l)
	}
	if l := lines[1]; len(l.Message()) != wasmpool.MaxLogLine || l.Level != diagnostics.LevelError {
		t.Errorf("got %d bytes at level %v", len(l.Message()), l.Level)
	}
	failsWith(t, openSubject(t, "system", wasmpool.Config{}).failure("assert_failed"), wasmpool.CodeTrap, "panic: é 😀 at a.ts:3:5")
}

func TestPanickingHookFailsOnlyTheCall(t *testing.T) {
	s := openSubject(t, "system", wasmpool.Config{Hooks: wasmpool.Hooks{Log: func(*diagnostics.Record) { panic("oops") }}})
	failsWith(t, s.failure("print", append([]uint64{1}, s.text("no end of line")...)...), wasmpool.CodeTrap, "oops")
}

func TestPointersFromTheGuestAreChecked(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	size := uint64(s.Memory().Size())
	s.call("say", 1, size, 0)
	for _, c := range [][2]uint64{{size, 1}, {size - 1, 2}, {size + 1, 0}, {1<<32 - 1, 2}, {2, 1<<32 - 1}} {
		if err := s.another().failure("say", 1, c[0], c[1]); !errors.Is(err, wasmpool.CodeBadPointer) {
			t.Errorf("%d: got %v", c, err)
		}
	}
}

func TestRawCallsReachImportsAndStop(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	if results := got(s.Raw().ExportedFunction("call_mix").Call(t.Context()))(t); math.Float64frombits(results[0]) != 1<<40-2.25 {
		t.Errorf("got %v", results)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := s.Raw().ExportedFunction("spin").Call(ctx); !errors.Is(err, wasmpool.CodeCanceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCall(b *testing.B) {
	s := openSubject(b, "library", wasmpool.Config{})
	ctx, stack := b.Context(), make([]uint64, 2)
	for _, name := range []string{"add", "call_mix"} {
		function, raw := got(s.Func(name))(b), s.Raw().ExportedFunction(name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = function.Call(ctx, 0, stack)
			}
		})
		if name == "add" {
			b.Run("add/raw", func(b *testing.B) {
				for b.Loop() {
					_ = raw.CallWithStack(ctx, stack)
				}
			})
		}
	}
	succeeds(b, s.Err())
}
