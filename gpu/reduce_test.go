package gpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sumOf[N float32 | int32 | uint32](t *testing.T, d *Device, values []N, width int) (total, prefixes []N) {
	t.Helper()
	summer, e := must(newSummer[N](d, width)), must(d.NewEncoder("sum"))
	defer summer.Close()
	// The values behind those counted must be left out, and alone.
	total, prefixes = make([]N, width), append(slices.Clone(values), 7)
	buffer, result := storageOf(d, "values", prefixes), storageOf(d, "total", slices.Repeat([]N{9}, width))
	noError(t, summer.Sum(e, result, 0, buffer, len(values)/width))
	noError(t, summer.PrefixSum(e, buffer, len(values)/width))
	noError(t, e.Submit())
	noError(t, result.Read(0, Bytes(total)))
	noError(t, buffer.Read(0, Bytes(prefixes)))
	if prefixes[len(values)] != 7 {
		t.Error("a value behind the last was changed")
	}
	return total, prefixes[:len(values)]
}

func TestSumsMatchALoop(t *testing.T) {
	d, random := openDevice(t), rand.New(rand.NewPCG(1, 2))
	for _, c := range [][2]int{{0, 2}, {1, 1}, {1024, 1}, {1025, 3}, {1<<20 + 5, 1}} {
		n, width := c[0], c[1]
		values, want, wantTotal := make([]int32, n*width), make([]int32, n*width), make([]int32, width)
		for i := range values {
			values[i], want[i] = random.Int32()-1<<30, wantTotal[i%width]
			wantTotal[i%width] += values[i]
		}
		if total, prefixes := sumOf(t, d, values, width); !slices.Equal(total, wantTotal) || !slices.Equal(prefixes, want) {
			t.Errorf("%d values of %d: got total %v, want %v, or other prefix sums", n, width, total, wantTotal)
		}
	}
}

func TestSumsPastOneBinding(t *testing.T) {
	d := openDevice(t)
	d.adapter.Limits.StorageBindingBytes = d.Limits().StorageAlignment * sumBlock
	n := d.Limits().StorageBindingBytes/2 + 3
	total, prefixes := sumOf(t, d, slices.Repeat([]uint32{1}, n), 1)
	if int(total[0]) != n || !slices.IsSorted(prefixes) || int(prefixes[n-1]) != n-1 {
		t.Errorf("got %d, and %d before the last, of %d ones", total[0], prefixes[n-1], n)
	}
}

func TestAFloatSumRepeats(t *testing.T) {
	d, values, exact := openDevice(t), make([]float32, 100_000), 0.0
	for i := range values {
		values[i] = 1 / float32(i%977+1)
		exact += float64(values[i])
	}
	first, _ := sumOf(t, d, values, 1)
	second, _ := sumOf(t, d, values, 1)
	if first[0] != second[0] || math.Abs(float64(first[0])-exact) > 1e-6*exact {
		t.Errorf("got %v and %v, want %v", first, second, exact)
	}
	summer, small := must(newSummer[float32](d, 1)), storageOf(d, "small", values[:3])
	wantError(t, summer.PrefixSum(must(d.NewEncoder("sum")), small, 4), CodeMisuse, "small")
}
