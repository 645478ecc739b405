//go:build !amd64 || purego

package resample

func addWide(_, _, _ []float32, _, _ uint64, _ *Ramp) int { return 0 }
