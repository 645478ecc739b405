package cluster

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// maxSlots is the most jobs that a node takes at once from one batch.
	maxSlots = 512
	// maxJobTries keeps a job that ends its process from ending them all.
	maxJobTries = 3
)

// A Worker does one job of a [Batch]. ctx ends when the result is no longer wanted.
type Worker func(ctx context.Context, common, job []byte) (result []byte, err error)

// A Batch is jobs that do not depend on each other, and may be done twice.
type Batch struct {
	// Name chooses the other nodes: all members that have called [Work] with it.
	Name string
	// Common is sent to each of those once.
	Common []byte
	Jobs   [][]byte
	// Worker does up to Slots jobs at once on this node. Slots may be 0.
	Worker Worker
	Slots  int
	// Done is called once for each job that has ended, from any goroutine.
	Done func(Outcome)
}

// An Outcome is how a job of a [Batch] has ended.
type Outcome struct {
	Job     int    // its index in Jobs
	Address string // of the node that had it last
	Result  []byte
	Err     error
}

type (
	batchJob struct {
		Index int
		Data  []byte
	}
	batchResult struct {
		Index  int
		Data   []byte
		Failed bool // Data is the error's text
	}
)

func batchTopic(name string) string { return "atoll.batch/" + name }

// Work has the node do up to so many jobs at once of each batch with a name,
// until it closes.
func Work(node *Node, name string, slots int, worker Worker) error {
	if slots < 1 || slots > maxSlots {
		return failure(CodeLimit, "a node does from 1 to %d jobs at once, not %d", maxSlots, slots)
	}
	_, err := node.listen(batchTopic(name), func(c *channel) {
		var jobs sync.WaitGroup
		defer jobs.Wait()
		ctx, cancel := untilDone(c)
		defer cancel()
		common, err := c.receive(ctx)
		for err == nil {
			var job batchJob
			if job, err = receiveValue[batchJob](ctx, c); err != nil {
				return
			}
			jobs.Go(func() {
				data, err := worker.do(ctx, common, job.Data)
				result := batchResult{Index: job.Index, Data: data}
				if err != nil {
					result.Data, result.Failed = []byte(err.Error()), true
				}
				if ctx.Err() == nil && sendValue(ctx, c, result) != nil {
					c.close()
				}
			})
		}
	})
	if err != nil {
		return err
	}
	return node.setMeta(batchTopic(name), strconv.Itoa(slots))
}

func (w Worker) do(ctx context.Context, common, job []byte) (result []byte, err error) {
	err = guard(func() (err error) {
		result, err = w(ctx, common, job)
		return err
	})
	return result, err
}

// Distribute does a batch on this node and the members that [Work], also those
// that join meanwhile. Each takes a job when it has room, and those of a node
// that is lost go to others. It returns when all have ended, or ctx has. Without
// slots of its own, it fails when the node closes.
func Distribute(ctx context.Context, node *Node, batch Batch) error {
	d := &dealer{node: node, batch: batch, queue: make(chan int, len(batch.Jobs)), left: len(batch.Jobs), tries: map[int]int{}}
	for job := range batch.Jobs {
		d.queue <- job
	}
	var hands sync.WaitGroup
	defer hands.Wait()
	dealing, finish := context.WithCancel(ctx)
	defer finish()
	d.finish = finish
	for range batch.Slots {
		hands.Go(func() { d.workHere(dealing) })
	}
	var stranded <-chan struct{}
	if batch.Slots < 1 {
		stranded = node.Done()
	}
	var served sync.Map
	for len(batch.Jobs) > 0 && dealing.Err() == nil {
		members, changed := node.view()
		for _, m := range members {
			slots, _ := strconv.Atoi(m.Meta[batchTopic(batch.Name)])
			if m.ID == node.id || slots < 1 {
				continue
			}
			if _, busy := served.LoadOrStore(m.ID, true); !busy {
				hands.Go(func() {
					defer served.Delete(m.ID)
					d.workThere(dealing, m, min(slots, maxSlots))
				})
			}
		}
		select {
		case <-changed:
		case <-time.After(node.config.Timeout):
		case <-dealing.Done():
		case <-stranded:
			return node.Err()
		}
	}
	return ctx.Err()
}

type dealer struct {
	node   *Node
	batch  Batch
	queue  chan int // has room for all jobs
	finish func()

	mu    sync.Mutex
	left  int
	tries map[int]int
}

func (d *dealer) end(job int, address string, result []byte, err error) {
	d.batch.Done(Outcome{Job: job, Address: address, Result: result, Err: err})
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.left--; d.left == 0 {
		d.finish()
	}
}

func (d *dealer) workHere(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case job := <-d.queue:
			result, err := d.batch.Worker.do(ctx, d.batch.Common, d.batch.Jobs[job])
			d.end(job, d.node.Address(), result, err)
		case <-ctx.Done():
		}
	}
}

// workThere returns once the node's jobs are all ended or back in the queue. It
// waits out a timeout after a loss, in which a dead node still seems a member.
func (d *dealer) workThere(ctx context.Context, m Member, slots int) {
	held, err := d.feed(ctx, m, slots)
	if ctx.Err() != nil {
		return
	}
	d.node.report(warning(CodeMember, "the batch goes on without node %s", m.Address).CausedBy(err))
	for _, job := range held {
		d.mu.Lock()
		d.tries[job]++
		tries := d.tries[job]
		d.mu.Unlock()
		if tries < maxJobTries {
			d.queue <- job
		} else {
			d.end(job, m.Address, nil, failure(CodeUnreachable, "%d nodes were lost while they had this job", tries).CausedBy(err))
		}
	}
	select {
	case <-time.After(2 * d.node.config.Timeout):
	case <-ctx.Done():
	}
}

// feed keeps a node's slots full until that fails, and returns the jobs that it had.
func (d *dealer) feed(ctx context.Context, m Member, slots int) (held []int, err error) {
	c, err := d.node.dial(m, batchTopic(d.batch.Name))
	if err != nil {
		return nil, err
	}
	var reader sync.WaitGroup
	defer reader.Wait()
	defer c.close()
	results, ended := make(chan batchResult, slots), make(chan error, 1)
	reader.Go(func() {
		for {
			result, err := receiveValue[batchResult](ctx, c)
			if err != nil {
				ended <- err
				return
			}
			results <- result
		}
	})
	for err = c.send(ctx, d.batch.Common); err == nil; {
		queue := d.queue
		if len(held) == slots {
			queue = nil
		}
		select {
		case job := <-queue:
			held = append(held, job)
			err = sendValue(ctx, c, batchJob{job, d.batch.Jobs[job]})
		case result := <-results:
			held = slices.DeleteFunc(held, func(job int) bool { return job == result.Index })
			if result.Failed {
				d.end(result.Index, m.Address, nil, errors.New(string(result.Data)))
			} else {
				d.end(result.Index, m.Address, result.Data, nil)
			}
		case err = <-ended:
		}
	}
	return held, err
}
