package pipeline

import "time"

// Sides holds the messages of one key and window from both streams of a [Join].
type Sides[L, R any] struct {
	Left  []L
	Right []R
}

// Join gathers the messages of two streams that share a key and a window. Either
// side of a pane may be empty, so its reader chooses an inner or an outer join.
//
// Each stream has its own event time, which says which of its messages are
// late. A window is sent once it has closed for both.
//
// Past half of [StageConfig.MaxHeld], the stream that is ahead is held back
// until the other catches up, or has been quiet for [WindowConfig.Patience]. A
// message that is held back is stamped more than once.
func Join[L, R any, K comparable](left Stream[L], right Stream[R], name string, windows WindowConfig,
	stampLeft func(L) (K, time.Time), stampRight func(R) (K, time.Time),
) Stream[Pane[K, Sides[L, R]]] {
	valves := new([2]valve)
	lefts := convert(left, &valves[0], func(value L) either[L, R] { return either[L, R]{left: value} })
	rights := convert(right, &valves[1], func(value R) either[L, R] { return either[L, R]{right: value, side: 1} })
	return newWindowStage(Merge[either[L, R]](lefts, rights), name, windowing[either[L, R], K, Sides[L, R]]{
		WindowConfig: windows,
		feeds:        []int{len(lefts.feeds), len(rights.feeds)},
		valves:       valves,
		side:         func(e either[L, R]) int { return e.side },
		stamp: func(e either[L, R]) (K, time.Time) {
			if e.side == 0 {
				return stampLeft(e.left)
			}
			return stampRight(e.right)
		},
		fold: func(sides Sides[L, R], e either[L, R]) Sides[L, R] {
			if e.side == 0 {
				sides.Left = append(sides.Left, e.left)
			} else {
				sides.Right = append(sides.Right, e.right)
			}
			return sides
		},
	})
}

// either is a message of a join.
type either[L, R any] struct {
	left  L
	right R
	side  int
}

func (e either[L, R]) unwrap() any {
	if e.side == 0 {
		return e.left
	}
	return e.right
}

// convert changes a stream's type on its senders' goroutines, with no stage.
// They wait there while the valve is shut.
func convert[From, To any](stream Stream[From], v *valve, change func(From) To) (converted wires[To]) {
	for _, f := range stream.wires().feeds {
		converted.feeds = append(converted.feeds, feed[To]{f.from, func(r receiver[To]) {
			var buffer []message[To]
			f.attach(receiver[From]{close: r.close, push: func(messages []message[From]) {
				v.pass(f.from.pipeline.life)
				for _, m := range messages {
					buffer = append(buffer, message[To]{change(m.value), m.ticket})
				}
				r.push(buffer)
				clear(buffer)
				buffer = buffer[:0]
			}})
		}})
	}
	return converted
}
