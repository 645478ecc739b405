package gpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fakeLibrary compiles C into a shared library.
func fakeLibrary(t *testing.T, source string) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("found no C compiler")
	}
	path := filepath.Join(t.TempDir(), libraryFile())
	compile := exec.Command("cc", "-shared", "-fPIC", "-o", path, "-x", "c", "-")
	compile.Stdin = strings.NewReader(source)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func libraryOfVersion(t *testing.T, packed uint32) string {
	t.Helper()
	return fakeLibrary(t, fmt.Sprintf("unsigned wgpuGetVersion(void) { return %d; }", packed))
}

func TestUnfitLibrariesAreRefused(t *testing.T) {
	for want, path := range map[string]string{
		"its version is 22.1.0.5": libraryOfVersion(t, 0x16010005),
		"its version is 29.0.0.0": libraryOfVersion(t, 0x1D000000),
		"states no version":       libraryOfVersion(t, 0),
		"it lacks wgpu":           libraryOfVersion(t, 0x1B000000),
		"lacks wgpuGetVersion":    fakeLibrary(t, "int other(void) { return 0; }"),
	} {
		wantError(t, errorOf(Open(Config{Library: path})), CodeVersion, want, path, "install-wgpu.sh")
	}
	text := filepath.Join(t.TempDir(), "notes.txt")
	noError(t, os.WriteFile(text, []byte("not a library"), 0o600))
	wantError(t, errorOf(Open(Config{Library: text})), CodeNoLibrary, text)
}

func TestConfigOutranksTheVariableAndBothTheUsualPlaces(t *testing.T) {
	byVariable, byConfig := filepath.Join(t.TempDir(), "variable.so"), filepath.Join(t.TempDir(), "config.so")
	t.Setenv(libraryVariable, byVariable)
	wantError(t, errorOf(Open(Config{})), CodeNoLibrary, byVariable)
	wantError(t, errorOf(Open(Config{Library: byConfig})), CodeNoLibrary, byConfig)
}

func TestSearchPassesOverUnfitLibraries(t *testing.T) {
	report := Doctor(Config{})
	needGPU(t, report.Err)
	old, missing := libraryOfVersion(t, 0x16010005), filepath.Join(t.TempDir(), "missing")
	if library, err := loadFirst([]string{missing, old}, report.Library); err != nil || library.Path != report.Library {
		t.Errorf("got %v, %v", library, err)
	}
	wantError(t, errorOf(loadFirst([]string{missing, old}, missing)), CodeVersion, "22.1.0.5")
	wantError(t, errorOf(loadFirst([]string{missing}, missing)), CodeNoLibrary, "found no", libraryVariable)
}

func TestAdapterChoice(t *testing.T) {
	adapters := []foundAdapter{
		{Adapter: Adapter{Name: "llvmpipe", Kind: AdapterSoftware, Backend: "Vulkan", Features: []Feature{FeatureFloat64}}},
		{Adapter: Adapter{Name: "Iris", Kind: AdapterIntegrated, Backend: "D3D12"}},
		{Adapter: Adapter{Name: "NVIDIA H100", Kind: AdapterDiscrete, Backend: "Vulkan"}},
	}
	preferAdapters(adapters)
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{}, "NVIDIA H100"},
		{Config{Adapter: "nvidia"}, "NVIDIA H100"},
		{Config{Adapter: "Software"}, "llvmpipe"},
		{Config{Adapter: "d3d12"}, "Iris"},
		{Config{Features: []Feature{FeatureFloat64}}, "llvmpipe"},
	} {
		if got := must(chooseAdapter(adapters, c.config)).Name; got != c.want {
			t.Errorf("%+v chose %s, want %s", c.config, got, c.want)
		}
	}
	wantError(t, errorOf(chooseAdapter(adapters, Config{Adapter: "iris", Features: []Feature{FeatureFloat64}})),
		CodeNoAdapter, `Iris (integrated, D3D12) lacks the feature "float64"`, `H100 (discrete, Vulkan) does not match "iris"`)
	wantError(t, errorOf(chooseAdapter(nil, Config{})), CodeNoAdapter, "install")
}

func TestDoctor(t *testing.T) {
	missing := Doctor(Config{Library: filepath.Join(t.TempDir(), "none.so")})
	wantError(t, missing.Err, CodeNoLibrary)
	if text := missing.String(); !strings.Contains(text, "problem") || !strings.Contains(text, "install-wgpu.sh") {
		t.Errorf("the report gives no advice:\n%s", text)
	}

	report := Doctor(Config{})
	needGPU(t, report.Err)
	if text := report.String(); !strings.Contains(text, "wgpu-native 27") || !strings.Contains(text, report.Adapters[0].String()+", chosen") {
		t.Errorf("got:\n%s", text)
	}
	unmatched := Doctor(Config{Adapter: "abacus"})
	wantError(t, unmatched.Err, CodeNoAdapter, "abacus")
	if unmatched.Chosen != -1 || !slices.EqualFunc(unmatched.Adapters, report.Adapters, func(a, b Adapter) bool { return a.Name == b.Name }) {
		t.Errorf("got %+v", unmatched)
	}
}
