package actors

import "context"

// MaxCapacity is going away.
const MaxCapacity = maxCapacity

// Resident is KeepGoroutine.
func Resident() Option { return KeepGoroutine() }

// Stop is Close.
func (r *Ref[A]) Stop(ctx context.Context) error { return r.Close(ctx) }

// Stop is Close.
func (c *Context) Stop() { c.Close() }
