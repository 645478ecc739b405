package wasmpool

// The limits that docs/wasm.md and docs/guests.md list.
const (
	maxMemoryBytes  = 2<<30 - PageBytes
	maxTableEntries = 1 << 24
	maxModuleBytes  = 1 << 30
	maxModules      = 4096    // open in a loader
	maxInstances    = 1 << 16 // open in a loader
	maxCallDepth    = 1 << 15 // noticed within the next 8,192 units of fuel
	maxLogLine      = 4096    // bytes that are kept
	maxOpenFiles    = 256     // of an instance
	maxVectors      = 1024    // buffers or subscriptions in one call of WASI, as IOV_MAX

	maxAlign         = 64 // of an arena: a cache line
	maxQueueCapacity = 1 << 24

	maxWorkers = 1024
	maxKernels = 1024 // of a pool
	maxPorts   = 256  // of a kernel
	maxChanges = 1024 // records that a pool keeps
)
