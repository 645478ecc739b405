package nbody

import "math"

//go:generate go run -C ../../tools/asm ./gravity -pkg nbody -out ../../examples/nbody/four_amd64.s -stubs ../../examples/nbody/four_amd64.go

// zero is a variable so that the compiler keeps x + zero. On amd64, Go's square
// root waits for the last value of its target register. Taking the root of a
// fresh sum, in place, ends that wait and doubles the speed of the loop.
var zero float64

// attractPortable sets fields[i] to the gravity of the sources at targets[i],
// with G = 1. A source at no distance, such as the target itself, adds nothing.
//
// It defines the kernel: the assembly gives the same bits.
func attractPortable(fields []Field, targets, sources []Body) {
	zero := zero
	for i, target := range targets {
		var field Field
		for _, source := range sources {
			offset := source.Position.Minus(target.Position)
			squared := offset.LengthSquared()
			if squared == 0 {
				continue
			}
			pull := source.Mass / (squared * math.Sqrt(squared+zero))
			field.Acceleration = field.Acceleration.PlusScaled(offset, pull)
			field.Depth += float64(squared * pull)
		}
		fields[i] = field
	}
}
