package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"sync"
	"time"
)

// pulses are the times that hosts write to their store, so that one which is cut
// off from its peers can be told from a dead one. Without them both sides of a
// split would take each world in turn. A wrong verdict costs time, never data.
type pulses struct {
	store   Store
	folder  string
	timeout time.Duration

	mu   sync.Mutex
	seen map[uint64]sighting
}

// A sighting lets a pulse grow old though its writer's clock is ahead.
type sighting struct {
	pulse int64
	first time.Time
}

func (p *pulses) key(node uint64) string { return fmt.Sprintf("%s/%016x", p.folder, node) }

func (p *pulses) write(ctx context.Context, node uint64) error {
	now := strconv.AppendInt(nil, time.Now().UnixNano(), 10)
	return storeFailure(p.key(node), p.store.Put(ctx, p.key(node), content(now)))
}

func (p *pulses) alive(ctx context.Context, node uint64) (bool, error) {
	data, err := readAll(ctx, p.store, p.key(node))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, storeFailure(p.key(node), err)
	}
	pulse, _ := strconv.ParseInt(string(data), 10, 64) // Anything else is very old.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen[node].pulse != pulse {
		p.seen[node] = sighting{pulse, time.Now()}
	}
	return max(time.Since(time.Unix(0, pulse)), time.Since(p.seen[node].first)) < p.timeout, nil
}

func (p *pulses) erase(ctx context.Context, node uint64) error {
	p.mu.Lock()
	delete(p.seen, node)
	p.mu.Unlock()
	return storeFailure(p.key(node), p.store.Delete(ctx, p.key(node)))
}
