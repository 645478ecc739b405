package resample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPathsAgreeWithEachOtherAndTheTextbook(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = 2*random.Float32() - 1
		}
		return values
	}
	for round := range 500 {
		n, position, stride := 1+random.IntN(70), One+random.Uint64N(3*One), 1+random.Uint64N(5*One)
		samples, before := noise(int((position+uint64(n-1)*stride)/One+3)), noise(2*n)
		ramp := Ramp{[2]float32(noise(2)), [2]float32{random.Float32() / 99, -random.Float32() / 99}, random.Int32N(99)}
		if round%2 == 0 {
			ramp.Slope = [2]float32{}
		}
		got, portable := slices.Clone(before), slices.Clone(before)
		Add(got[:n], got[n:], samples, position, stride, ramp)
		addPortable(portable[:n], portable[n:], samples, position, stride, ramp)
		if !slices.Equal(got, portable) {
			t.Fatalf("round %d: the paths differ:\n%v\n%v", round, got, portable)
		}
		for k, sum := range got {
			side, i := k/n, k%n
			whole, x := math.Modf(float64(position+uint64(i)*stride) / One)
			var value float64
			for j, weight := range []float64{-x*x*x + 2*x*x - x, 3*x*x*x - 5*x*x + 2, -3*x*x*x + 4*x*x + x, x*x*x - x*x} {
				value += weight / 2 * float64(samples[int(whole)-1+j])
			}
			want := float64(before[k]) + value*float64(ramp.From[side]+ramp.Slope[side]*float32(int(ramp.At)+i))
			if math.Abs(float64(sum)-want) > 1e-5 {
				t.Fatalf("round %d, side %d, output %d: got %v, want %v", round, side, i, sum, want)
			}
		}
	}
}
