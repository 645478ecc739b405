package ecs

import (
	"context"
	"iter"
	"time"

	"github.com/atoll/atoll/internal/control"
)

type Arrival = control.Arrival

const Drained = control.Drained

type Edit[T any] = WriteSome[T]

func Load[T any](w *World, e Entity, work func(context.Context) (T, error)) error {
	return LoadAsync(w, e, work)
}
func Post[M any](w *World, to Entity, message M) error { return SendTo(w, to, message) }
func (w *World) Halt(cause error)                      { w.haltFor(cause) }
func (w *World) Census() iter.Seq2[Dynamic, int]       { return w.Components() }
func (w *World) Running() []string                     { return w.Monitor().Running() }
func (w *World) Waiting() int                          { return w.Monitor().Waiting() }
func (w *World) LastPlan() Plan                        { return w.Monitor().Plan() }
func (w *World) Trace(ticks int) *Trace                { return w.Monitor().Trace(ticks) }
func (w *World) LabelSystems() func()                  { return w.Monitor().LabelSystems() }
func (w *World) EntitiesByNode() []int                 { return (&Spread{w}).EntitiesByNode() }
func (w *World) Unspread(ctx context.Context) error    { return (&Spread{w}).Close(ctx) }
func (w *World) Spread(ctx context.Context, followers Followers, period time.Duration) error {
	_, err := w.Lead(ctx, followers, period)
	return err
}
