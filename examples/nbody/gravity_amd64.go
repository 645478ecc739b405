//go:build !purego

package nbody

// Invariant: the assembly reads a Body, and writes a Field, as four float64 in
// the order declared.

import "golang.org/x/sys/cpu"

// attract is attractPortable, on four targets at a time where the CPU can.
func attract(fields []Field, targets, sources []Body) {
	if cpu.X86.HasAVX2 && len(sources) > 0 {
		for ; len(targets) >= 4; fields, targets = fields[4:], targets[4:] {
			attractFour(&fields[:4][0].Acceleration.X, &targets[0].Position.X, &sources[0].Position.X, len(sources))
		}
	}
	attractPortable(fields, targets, sources)
}
