package wasmpool

// The old names of the fault policies.
const Stop, SwitchOff = FaultStop, FaultSwitchOff
