package ecs

import (
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
)

// Spawner makes entities at the next sync, from one component or a [Bundle].
type Spawner[B any] struct{ effect }

// Spawn orders an entity. The other commands of the system take the result as a [Target].
func (s Spawner[B]) Spawn(value B) Pending {
	o := s.runner.claimRoom()
	buffer := &o.buffers[s.port]
	if last := len(o.spawns) - 1; last >= 0 && o.spawns[last].port == s.port {
		o.spawns[last].count++
	} else {
		o.spawns = append(o.spawns, spawnRun{s.port, uint32(buffer.Len), 1})
	}
	*(*B)(buffer.Extend(1)) = value
	o.spawned++
	return Pending{o, o.round, o.spawned - 1}
}

func (Spawner[B]) bind(d *declaration, offset uintptr) {
	d.spawns = true
	b, err := spawnableOf[B](d.world)
	d.addBundle(offset, b, shapeOf[B](), err)
}

// Despawner ends entities at the next sync.
type Despawner struct{ effect }

// Despawn ends the target, an [Entity] or a [Pending] one, if it is still alive by then.
func (d Despawner) Despawn(target Target) { d.command(despawning, target) }

func (Despawner) bind(d *declaration, offset uintptr) {
	d.despawns = true
	d.addPort(offset, port{})
}

// Adder gives entities a component, or each of a [Bundle], at the next sync. A
// command is dropped if its target is not alive by then, or lacks the owner of
// the component.
type Adder[B any] struct{ effect }

// Add gives the target a value, overwriting any that it has.
func (a Adder[B]) Add(target Target, value B) { *(*B)(a.command(adding, target)) = value }

// Claim gives the target a value unless it has one by then. Of many claims to
// one entity, the first in the order of systems, ranges and calls wins, the
// same one in every run. The others can look up who did.
func (a Adder[B]) Claim(target Target, value B) { *(*B)(a.command(claiming, target)) = value }

func (Adder[B]) bind(d *declaration, offset uintptr) {
	b, err := bundleOf[B](d.world)
	d.addBundle(offset, b, shapeOf[B](), err)
}

// Remover takes a component, or each of a [Bundle], from entities at the next sync.
type Remover[T any] struct{ effect }

// Remove takes from the target those of the components that it has by then.
func (r Remover[T]) Remove(target Target) { r.command(removing, target) }

func (Remover[T]) bind(d *declaration, offset uintptr) {
	b, err := bundleOf[T](d.world)
	if err != nil {
		d.fail(err)
		return
	}
	for _, p := range b.parts {
		d.removes = append(d.removes, p.component)
	}
	d.addPort(offset, port{bundle: b, component: b.single})
}

// Relater is an [Adder] for a [Relation] whose target may be [Pending] too.
type Relater[R any] struct{ effect }

// Relate gives source the relation value, with its Target set to target.
func (r Relater[R]) Relate(source, target Target, value R) {
	stored := r.command(adding, source)
	*(*R)(stored) = value
	o, offset := r.runner.outbox, r.runner.system.ports[r.port].bundle.parts[0].relation.offset
	handle, pending := o.resolve(target)
	*(*Entity)(unsafe.Add(stored, offset)) = handle
	if pending {
		o.patches = append(o.patches, patch{r.port, uint32(o.buffers[r.port].Len - 1), uint32(handle), uint32(offset)})
	}
}

func (Relater[R]) bind(d *declaration, offset uintptr) {
	relationOf[R](d)
	Adder[R]{}.bind(d, offset)
}

func (d *declaration) addBundle(offset uintptr, b *bundle, shape *memory.Shape, err error) {
	if err != nil {
		d.fail(err)
		return
	}
	for _, p := range b.parts {
		include(&d.defers, p.name)
		// A relation to an entity that is gone is cleaned up at the end of the
		// sync, which a later claim must not overtake.
		if p.relation != nil {
			d.see(p.component)
			d.removes = append(d.removes, p.component)
			d.despawns = d.despawns || p.relation.cascade
		}
	}
	d.addPort(offset, port{shape: shape, bundle: b})
}

func shapeOf[T any]() *memory.Shape { return memory.ShapeOf(reflect.TypeFor[T]()) }
