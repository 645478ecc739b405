package pipeline

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/atoll/atoll/actors"
)

// A stage with several workers has one more actor, which deals to them. The
// workers share the stage's outlet behind a mutex.

// lastCloses returns a function that closes the outlet once each worker has called it.
func lastCloses[T any](out *outlet[T]) func() {
	var closed atomic.Int32
	return func() {
		if int(closed.Add(1)) == out.stage.config.Workers {
			out.close()
		}
	}
}

func workerName(s *stage, i int) string { return fmt.Sprintf("%s#%d", s.name, i+1) }

// router deals each message to the worker of its key.
type router[T any] struct {
	stage   *stage
	hash    func(T) uint64
	workers []receiver[T]
	hands   [][]message[T]
}

func spreadByKey[In, Out any](in wires[In], out *outlet[Out], operate func(*worker[In, Out]) operator) error {
	s, closeOut := out.stage, lastCloses(out)
	var mu sync.Mutex
	push := func(messages []message[Out]) {
		mu.Lock()
		defer mu.Unlock()
		out.push(messages)
	}
	r := &router[In]{stage: s, hash: in.hash, hands: make([][]message[In], s.config.Workers)}
	fromRouter := []feed[In]{{s, func(worker receiver[In]) { r.workers = append(r.workers, worker) }}}
	for i := range s.config.Workers {
		if err := newWorker(s, operate, push, closeOut).spawn(workerName(s, i), fromRouter); err != nil {
			return err
		}
	}
	return listen(&host[message[In]]{stage: s, handle: r.deal, finish: r.finish}, s.name, in.feeds)
}

func (r *router[T]) deal(messages []message[T]) {
	for len(messages) > 0 {
		sorted, err := r.sort(messages)
		if err != nil {
			r.stage.in.Add(1)
			bury(r.stage, messages[sorted], r.stage.problem(CodeFailed, "found no key").CausedBy(err))
			sorted++
		}
		messages = messages[sorted:]
	}
	for i, hand := range r.hands {
		if len(hand) > 0 {
			r.workers[i].push(hand)
			clear(hand)
			r.hands[i] = hand[:0]
		}
	}
}

func (r *router[T]) sort(messages []message[T]) (sorted int, err error) {
	defer catch(&err)
	for ; sorted < len(messages); sorted++ {
		hand := &r.hands[r.hash(messages[sorted].value)%uint64(len(r.hands))]
		*hand = append(*hand, messages[sorted])
	}
	return sorted, nil
}

func (r *router[T]) finish() {
	for _, worker := range r.workers {
		worker.close()
	}
}

// job is consecutive messages for one worker, and what became of them.
type job[In, Out any] struct {
	in   []message[In]
	out  []message[Out]
	done bool
}

// sequencer deals jobs to the workers in turn, and sends their outputs on in
// the order dealt. Its jobs are a ring, which bounds how far workers get ahead
// of a slow message.
type sequencer[In, Out any] struct {
	outlet  *outlet[Out]
	workers []*actors.Link[*job[In, Out]]
	jobs    []job[In, Out]
	taken   chan struct{} // an element for each job in use
	dealt   uint64

	mu   sync.Mutex
	sent uint64
}

func spreadInOrder[In, Out any](in wires[In], out *outlet[Out], operate func(*worker[In, Out]) operator) error {
	s, closeOut := out.stage, lastCloses(out)
	each := 4
	if s.waits { // Its jobs are single messages.
		each = max(each, min(cmp.Or(s.config.Capacity, 1024), 1<<16)/s.config.Workers)
	}
	jobs := each * s.config.Workers
	q := &sequencer[In, Out]{outlet: out, jobs: make([]job[In, Out], jobs), taken: make(chan struct{}, jobs)}
	for i := range s.config.Workers {
		var current *job[In, Out]
		w := newWorker(s, operate, func(outputs []message[Out]) { current.out = append(current.out, outputs...) }, closeOut)
		h := &host[*job[In, Out]]{stage: s, finish: w.finish, handle: func(jobs []*job[In, Out]) {
			for _, current = range jobs {
				w.handle(current.in)
				q.complete(current)
			}
		}}
		if err := h.spawn(workerName(s, i)); err != nil {
			return err
		}
		link, err := h.connect(s.name, each)
		if err != nil {
			return err
		}
		q.workers = append(q.workers, link)
	}
	return listen(&host[message[In]]{stage: s, handle: q.deal, finish: q.finish}, s.name, in.feeds)
}

func (q *sequencer[In, Out]) deal(messages []message[In]) {
	s, size := q.outlet.stage, 1
	if !s.waits {
		size = (len(messages) + len(q.workers) - 1) / len(q.workers)
	}
	for len(messages) > 0 {
		select {
		case q.taken <- struct{}{}:
		case <-s.pipeline.life.Done():
			abandon(s, messages, nil)
			return
		}
		j, worker := &q.jobs[q.dealt%uint64(len(q.jobs))], q.workers[q.dealt%uint64(len(q.workers))]
		q.dealt++
		n := min(size, len(messages))
		j.in, messages = append(j.in, messages[:n]...), messages[n:]
		s.dealt.Add(int64(n))
		if err := worker.Send(s.pipeline.life, j); err != nil {
			abandon(s, j.in, err)
			q.complete(j)
		}
	}
}

func (q *sequencer[In, Out]) complete(finished *job[In, Out]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	finished.done = true
	for {
		j := &q.jobs[q.sent%uint64(len(q.jobs))]
		if !j.done {
			return
		}
		if len(j.out) > 0 {
			q.outlet.push(j.out)
		}
		q.outlet.stage.dealt.Add(-int64(len(j.in)))
		clear(j.in)
		clear(j.out)
		*j = job[In, Out]{in: j.in[:0], out: j.out[:0]}
		q.sent++
		<-q.taken
	}
}

func (q *sequencer[In, Out]) finish() {
	for _, worker := range q.workers {
		worker.Close()
	}
}
