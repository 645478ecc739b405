package audio

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
)

// An outlet is where a world's system finds its player.
type outlet struct{ atomic.Pointer[Player] }

// outlets leads from a world to its outlet, and keeps neither alive. A resource
// cannot do this: it would be part of checksums, and a fork would share it.
var outlets sync.Map

func (o *outlet) register(w *ecs.World) {
	key := weak.Make(w)
	outlets.Store(key, weak.Make(o))
	runtime.AddCleanup(w, func(key weak.Pointer[ecs.World]) { outlets.Delete(key) }, key)
}

func outletOf(w *ecs.World) *outlet {
	if o, ok := outlets.Load(weak.Make(w)); ok {
		return o.(weak.Pointer[outlet]).Value()
	}
	return nil
}

// Attach has the player hear a world from its next tick on, in place of any
// other player. The world has had [Add], and may be running. A player is attached
// once.
func (p *Player) Attach(w *ecs.World) error {
	o := outletOf(w)
	if o == nil {
		return diagnostics.Error(ecs.CodeMisuse, "the world has no audio; call audio.Add first")
	}
	if p.attached.Swap(true) {
		return diagnostics.Error(ecs.CodeMisuse, "the player has been attached before; start one for each world")
	}
	o.Store(p)
	return nil
}
