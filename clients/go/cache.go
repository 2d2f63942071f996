package kemd

import (
	"context"
	"sync"
	"time"
)

// cache holds values that take a call to get, and expire. Callers that miss together share one load.
type cache[K comparable, V any] struct {
	capacity int
	mu       sync.Mutex
	entries  map[K]*entry[V]
}

type entry[V any] struct {
	loading lock
	value   V
	expires time.Time
}

func newCache[K comparable, V any](capacity int) *cache[K, V] {
	return &cache[K, V]{capacity: capacity, entries: map[K]*entry[V]{}}
}

// get calls load, which gives the value and its lifetime, unless a fresh value is at hand.
func (c *cache[K, V]) get(ctx context.Context, key K, load func() (V, time.Duration, error)) (V, error) {
	var none V
	e := c.entry(key)
	if err := e.loading.acquire(ctx); err != nil {
		return none, err
	}
	defer e.loading.release()
	if now := time.Now(); !now.Before(e.expires) {
		e.value = none
		value, lifetime, err := load()
		if err != nil {
			return none, err
		}
		e.value, e.expires = value, now.Add(lifetime)
	}
	return e.value, nil
}

// clear also disowns loads that are under way, which may be outdated.
func (c *cache[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.entries)
}

func (c *cache[K, V]) entry(key K) *entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		// A map's order is random, and so is the entry that makes room.
		for old := range c.entries {
			if len(c.entries) < c.capacity {
				break
			}
			delete(c.entries, old)
		}
		c.entries[key] = &entry[V]{loading: make(lock, 1)}
	}
	return c.entries[key]
}

// lock is a mutex, of capacity one, whose waiters can give up.
type lock chan struct{}

func (l lock) acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }
