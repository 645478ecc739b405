// Package resample is the inner loop of the mixer: it reads one channel at any
// rate through a Catmull-Rom spline, and adds it to both sides of a mix.
//
// The AVX2 path and the portable one give the same bits: both do the same
// operations in the same order, and neither fuses a product with a sum.
package resample

//go:generate go run -C ../../../../tools/asm ./resample -pkg resample -out ../../kit/audio/internal/resample/eight_amd64.s -stubs ../../kit/audio/internal/resample/eight_amd64.go

// One is a position or a stride of one sample. The low 32 bits are a fraction.
const One = 1 << 32

// Ramp is the gains of the left and right side. Those of output i are
// From + Slope*(At+i), so they do not depend on how the output is split.
type Ramp struct {
	From, Slope [2]float32
	At          int32
}

// Add fills left and right, which have one length, from a position on. Around
// each position it reads one sample before and two after; it panics if samples
// lacks one of those.
func Add(left, right, samples []float32, position, stride uint64, ramp Ramp) {
	done := addWide(left, right, samples, position, stride, &ramp)
	ramp.At += int32(done)
	addPortable(left[done:], right[done:], samples, position+uint64(done)*stride, stride, ramp)
}

func addPortable(left, right, samples []float32, position, stride uint64, ramp Ramp) {
	right = right[:len(left)]
	for i := range left {
		near := (*[4]float32)(samples[position/One-1:])
		a, b, c, d := near[0], near[1], near[2], near[3]
		t := float32(float32(int32(uint32(position)>>8)) * 0x1p-24)
		rise, span := c-b, c-a
		cubic := (d - a) - float32(3*rise)
		square := ((rise + rise) - span) - cubic
		value := b + float32(float32(0.5*t)*(span+float32(t*(square+float32(t*cubic)))))
		at := float32(ramp.At + int32(i))
		left[i] += float32(value * (ramp.From[0] + float32(ramp.Slope[0]*at)))
		right[i] += float32(value * (ramp.From[1] + float32(ramp.Slope[1]*at)))
		position += stride
	}
}
