package gpu

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// maxShaderBytes is the longest WGSL source.
const maxShaderBytes = 4 << 20

// Shader is checked WGSL source.
type Shader struct{ object object }

var shaderKind = &objectKind{name: "shader", release: wgpu.ShaderModuleRelease}

// NewShader compiles WGSL. An error in the source has [CodeShader].
func (d *Device) NewShader(label, source string) (*Shader, error) {
	if len(source) > maxShaderBytes {
		return nil, failure(CodeLimit, "shader %q has %d bytes, past the limit of %d", label, len(source), maxShaderBytes)
	}
	// Editors write a byte order mark, which WGSL does not allow, and the
	// library takes no empty text.
	source = strings.TrimPrefix(source, "\uFEFF") + "\n"
	s := new(Shader)
	var fault *wgpu.Fault
	err := d.create(&s.object, shaderKind, label, 0, func() wgpu.Handle {
		code := wgpu.ShaderSourceWGSL{Chain: wgpu.ChainedStruct{SType: wgpu.STypeShaderSourceWGSL}, Code: wgpu.String(source)}
		descriptor := wgpu.ShaderModuleDescriptor{NextInChain: &code.Chain, Label: wgpu.String(label)}
		raw := wgpu.DeviceCreateShaderModule.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
		fault = d.sink.Take()
		return raw
	})
	if err != nil {
		return nil, err
	}
	if fault != nil {
		s.Close()
		return nil, d.report(shaderRecord(s, fault))
	}
	return s, nil
}

// Raw returns the WGPUShaderModule, or 0 after Close.
func (s *Shader) Raw() uintptr { return s.object.Raw() }

// Close frees the shader, and closes its pipelines.
func (s *Shader) Close() { s.object.Close() }

// The compiler reports in text only: a headline, the place, the source line
// with marks and remarks under it, and notes.
var (
	shaderHeadline = regexp.MustCompile(`(?m)Shader .*?(?:parsing|validation) error: (.*)$`)
	shaderPlace    = regexp.MustCompile(`(?m)┌─ .*:(\d+):(\d+)$`)
	shaderNote     = regexp.MustCompile(`(?m)^\s*= (.*)$`)
)

func shaderRecord(s *Shader, fault *wgpu.Fault) *diagnostics.Record {
	general := faultRecord(fault)
	if general.Code != CodeValidation {
		return blame(&s.object, general)
	}
	problem := general.Message()
	if headline := shaderHeadline.FindStringSubmatch(fault.Message); headline != nil {
		problem = headline[1]
		for _, note := range shaderNote.FindAllStringSubmatch(fault.Message, -1) {
			problem += "; " + note[1]
		}
	}
	template := "$shader$: $problem$"
	data := []diagnostics.Field{
		diagnostics.With("shader", s.object.String()), diagnostics.With("problem", problem), diagnostics.With("report", fault.Message),
	}
	if place := shaderPlace.FindStringSubmatch(fault.Message); place != nil {
		line, _ := strconv.Atoi(place[1]) // The pattern matched digits.
		column, _ := strconv.Atoi(place[2])
		template = "$shader$, line $line$, column $column$: $problem$"
		data = append(data, diagnostics.With("line", line), diagnostics.With("column", column))
	}
	return diagnostics.Error(CodeShader, template, data...)
}

func (s *Shader) base() *object {
	if s == nil {
		return nil
	}
	return &s.object
}
