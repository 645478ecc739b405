package gpu

import (
	"cmp"
	"math/bits"
)

// The smallest buffer of a pool has 256 bytes.
const minPoolClass = 8

// PoolConfig describes a [Pool].
type PoolConfig struct {
	// Label names the pool and its buffers in errors.
	Label string
	Usage BufferUsage
	// IdleBytes is the most memory that the pool keeps in buffers that nobody
	// has. Default 256 MiB.
	IdleBytes int
}

// Pool lends transient buffers, whose sizes are powers of two.
type Pool struct {
	object    object
	config    PoolConfig
	idle      [bits.UintSize][]*Buffer // By the logarithm of their size.
	idleBytes int
}

var poolKind = &objectKind{name: "pool"}

// NewPool makes an empty pool.
func (d *Device) NewPool(config PoolConfig) (*Pool, error) {
	if config.IdleBytes < 0 {
		return nil, failure(CodeMisuse, "pool %q: IdleBytes of %d is negative", config.Label, config.IdleBytes)
	}
	config.IdleBytes = cmp.Or(config.IdleBytes, 256<<20)
	p := &Pool{config: config}
	if err := d.create(&p.object, poolKind, config.Label, 0, nil); err != nil {
		return nil, err
	}
	return p, nil
}

// Get lends a buffer of at least size bytes. It holds what its last user left.
func (p *Pool) Get(size int) (*Buffer, error) {
	if err := p.object.usable(p.object.device); err != nil {
		return nil, err
	}
	if limit := p.object.device.adapter.Limits.BufferBytes; size < 0 || size > limit {
		return nil, failure(CodeLimit, "%s: a size must be between 0 and %d bytes, not %d", &p.object, limit, size)
	}
	class := poolClass(size)
	for idle := &p.idle[class]; len(*idle) > 0; {
		b := (*idle)[len(*idle)-1]
		*idle = (*idle)[:len(*idle)-1]
		p.idleBytes -= b.object.bytes
		if b.object.closedFor == "" {
			b.lender = p
			return b, nil
		}
	}
	// The device's limit need not be a power of two.
	size = min(1<<class, p.object.device.adapter.Limits.BufferBytes&^3)
	b, err := p.object.device.NewBuffer(BufferConfig{Label: p.object.label, Size: size, Usage: p.config.Usage})
	if err != nil {
		return nil, err
	}
	b.object.dependOn(&p.object)
	b.lender = p
	return b, nil
}

func poolClass(size int) int { return max(minPoolClass, bits.Len(uint(max(size, 1)-1))) }

// Put takes back a buffer from Get. Call it once the commands that use the
// buffer are submitted: they need not be done, as the queue keeps its order.
func (p *Pool) Put(b *Buffer) error {
	if err := b.base().usable(p.object.device); err != nil {
		return err
	}
	if b.lender != p {
		return failure(CodeMisuse, "%s has not lent %s, or has it back already", &p.object, &b.object)
	}
	b.lender = nil
	if b.object.bytes > p.config.IdleBytes-p.idleBytes {
		b.Close()
		return nil
	}
	class := poolClass(b.object.bytes)
	p.idle[class] = append(p.idle[class], b)
	p.idleBytes += b.object.bytes
	return nil
}

// Trim frees the buffers that nobody has.
func (p *Pool) Trim() {
	for class, idle := range p.idle {
		for _, b := range idle {
			b.Close()
		}
		p.idle[class] = nil
	}
	p.idleBytes = 0
}

// Close closes the pool's buffers, lent ones too.
func (p *Pool) Close() { p.object.Close() }
