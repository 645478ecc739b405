package diagnostics

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// maxSubscribers is the most open subscriptions on one bus.
const maxSubscribers = 1024

// CodeLimit refuses a subscription past the 1,024th.
const CodeLimit Code = "diagnostics.limit"

// Bus keeps the latest records in a ring and hands each to its subscribers.
// Any goroutine may use it.
type Bus struct {
	mu          sync.Mutex
	ring        []*Record // grows to capacity, then wraps
	capacity    int
	oldest      int
	counts      [LevelError + 1]uint64
	subscribers []*Subscription
}

// NewBus makes an empty bus.
func NewBus(config Config) (*Bus, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return &Bus{capacity: cmp.Or(config.Capacity, 1000)}, nil
}

// Publish adds a record, overwriting the oldest if the ring is full. It never
// waits for a subscriber. A nil record is ignored.
func (b *Bus) Publish(r *Record) {
	if r == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.ring) < b.capacity {
		b.ring = append(b.ring, r)
	} else {
		b.ring[b.oldest] = r
		b.oldest = (b.oldest + 1) % b.capacity
	}
	b.counts[min(r.Level, LevelError)]++
	for _, s := range b.subscribers {
		s.offer(r)
	}
}

// Records returns what the ring holds, oldest first.
func (b *Bus) Records() []*Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Concat(b.ring[b.oldest:], b.ring[:b.oldest])
}

// Count returns how many records of a level were ever published.
func (b *Bus) Count(level Level) uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.counts[min(level, LevelError)]
}

// Effects returns the records in the ring that have the record with that ID
// among their causes, oldest first. The cause itself may have left the ring.
func (b *Bus) Effects(id uint64) []*Record {
	return slices.DeleteFunc(b.Records(), func(r *Record) bool {
		for cause := r.Parent(); cause != nil; cause = cause.Parent() {
			if cause.ID == id {
				return false
			}
		}
		return true
	})
}

// Subscription receives the records published after it was made.
type Subscription struct {
	bus     *Bus
	lowest  Level
	records chan *Record
	dropped atomic.Uint64
}

// Subscribe starts a subscription to records of the lowest level and above.
// When buffer records are waiting, further ones are dropped and counted.
func (b *Bus) Subscribe(lowest Level, buffer int) (*Subscription, error) {
	if buffer < 1 || buffer > maxCapacity {
		return nil, BadSetting("buffer", fmt.Sprintf("must be between 1 and %d, not %d", maxCapacity, buffer))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.subscribers) == maxSubscribers {
		return nil, Error(CodeLimit, "the bus has $limit$ subscribers; close one first", With("limit", maxSubscribers))
	}
	s := &Subscription{bus: b, lowest: lowest, records: make(chan *Record, buffer)}
	b.subscribers = append(b.subscribers, s)
	return s, nil
}

func (s *Subscription) offer(r *Record) {
	if r.Level < s.lowest {
		return
	}
	select {
	case s.records <- r:
	default:
		s.dropped.Add(1)
	}
}

// Records returns the channel of records, which Close closes.
func (s *Subscription) Records() <-chan *Record { return s.records }

// Dropped counts the records that found the buffer full.
func (s *Subscription) Dropped() uint64 { return s.dropped.Load() }

// Close ends the subscription. Closing it again does nothing.
func (s *Subscription) Close() {
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	if i := slices.Index(s.bus.subscribers, s); i >= 0 {
		s.bus.subscribers = slices.Delete(s.bus.subscribers, i, i+1)
		close(s.records)
	}
}
