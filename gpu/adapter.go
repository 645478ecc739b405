package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Feature is an ability that not every adapter has.
type Feature string

// The features that a device may have.
const (
	FeatureTimestamps            Feature = "timestamps"
	FeatureFloat16               Feature = "float16"
	FeatureFloat64               Feature = "float64"
	FeatureInt64                 Feature = "int64"
	FeatureSubgroups             Feature = "subgroups"
	FeatureFloat32Filtering      Feature = "float32-filtering"
	FeatureIndirectFirstInstance Feature = "indirect-first-instance"
)

var featureCodes = map[Feature]uint32{
	FeatureTimestamps:            wgpu.FeatureNameTimestampQuery,
	FeatureFloat16:               wgpu.FeatureNameShaderF16,
	FeatureFloat64:               wgpu.NativeFeatureShaderF64,
	FeatureInt64:                 wgpu.NativeFeatureShaderInt64,
	FeatureSubgroups:             wgpu.NativeFeatureSubgroup,
	FeatureFloat32Filtering:      wgpu.FeatureNameFloat32Filterable,
	FeatureIndirectFirstInstance: wgpu.FeatureNameIndirectFirstInstance,
}

func allFeatures() []Feature { return slices.Sorted(maps.Keys(featureCodes)) }

// AdapterKind says what does an adapter's work.
type AdapterKind string

// The kinds of adapter, from most to least preferred.
const (
	AdapterDiscrete   AdapterKind = "discrete"
	AdapterIntegrated AdapterKind = "integrated"
	AdapterOther      AdapterKind = "other"
	AdapterSoftware   AdapterKind = "software"
)

// Adapter describes a GPU, or software that stands in for one.
type Adapter struct {
	Name   string      `json:"name"`
	Kind   AdapterKind `json:"kind"`
	Driver string      `json:"driver"`
	// Backend is "Vulkan", "Metal" or "D3D12".
	Backend  string    `json:"backend"`
	Features []Feature `json:"features"`
	Limits   Limits    `json:"limits"`
}

// String returns the adapter's name, kind and backend.
func (a Adapter) String() string { return fmt.Sprintf("%s (%s, %s)", a.Name, a.Kind, a.Backend) }

// Limits are the most that an adapter can do. A device gets them in full.
type Limits struct {
	BufferBytes         int `json:"buffer_bytes"`
	StorageBindingBytes int `json:"storage_binding_bytes"`
	UniformBindingBytes int `json:"uniform_binding_bytes"`
	// StorageAlignment and UniformAlignment divide the offset of a binding.
	StorageAlignment int `json:"storage_alignment"`
	UniformAlignment int `json:"uniform_alignment"`
	// StorageBuffers and UniformBuffers count the bindings of one shader stage.
	StorageBuffers int `json:"storage_buffers"`
	UniformBuffers int `json:"uniform_buffers"`
	// Slots counts the bind tables of a pipeline.
	Slots int `json:"slots"`
	// Workgroups is the most in each dimension of a dispatch.
	Workgroups           int    `json:"workgroups"`
	WorkgroupInvocations int    `json:"workgroup_invocations"`
	WorkgroupSize        [3]int `json:"workgroup_size"`
	WorkgroupBytes       int    `json:"workgroup_bytes"`
	// TextureSize is the most pixels along a side of a 2D texture.
	TextureSize      int `json:"texture_size"`
	TextureLayers    int `json:"texture_layers"`
	ColorTargets     int `json:"color_targets"`
	VertexBuffers    int `json:"vertex_buffers"`
	VertexAttributes int `json:"vertex_attributes"`
}

// An instance is the library's root object, with the adapters that it found.
type instance struct {
	raw      wgpu.Handle
	adapters []foundAdapter // The most preferred first.
}

type foundAdapter struct {
	Adapter
	raw       wgpu.Handle
	rawLimits *wgpu.Limits
}

// newInstance leaves OpenGL out, as it lacks much of compute.
func newInstance() *instance {
	extras := wgpu.InstanceExtras{Chain: wgpu.ChainedStruct{SType: wgpu.STypeInstanceExtras}, Backends: wgpu.InstanceBackendPrimary}
	in := &instance{raw: wgpu.CreateInstance.Call(wgpu.P(&wgpu.InstanceDescriptor{NextInChain: &extras.Chain}))}
	// Each call looks afresh, so there is room for adapters that appear between the two.
	handles := make([]wgpu.Handle, wgpu.InstanceEnumerateAdapters.Call(wgpu.N(in.raw), wgpu.N(0), wgpu.N(0))+64)
	count := wgpu.InstanceEnumerateAdapters.Call(wgpu.N(in.raw), wgpu.N(0), wgpu.P(&handles[0]))
	for _, raw := range handles[:count] {
		in.adapters = append(in.adapters, describeAdapter(raw))
	}
	preferAdapters(in.adapters)
	return in
}

