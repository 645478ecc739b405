package fuel_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
	"github.com/atoll/atoll/wasmpool/internal/wasm"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

const features = api.CoreFeaturesV2 | experimental.CoreFeaturesThreads

// stingyHost hands out one unit at a time, so that every way out to the host
// is taken, each time it is passed.
type stingyHost struct {
	api.Module
	shared bool
}

func (h stingyHost) Yield() { h.ExportedGlobal(fuel.Global).(api.MutableGlobal).Set(1) }

func (h stingyHost) Notify(_, _ uint32) uint32 { return 0 }

func (h stingyHost) Wait(address, size uint32, expected uint64, _ time.Duration) uint32 {
	if !h.shared {
		panic(fuel.ErrNotShared)
	}
	word, _ := h.Memory().ReadUint64Le(address)
	if (word^expected)<<(64-8*size) != 0 {
		return 1
	}
	return 2
}

// shortScripts use what the injector changes, and are quick under the race detector.
var shortScripts = []string{"loop", "labels", "switch", "func_ptrs", "bulk", "start", "elem", "ref_func", "binary-leb128", "atomic"}

func TestSpecSuite(t *testing.T) {
	root := wasmtest.SpecDir(t)
	scripts, err := filepath.Glob(filepath.Join(root, "v2", "testdata", "*.json"))
	if err != nil || len(scripts) < 100 {
		t.Fatalf("found %d scripts: %v", len(scripts), err)
	}
	var passed atomic.Int64
	t.Cleanup(func() { t.Log(passed.Load(), "commands passed") })
	for _, path := range append(scripts, filepath.Join(root, "threads", "testdata", "atomic.json")) {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		if (debug.Enabled || testing.Short()) && !slices.Contains(shortScripts, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			passed.Add(runScript(t, root, path))
		})
	}
}

type specValue struct {
	Type     string
	LaneType string `json:"lane_type"`
	Value    any    // a string, or one for each lane
}

type specCommand struct {
	Type, Filename, Name, As, Text string
	ModuleType                     string `json:"module_type"`
	Line                           int
	Action                         struct {
		Type, Module, Field string
		Args                []specValue
	}
	Expected []specValue
}

type script struct {
	ctx        context.Context
	runtime    wazero.Runtime
	dir        string
	named      map[string]api.Module // "" is the latest
	registered map[string]api.Module
	shared     bool // the memory of the latest module
}

func runScript(t *testing.T, root, path string) (passed int64) {
	text, err := os.ReadFile(path)
	var file struct{ Commands []specCommand }
	if err := errors.Join(err, json.Unmarshal(text, &file)); err != nil {
		t.Fatal(err)
	}
	s := script{dir: filepath.Dir(path), named: map[string]api.Module{}, registered: map[string]api.Module{}}
	s.ctx = experimental.WithImportResolver(t.Context(), func(name string) api.Module { return s.registered[name] })
	s.runtime = wazero.NewRuntimeWithConfig(s.ctx, wazero.NewRuntimeConfig().WithCoreFeatures(features))
	defer s.runtime.Close(s.ctx)
	if err := fuel.Instantiate(s.ctx, s.runtime, func(_ context.Context, m api.Module) fuel.Host { return stingyHost{m, s.shared} }); err != nil {
		t.Fatal(err)
	}
	if s.registered["spectest"], err = s.instantiate(filepath.Join(root, "testdata", "spectest.wasm")); err != nil {
		t.Fatal(err)
	}
	for _, c := range file.Commands {
		if c.ModuleType == "text" {
			continue
		}
		if err := s.run(c); err != nil {
			t.Errorf("line %d, %s %s%s: %v", c.Line, c.Type, c.Filename, c.Action.Field, err)
		} else {
			passed++
		}
	}
	return passed
}

func (s *script) compile(path string) (wazero.CompiledModule, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		panic(err) // An error would pass for a refusal.
	}
	metered, err := fuel.Inject(source, fuel.Options{})
	if err != nil {
		return nil, err
	}
	module, _ := wasm.Parse(source)
	s.shared = len(module.Memories) > 0 && module.Memories[0].Shared
	return s.runtime.CompileModule(s.ctx, metered)
}

