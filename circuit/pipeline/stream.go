package pipeline

import "hash/maphash"

// Stream is what a stage reads: a source, another stage, or the result of
// [Merge] or [ByKey].
//
// To fan out, give one stream to several stages. Each gets every message, and
// the slowest sets the pace. They share what a message points to.
type Stream[T any] interface {
	wires() wires[T]
}

// wires is a stream as its reader sees it.
type wires[T any] struct {
	feeds []feed[T]
	hash  func(T) uint64 // of the key; nil if the order is kept overall
}

func (w wires[T]) wires() wires[T] { return w }

// feed is one sender of a stream.
type feed[T any] struct {
	from   *stage
	attach func(receiver[T])
}

// Merge joins streams into one. Each keeps its order, and there is none
// between them.
func Merge[T any](first Stream[T], others ...Stream[T]) Stream[T] {
	var merged wires[T]
	for _, stream := range append([]Stream[T]{first}, others...) {
		merged.feeds = append(merged.feeds, stream.wires().feeds...)
	}
	return merged
}

// ByKey makes the stage that reads the result keep order per key, not overall.
// All messages of a key go to one worker, so each is handled after the one
// before it has finished, and a key that is slow holds up that worker alone
// until its link is full.
func ByKey[T any, K comparable](stream Stream[T], key func(T) K) Stream[T] {
	seed := maphash.MakeSeed()
	return wires[T]{stream.wires().feeds, func(value T) uint64 { return maphash.Comparable(seed, key(value)) }}
}

// message is a value on its way.
type message[T any] struct {
	value  T
	ticket *ticket // nil unless a source wants to hear of it
}

// outlet sends a stage's outputs to all that read them. It has one user at a time.
type outlet[T any] struct {
	stage     *stage
	receivers []receiver[T]
}

func (o *outlet[T]) wires() wires[T] {
	return wires[T]{feeds: []feed[T]{{o.stage, func(r receiver[T]) { o.receivers = append(o.receivers, r) }}}}
}

// leastCapacity is that of the smallest link to a reader, or zero if there is none.
func (o *outlet[T]) leastCapacity() (least int) {
	for _, r := range o.receivers {
		if r.link != nil && (least == 0 || r.link.Stats().Capacity < least) {
			least = r.link.Stats().Capacity
		}
	}
	return least
}

func (o *outlet[T]) push(messages []message[T]) {
	o.stage.out.Add(uint64(len(messages)))
	if copies := len(o.receivers); copies > 1 {
		for i := range messages {
			messages[i].ticket.retain(copies - 1)
		}
	}
	for _, r := range o.receivers {
		r.push(messages)
	}
}

func (o *outlet[T]) close() {
	if !o.stage.source { // A source has ended when its function has.
		o.stage.ended.Store(true)
	}
	for _, r := range o.receivers {
		r.close()
	}
}
