package ai

// distanceBits holds the cost of any distance on a terrain whose tiles all cost 1.
const distanceBits = 21

// A lead is a tile that waits to be expanded. Its rank is the guessed cost of a
// path through it and, below that, its distance from the goal. So of the many
// equal paths across open ground, a search follows one to its end.
type lead struct {
	rank uint64
	tile Tile
}

// A frontier is a binary heap of leads. container/heap would allocate for each.
type frontier []lead

func (f *frontier) push(l lead) {
	*f = append(*f, l)
	f.raise(len(*f)-1, l)
}

// pop sinks the gap to the bottom, and raises the last lead from there, where
// it mostly belongs. That halves the comparisons.
func (f *frontier) pop() lead {
	heap := *f
	best, last, gap := heap[0], len(heap)-1, 0
	for child := 1; child < last; child = 2*gap + 1 {
		child += int((heap[child+1].rank - heap[child].rank) >> 63) // No branch, as none could be predicted.
		heap[gap], gap = heap[child], child
	}
	heap.raise(gap, heap[last])
	*f = heap[:last]
	return best
}

func (f frontier) raise(gap int, l lead) {
	for gap > 0 && l.rank < f[(gap-1)/2].rank {
		f[gap], gap = f[(gap-1)/2], (gap-1)/2
	}
	f[gap] = l
}