func (s *script) instantiate(path string) (api.Module, error) {
	compiled, err := s.compile(path)
	if err != nil {
		return nil, err
	}
	module, err := s.runtime.InstantiateModule(s.ctx, compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err == nil && module.ExportedFunction(fuel.Start) != nil {
		_, err = module.ExportedFunction(fuel.Start).Call(s.ctx)
	}
	return module, err
}

func (s *script) run(c specCommand) error {
	path := filepath.Join(s.dir, c.Filename)
	var err error
	switch c.Type {
	case "module":
		s.named[""], err = s.instantiate(path)
		s.named[c.Name] = s.named[""]
		return err
	case "register":
		s.registered[c.As] = s.named[c.Name]
		return nil
	case "action", "assert_return":
		results, err := s.act(c)
		if err != nil || c.Type == "action" {
			return err
		}
		return compare(results, c.Expected)
	case "assert_invalid", "assert_malformed":
		_, err = s.compile(path)
	case "assert_unlinkable":
		_, err = s.instantiate(path)
	case "assert_uninstantiable":
		// wazero passes over an element segment that is out of bounds, also without fuel.
		if _, err = s.instantiate(path); c.Text == "out of bounds table access" {
			return nil
		}
	case "assert_trap", "assert_exhaustion":
		if _, err = s.act(c); err != nil && !strings.Contains(err.Error(), trapText(c.Text)) {
			return fmt.Errorf("want %q, got: %w", c.Text, err)
		}
	}
	if err == nil {
		return fmt.Errorf("want %q, got no error", c.Text)
	}
	return nil
}

// trapText gives wazero's words for those of the specification.
func trapText(text string) string {
	switch {
	case strings.Contains(text, "element"), strings.Contains(text, "table"), text == "undefined", text == "uninitialized":
		return "invalid table access"
	case text == "call stack exhausted":
		return "stack overflow"
	default:
		return text
	}
}

func (s *script) act(c specCommand) ([]uint64, error) {
	module := s.named[c.Action.Module]
	if module == nil {
		return nil, errors.New("no module")
	}
	if c.Action.Type == "get" {
		return []uint64{module.ExportedGlobal(c.Action.Field).Get()}, nil
	}
	var params []uint64
	for _, arg := range c.Action.Args {
		bits, _ := arg.encode()
		params = append(params, bits...)
	}
	return module.ExportedFunction(c.Action.Field).Call(s.ctx, params...)
}

func compare(results []uint64, expected []specValue) error {
	var want, care []uint64
	for _, value := range expected {
		bits, mask := value.encode()
		want, care = append(want, bits...), append(care, mask...)
	}
	for i := range max(len(want), len(results)) {
		if len(results) != len(want) || (results[i]^want[i])&care[i] != 0 {
			return fmt.Errorf("got %#x, want %#x", results, want)
		}
	}
	return nil
}

// encode returns the slots of a value, and which of their bits matter.
func (v specValue) encode() (bits, care []uint64) {
	lanes, laneType := []any{v.Value}, v.Type
	if v.Type == "v128" {
		lanes, laneType = v.Value.([]any), v.LaneType
	}
	width, err := strconv.Atoi(laneType[1:])
	if err != nil { // a reference
		width = 64
	}
	slots := (len(lanes)*width + 63) / 64
	bits, care = make([]uint64, slots), make([]uint64, slots)
	quietNaN := map[int]uint64{32: 0x7fc << 20, 64: 0x7ff8 << 48}[width]
	for i, lane := range lanes {
		text, _ := lane.(string)
		value, _ := strconv.ParseUint(text, 10, 64)
		mask := uint64(math.MaxUint64) >> (64 - width)
		switch {
		case text == "nan:canonical":
			value, mask = quietNaN, mask>>1
		case text == "nan:arithmetic":
			value, mask = quietNaN, quietNaN
		case laneType == "externref" && text != "null":
			value++
		case laneType == "funcref" && text != "null":
			mask = 0
		}
		bits[i*width/64] |= value << (i * width % 64)
		care[i*width/64] |= mask << (i * width % 64)
	}
	return bits, care
}
