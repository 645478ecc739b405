package ecs_test

// The subscriptions of the random programs.

import (
	"fmt"
	"slices"

	"github.com/atoll/atoll/ecs"
)

// feed is a subscription of any type, whose updates are text.
type feed struct {
	poll  func() string
	close func()
}

func feedOf[T, V any](s *ecs.Subscription[T], show func(T) V) feed {
	return feed{close: s.Close, poll: func() string {
		select {
		case update, open := <-s.Updates():
			switch {
			case !open:
				return "closed"
			case !update.Present:
				return fmt.Sprint("tick ", update.Tick, ": absent")
			}
			return fmt.Sprint("tick ", update.Tick, ": ", show(update.Value))
		default:
			return ""
		}
	}}
}

func itself[T any](value T) T { return value }

// subscriber is a feed, and the same value in the model.
type subscriber struct {
	feed
	read         func() any
	last, unread string
}

func (tr *trial) subscribe() {
	w, m, s := tr.world, &tr.model, &subscriber{}
	conditions, options := tr.conditions(kinds, added)
	id, k := pick(tr.random, tr.known), kind(tr.random.IntN(int(kinds)))
	switch roll := tr.random.IntN(5); {
	case roll < 2 && k != dynamic:
		s.feed, s.read = tr.operations[k].watch(tr.handles[id]), func() any {
			if !m.has(id, k) {
				return "absent"
			}
			return m.entities[id][k].value
		}
	case roll == 2:
		s.feed, s.read = feedOf(ecs.WatchCount(w, filtersOf(options)...), itself), func() any { return len(m.selected(conditions, 0)) }
	case roll == 3:
		s.feed, s.read = feedOf(ecs.WatchSelection(w, filtersOf(options)...), itself), func() any { return tr.inIndexOrder(m.selected(conditions, 0)) }
	default:
		s.feed, s.read = feedOf(ecs.WatchResource[digest](w), itself), func() any { return m.digest }
	}
	tr.subscribers = append(tr.subscribers, s)
}

// compareUpdates follows a tick. It leaves some updates unread, for the next to
// replace, and now and then closes a subscription.
func (tr *trial) compareUpdates() {
	tr.subscribers = slices.DeleteFunc(tr.subscribers, func(s *subscriber) bool {
		if now := fmt.Sprint(s.read()); now != s.last {
			s.last, s.unread = now, fmt.Sprint("tick ", tr.ticks, ": ", now)
		}
		if tr.random.IntN(3) == 0 && tr.ticks < trialTicks {
			return false
		}
		equal(tr.t, "update", s.poll(), s.unread)
		if s.unread = ""; tr.random.IntN(12) > 0 {
			return false
		}
		s.close()
		equal(tr.t, "update after Close", s.poll(), "closed")
		return true
	})
}
