//go:build !purego

package circles

// Invariant: the assembly reads and writes a group as seven rows of eight words
// in the order declared, and every run lies within the grid's points.

import (
	"golang.org/x/sys/cpu"

	"github.com/atoll/atoll/kit/spatial"
)

// table has each constant of the assembly once for each lane.
var table = func() (rows [len(coefficients) + 3][lanes]float32) {
	for i, value := range append(coefficients[:], 0, middle, Radius*Radius) {
		for lane := range lanes {
			rows[i][lane] = value
		}
	}
	return rows
}()

// pull is pullPortable, on all lanes at once where the CPU can.
func (g *group) pull(size int, s *spatial.Sorted[float32], runs []run) {
	if !cpu.X86.HasAVX2 || len(runs) == 0 {
		g.pullPortable(size, s, runs)
		return
	}
	pullEight(&g.points[0][0], &table[0][0], &s.X[0], &s.Y[0], &s.Z[0], &runs[0].from, len(runs))
}
