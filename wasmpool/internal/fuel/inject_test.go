package fuel_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/atoll/atoll/wasmpool/internal/fuel"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

// Each of these is invalid as it stands, and would be valid once rewritten.
func TestGuestCannotReachWhatIsAdded(t *testing.T) {
	for want, code := range map[string][]byte{
		"no global 0":   {0x41, 1, 0x24, 0},        // the fuel
		"no local 0":    {0x41, 1, 0x21, 0},        // the scratch local
		"no function 1": {0x10, 1},                 // yield
		"no label 2":    {0x03, 0x40, 0x0c, 2, 11}, // around a loop
		"no type 1":     {0x02, 1, 11},
	} {
		_, err := fuel.Inject(wasmtest.Module{Code: code}.Bytes(), fuel.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReservedNamesAreRefused(t *testing.T) {
	imports, module := wasm.Writer{1}, wasm.Writer(wasm.Header)
	imports.Import(wasm.Import{Module: fuel.HostModule, Name: "yield", Description: []byte{0}})
	module.Section(wasm.TypeSection, []byte{1, 0x60, 0, 0})
	module.Section(wasm.ImportSection, imports)
	if _, err := fuel.Inject(module, fuel.Options{}); err == nil || !strings.Contains(err.Error(), "reserved") {
		t.Errorf("got %v", err)
	}
}

// wazero reads one byte of a vector opcode. Given a padded one, it would take
// the immediates for code, where a loop could hide.
func TestPaddedOpcodesComeOutShort(t *testing.T) {
	lanes := []byte{0x03, 0x40, 0x0c, 0, 0x0b, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	code := append(append([]byte{0xfd, 0x8c, 0x00}, lanes...), 0x1a)
	metered, err := fuel.Inject(wasmtest.Module{Code: code}.Bytes(), fuel.Options{})
	if err != nil || !bytes.Contains(metered, append([]byte{0xfd, 0x0c}, lanes...)) {
		t.Errorf("got %x, %v", metered, err)
	}
}

// FuzzInject checks that what comes out is well formed, and that wazero accepts
// it if it accepts what went in.
func FuzzInject(f *testing.F) {
	wasmtest.Seed(f)
	f.Fuzz(func(t *testing.T, source []byte) {
		metered, err := fuel.Inject(source, fuel.Options{TableEntries: 1000})
		if err != nil {
			return
		}
		if _, err := wasm.Parse(metered); err != nil {
			t.Fatal("the result is malformed:", err)
		}
		module, _ := wasm.Parse(source)
		if len(module.Customs) > 0 { // wazero trusts the lengths in a name section.
			return
		}
		runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(features))
		defer runtime.Close(t.Context())
		valid := func(binary []byte) (err error) {
			defer func() {
				if recover() != nil {
					err = errors.New("wazero panicked")
				}
			}()
			_, err = runtime.CompileModule(t.Context(), binary)
			return err
		}
		if err := valid(metered); err != nil && valid(source) == nil {
			t.Fatal("a valid module became invalid:", err)
		}
	})
}
