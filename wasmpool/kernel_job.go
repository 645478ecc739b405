package wasmpool

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// coldFrom is the bytes of rows from which a call does not stay in the cache.
const coldFrom = 8 << 20

const noSpan = -1

// A job is one call of a kernel, as its workers share it. Its memory is reused.
type job struct {
	kernel  *kernel
	version *version
	call    *layout.Call
	ctx     context.Context
	freshAt int // the span that gets a new instance, or noSpan

	// The plan of a guest's block: the frame, and then each port's column. It is
	// the same on every worker.
	offsets []int // by port
	size    int
	cold    bool
	// rows leads, for each Holders port, from an entity's index to its row. An
	// entry counts only if that row holds the entity, so none is ever cleared.
	rows [][]int32
	undo undoLog

	helpers     []*worker
	helping     sync.WaitGroup
	next        atomic.Int64 // the first span that nobody has taken
	effectBytes atomic.Int64

	failing  sync.Mutex
	failure  error
	failedAt int
}

func newJob(k *kernel) *job {
	return &job{kernel: k, offsets: make([]int, len(k.ports)), rows: make([][]int32, len(k.ports))}
}

// run commits the outputs of all spans, or of none.
func (j *job) run(ctx context.Context) error {
	j.ctx, j.failure, j.failedAt = ctx, nil, 0
	j.next.Store(0)
	j.effectBytes.Store(0)
	j.plan()
	if limit := j.version.module.loader.config.MemoryBytes; j.size > limit {
		return diagnostics.Error(CodeNoRoom, "its columns take $size$ bytes, and memory_bytes is $limit$",
			diagnostics.With("size", j.size), diagnostics.With("limit", limit))
	}
	// A span's columns are written only once it has succeeded, so one that is
	// alone has nothing to undo.
	j.undo.begin(j.kernel.ports, j.call.Spans, len(j.call.Spans) > 1 && !j.kernel.pool.config.NoUndo)
	err := j.kernel.pool.run(ctx, j)
	if err != nil {
		j.undo.restore(j.kernel.ports, j.call.Spans)
		for i := range j.call.Spans {
			j.call.Spans[i].Effects.Reset()
		}
	}
	j.ctx = nil
	return err
}

func (j *job) plan() {
	longest, rows, rowBytes, shared := 0, 0, 0, j.call.Spans[0].Columns
	for i := range j.call.Spans {
		longest, rows = max(longest, j.call.Spans[i].Len), rows+j.call.Spans[i].Len
	}
	j.size = framePorts + portBytes*len(j.offsets)
	for i := range j.kernel.ports {
		p, values := &j.kernel.ports[i], shared[i].Len()
		if p.perRow() {
			values, rowBytes = longest, rowBytes+p.size
		}
		j.offsets[i] = alignColumn(j.size)
		j.size = j.offsets[i] + values*p.size
		if p.Access == layout.Holders {
			j.rows[i] = indexRows(j.rows[i], layout.Values[uint64](shared[i]))
		}
	}
	j.cold = rows*rowBytes >= coldFrom
}

func alignColumn(offset int) int { return (offset + columnAlignment - 1) &^ (columnAlignment - 1) }

func indexRows(rows []int32, holders []uint64) []int32 {
	for row, entity := range holders {
		index := int(uint32(entity))
		if index >= len(rows) {
			rows = slices.Grow(rows, index+1-len(rows))[:index+1]
		}
		rows[index] = int32(row)
	}
	return rows
}

// take returns the number of the next span, or false if none is left.
func (j *job) take() (int, bool) {
	n := int(j.next.Add(1)) - 1
	return n, n < len(j.call.Spans)
}

// fail stops the handing out of spans. Those before the failed one are all
// taken and run to their end, so the lowest failure is the same on any number
// of workers.
func (j *job) fail(span int, err error) {
	j.next.Store(int64(len(j.call.Spans)))
	j.failing.Lock()
	defer j.failing.Unlock()
	if j.failure == nil || span < j.failedAt {
		j.failure, j.failedAt = err, span
	}
}
