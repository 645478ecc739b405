package ecs

// FinishedLoads returns how many results the next tick will take in, which lets
// a test choose the tick and the order of their arrival.
func FinishedLoads(w *World) int { return len(w.loads.finished) }
