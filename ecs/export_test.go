package ecs

// The limits that tests go up to.
const (
	MaxComponentSets   = maxComponentSets
	MaxPrefabDepth     = maxPrefabDepth
	MaxPrefabEntities  = maxPrefabEntities
	MaxPrefabFileBytes = maxPrefabFileBytes
	MaxTraceSlices     = maxTraceSlices
)

// FinishedLoads returns how many results the next tick will take in, which lets
// a test choose the tick and the order of their arrival.
func FinishedLoads(w *World) int { return len(w.loads.finished) }
