package wasmpool_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool"
)

//go:generate clang --target=wasm32 -O2 -mbulk-memory -nostdlib -fno-builtin -Wl,--no-entry -o testdata/library.wasm testdata/library.c
//go:generate clang --target=wasm32 -O2 -nostdlib -Wl,--no-entry -o testdata/plugin.wasm testdata/plugin.c
//go:generate clang --target=wasm32 -O2 -mbulk-memory -nostdlib -Wl,--no-entry -o testdata/system.wasm testdata/system.c
//go:generate clang --target=wasm32 -O2 -mbulk-memory -matomics -mmutable-globals -nostdlib -Wl,--no-entry,--import-memory,--shared-memory,--max-memory=16777216,--export=__stack_pointer -o testdata/threads.wasm testdata/threads.c

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type mixParams struct {
	A int32
	B int64
	C float32
	D float64
}

// mixImport is what testdata/library.wasm needs of the host.
var mixImport = wasmpool.NewImport("test", "mix", func(_ *wasmpool.Instance, p mixParams) (float64, error) {
	return float64(p.A) + float64(p.B) + float64(p.C) + p.D, nil
})

// got ends the test if a call has failed, and otherwise returns its result.
func got[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		succeeds(tb, err)
		return value
	}
}

func succeeds(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// failsWith checks an error's code and words, and returns its stack.
func failsWith(tb testing.TB, err error, code diagnostics.Code, words ...string) (stack string) {
	tb.Helper()
	record, ok := errors.AsType[*diagnostics.Record](err)
	if !ok || record.Code != code {
		tb.Fatalf("got %v, want %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			tb.Errorf("%q does not say %q", err, word)
		}
	}
	return record.Stack
}

func errorOf[T any](_ T, err error) error { return err }

// openLoader makes a loader that closes with the test.
func openLoader(tb testing.TB, config wasmpool.Config) *wasmpool.Loader {
	tb.Helper()
	config.Imports = append(config.Imports, mixImport)
	loader := got(wasmpool.NewLoader(tb.Context(), config))(tb)
	tb.Cleanup(func() { succeeds(tb, loader.Close(context.WithoutCancel(tb.Context()))) })
	return loader
}

// A subject is an instance under test.
type subject struct {
	*wasmpool.Instance
	tb testing.TB
}

func instantiate(tb testing.TB, module *wasmpool.Module, config wasmpool.InstanceConfig) subject {
	tb.Helper()
	return subject{got(module.Instantiate(tb.Context(), config))(tb), tb}
}

// openSubject instantiates a guest from testdata in a loader of its own.
func openSubject(tb testing.TB, name string, config wasmpool.Config, imports ...wasmpool.Import) subject {
	tb.Helper()
	module := got(openLoader(tb, config).LoadFile(tb.Context(), "testdata/"+name+".wasm"))(tb)
	return instantiate(tb, module, wasmpool.InstanceConfig{Imports: imports})
}

// another makes a new instance of the same module.
func (s subject) another() subject {
	s.tb.Helper()
	return instantiate(s.tb, s.Module(), wasmpool.InstanceConfig{})
}

// try calls an export. Any goroutine may use it.
func (s subject) try(ctx context.Context, budget int64, name string, params ...uint64) (uint64, error) {
	function, err := s.Func(name)
	if err != nil {
		return 0, err
	}
	stack := append(params, 0) //nolint:gocritic // The slot for the result.
	err = function.Call(ctx, budget, stack)
	return stack[0], err
}

// call calls an export that must succeed with a 32-bit result, or none.
func (s subject) call(name string, params ...uint64) int32 {
	s.tb.Helper()
	return int32(got(s.try(s.tb.Context(), 0, name, params...))(s.tb))
}

func (s subject) failure(name string, params ...uint64) error {
	return errorOf(s.try(s.tb.Context(), 0, name, params...))
}

// text puts a string in new memory, and returns its address and length.
func (s subject) text(text string) []uint64 {
	s.tb.Helper()
	address := got(s.Memory().Grow(uint32(len(text))))(s.tb)
	copy(got(s.Memory().Bytes(address, uint32(len(text))))(s.tb), text)
	return []uint64{uint64(address), uint64(len(text))}
}
