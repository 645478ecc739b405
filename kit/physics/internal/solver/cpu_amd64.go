//go:build !purego

package solver

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2
