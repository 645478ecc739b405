package gpu

import (
	"cmp"
	"fmt"
	"strings"
)

// Report is what [Doctor] found.
type Report struct {
	// Library and Version are empty if no library could be loaded.
	Library string `json:"library"`
	Version string `json:"version"`
	// Searched lists the usual places, if no library was found in them.
	Searched []string `json:"searched,omitempty"`
	// Adapters are in order of preference.
	Adapters []Adapter `json:"adapters"`
	// Chosen is the index of the adapter that the config gets, or -1.
	Chosen int `json:"chosen"`
	// Err says what is missing and how to get it. It is nil if a device opened
	// and ran a shader.
	Err error `json:"-"`
	// Problem is the text of Err.
	Problem string `json:"problem,omitempty"`
}

// Doctor checks each thing that GPU work needs under a config, up to the first
// that is missing.
func Doctor(config Config) Report {
	report := Report{Chosen: -1}
	if report.Err = report.examine(config); report.Err != nil {
		report.Problem = report.Err.Error()
	}
	return report
}

func (r *Report) examine(config Config) error {
	if err := config.Validate(); err != nil {
		return err
	}
	library, err := loadLibrary(config.Library)
	if err != nil {
		if namedLibrary(config.Library) == "" {
			r.Searched = libraryPlaces()
		}
		return err
	}
	r.Library, r.Version = library.Path, library.Version
	found := newInstance()
	defer found.close()
	chosen, err := chooseAdapter(found.adapters, config)
	for i, adapter := range found.adapters {
		r.Adapters = append(r.Adapters, adapter.Adapter)
		if adapter.raw == chosen.raw {
			r.Chosen = i
		}
	}
	if err != nil {
		return err
	}
	d, err := Open(config)
	if err != nil {
		return err
	}
	defer d.Close()
	return selfTest(d)
}

// selfTest has the GPU double a number.
func selfTest(d *Device) error {
	shader, shaderErr := d.NewShader("self-test", `
		@group(0) @binding(0) var<storage, read_write> number: u32;
		@compute @workgroup_size(1) fn main() { number *= 2; }`)
	layout, layoutErr := d.BindLayout(NewLayout(StageCompute).Storage(0))
	buffer, bufferErr := d.NewBuffer(BufferConfig{Label: "self-test", Size: 4, Usage: UsageStorage})
	pipeline, pipelineErr := d.ComputePipeline(ComputeConfig{Shader: shader, Layouts: []*BindLayout{layout}})
	table, tableErr := d.BindTable(layout, buffer.Whole())
	encoder, encoderErr := d.NewEncoder("self-test")
	if err := cmp.Or(shaderErr, layoutErr, bufferErr, pipelineErr, tableErr, encoderErr); err != nil {
		return err
	}
	pass := encoder.BeginCompute("self-test")
	pass.SetPipeline(pipeline)
	pass.SetTable(PerFrame, table)
	pass.Dispatch(1, 1, 1)
	pass.End()
	number := []uint32{21}
	if err := cmp.Or(buffer.Write(0, Bytes(number)), encoder.Submit(), buffer.Read(0, Bytes(number))); err != nil {
		return err
	}
	if number[0] != 42 {
		return failure(CodeNoAdapter, "%s doubles 21 to %d; %s", d.adapter, number[0], driverAdvice())
	}
	return nil
}

// String returns the report as lines of text.
func (r Report) String() string {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-9s %s\n", name, fmt.Sprintf(format, args...))
	}
	if r.Library != "" {
		line("library", "wgpu-native %s at %s", r.Version, r.Library)
	}
	for _, path := range r.Searched {
		line("searched", "%s", path)
	}
	for i, adapter := range r.Adapters {
		mark := ""
		if i == r.Chosen {
			mark = ", chosen"
		}
		line("adapter", "%s%s", adapter, mark)
		line("", "driver: %s", adapter.Driver)
		line("", "buffers to %d MiB, storage bindings to %d MiB", adapter.Limits.BufferBytes>>20, adapter.Limits.StorageBindingBytes>>20)
		line("", "features: %s", strings.Trim(fmt.Sprint(adapter.Features), "[]"))
	}
	switch {
	case r.Problem != "":
		line("problem", "%s", r.Problem)
	case r.Chosen >= 0 && r.Adapters[r.Chosen].Kind == AdapterSoftware:
		line("ok", "a test shader ran, on the CPU; to use a GPU, install its driver")
	default:
		line("ok", "a test shader ran")
	}
	return text.String()
}
