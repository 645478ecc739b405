//go:build !purego

// The assembly checks no bounds. addWide checks the first and the last element
// that it touches in each slice.

package resample

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// addWide does the outputs that come in eights, and returns how many those are.
func addWide(left, right, samples []float32, position, stride uint64, ramp *Ramp) int {
	n := len(left) &^ 7
	if n == 0 || !hasAVX2 {
		return 0
	}
	_, _, _ = right[n-1], samples[position/One-1], samples[(position+uint64(n-1)*stride)/One+2]
	addAVX2(&left[0], &right[0], &samples[0], n, position, stride, &ramp.From[0])
	return n
}
