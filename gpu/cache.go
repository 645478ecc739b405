package gpu

import (
	"container/list"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// cacheStats counts the entries and look-ups of a cache.
type cacheStats struct {
	Entries, Hits, Misses int
}

// A cacheKey is a descriptor as bytes. Two are equal only if their descriptors are.
type cacheKey []byte

// newKey empties the device's scratch key, and returns it.
func (d *Device) newKey() *cacheKey {
	d.key = d.key[:0]
	return &d.key
}

func (k *cacheKey) add(numbers ...uint64) {
	for _, n := range numbers {
		*k = binary.AppendUvarint(*k, n)
	}
}

func (k *cacheKey) addString(s string) {
	k.add(uint64(len(s)))
	*k = append(*k, s...)
}

// A cache finds values by the hash of a key, and then compares the keys in
// full. Its zero value is empty.
type cache[V any] struct {
	buckets map[uint64][]*cacheEntry[V]
	recent  list.List // Of *cacheEntry[V], the last used in front.
	// ignoredBits are left out of each hash. Tests set them to cause collisions.
	ignoredBits uint64
	stats       cacheStats
}

type cacheEntry[V any] struct {
	key   string
	value V
	place *list.Element
}

func (c *cache[V]) hash(key cacheKey) uint64 { return xxh3.Hash(key) &^ c.ignoredBits }

func (c *cache[V]) get(key cacheKey) (value V, found bool) {
	for _, entry := range c.buckets[c.hash(key)] {
		if entry.key == string(key) {
			c.recent.MoveToFront(entry.place)
			c.stats.Hits++
			return entry.value, true
		}
	}
	c.stats.Misses++
	return value, false
}

// put adds a value under a new key, and returns the function that removes it.
func (c *cache[V]) put(key cacheKey, value V) (remove func()) {
	if c.buckets == nil {
		c.buckets = map[uint64][]*cacheEntry[V]{}
	}
	hash, entry := c.hash(key), &cacheEntry[V]{key: string(key), value: value}
	entry.place = c.recent.PushFront(entry)
	c.buckets[hash] = append(c.buckets[hash], entry)
	c.stats.Entries++
	return func() {
		c.buckets[hash] = slices.DeleteFunc(c.buckets[hash], func(e *cacheEntry[V]) bool { return e == entry })
		if len(c.buckets[hash]) == 0 {
			delete(c.buckets, hash)
		}
		c.recent.Remove(entry.place)
		c.stats.Entries--
	}
}

// oldest returns the value unused for longest. The cache must not be empty.
func (c *cache[V]) oldest() V { return c.recent.Back().Value.(*cacheEntry[V]).value }