func preferAdapters(adapters []foundAdapter) {
	order := []AdapterKind{AdapterDiscrete, AdapterIntegrated, AdapterOther, AdapterSoftware}
	slices.SortStableFunc(adapters, func(a, b foundAdapter) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
}

func (in *instance) close() {
	for _, adapter := range in.adapters {
		wgpu.AdapterRelease.Call(wgpu.N(adapter.raw))
	}
	wgpu.InstanceRelease.Call(wgpu.N(in.raw))
}

var (
	adapterKinds = map[uint32]AdapterKind{
		wgpu.AdapterTypeDiscreteGPU: AdapterDiscrete, wgpu.AdapterTypeIntegratedGPU: AdapterIntegrated, wgpu.AdapterTypeCPU: AdapterSoftware,
	}
	backendNames = map[uint32]string{wgpu.BackendTypeVulkan: "Vulkan", wgpu.BackendTypeMetal: "Metal", wgpu.BackendTypeD3D12: "D3D12"}
)

func describeAdapter(raw wgpu.Handle) foundAdapter {
	name, driver, info := wgpu.Describe(raw)
	limits := new(wgpu.Limits)
	wgpu.AdapterGetLimits.Call(wgpu.N(raw), wgpu.P(limits))
	return foundAdapter{raw: raw, rawLimits: limits, Adapter: Adapter{
		Name:    name,
		Driver:  driver,
		Kind:    cmp.Or(adapterKinds[info.AdapterType], AdapterOther),
		Backend: backendNames[info.BackendType],
		Features: slices.DeleteFunc(allFeatures(), func(feature Feature) bool {
			return uint32(wgpu.AdapterHasFeature.Call(wgpu.N(raw), wgpu.N(featureCodes[feature]))) == 0
		}),
		Limits: Limits{
			BufferBytes:          int(min(limits.MaxBufferSize, 1<<52)), // Some drivers state the largest uint64.
			StorageBindingBytes:  int(limits.MaxStorageBufferBindingSize),
			UniformBindingBytes:  int(limits.MaxUniformBufferBindingSize),
			StorageAlignment:     int(limits.MinStorageBufferOffsetAlignment),
			UniformAlignment:     int(limits.MinUniformBufferOffsetAlignment),
			StorageBuffers:       int(limits.MaxStorageBuffersPerShaderStage),
			UniformBuffers:       int(limits.MaxUniformBuffersPerShaderStage),
			Slots:                min(int(limits.MaxBindGroups), maxSlots),
			Workgroups:           int(limits.MaxComputeWorkgroupsPerDimension),
			WorkgroupInvocations: int(limits.MaxComputeInvocationsPerWorkgroup),
			WorkgroupSize: [3]int{
				int(limits.MaxComputeWorkgroupSizeX), int(limits.MaxComputeWorkgroupSizeY), int(limits.MaxComputeWorkgroupSizeZ),
			},
			WorkgroupBytes:   int(limits.MaxComputeWorkgroupStorageSize),
			TextureSize:      int(limits.MaxTextureDimension2D),
			TextureLayers:    int(limits.MaxTextureArrayLayers),
			ColorTargets:     int(limits.MaxColorAttachments),
			VertexBuffers:    int(limits.MaxVertexBuffers),
			VertexAttributes: int(limits.MaxVertexAttributes),
		},
	}}
}

// chooseAdapter returns the first adapter that fits the config.
func chooseAdapter(adapters []foundAdapter, config Config) (foundAdapter, error) {
	if len(adapters) == 0 {
		return foundAdapter{}, failure(CodeNoAdapter, "found no GPU adapter; %s", driverAdvice())
	}
	var unfit []string
	for _, adapter := range adapters {
		lacks := slices.IndexFunc(config.Features, func(f Feature) bool { return !slices.Contains(adapter.Features, f) })
		switch {
		case !strings.Contains(strings.ToLower(adapter.String()), strings.ToLower(config.Adapter)):
			unfit = append(unfit, fmt.Sprintf("%s does not match %q", adapter, config.Adapter))
		case lacks >= 0:
			unfit = append(unfit, fmt.Sprintf("%s lacks the feature %q", adapter, config.Features[lacks]))
		default:
			return adapter, nil
		}
	}
	return foundAdapter{}, failure(CodeNoAdapter, "no GPU adapter fits: %s", strings.Join(unfit, "; "))
}

func driverAdvice() string {
	if runtime.GOOS == "linux" {
		return "install the Vulkan loader and the GPU's Vulkan driver, or lavapipe where there is no GPU " +
			"(on Debian and Ubuntu: apt-get install libvulkan1 mesa-vulkan-drivers)"
	}
	return "install the GPU's latest driver; it must offer Metal, Direct3D 12 or Vulkan"
}
