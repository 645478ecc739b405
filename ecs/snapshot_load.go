package ecs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// Load is [World.Restore] from a snapshot. Add the systems first: the world must
// know every type that the snapshot holds, through a system, an earlier use or
// [Declare], [DeclareResource] or [DeclareEvent].
//
// A snapshot that does not fit is an error with [CodeSnapshot], which says what
// to declare in the migration. After any error the world is as it was.
func (w *World) Load(ctx context.Context, s *Snapshot, m Migration) error {
	if err := w.restorable(ctx); err != nil {
		return err
	}
	l := &loader{world: w, saved: s, migration: &m}
	if err := l.load(ctx); err != nil {
		return err
	}
	if m.Repair == nil {
		return w.restore(ctx, &l.state, true)
	}
	var before State
	failure := w.failure
	if failure == nil {
		if err := w.Capture(ctx, &before); err != nil {
			return err
		}
	}
	if err := w.restore(ctx, &l.state, true); err != nil {
		return err
	}
	refusal := w.repair(m)
	if refusal == nil {
		return nil
	}
	if failure != nil {
		w.haltFor(refusal)
		return refusal
	}
	return errors.Join(refusal, w.Restore(context.WithoutCancel(ctx), &before))
}

// loader makes a State for one world from a snapshot. The State has the same
// kinds and families in the same order, under the names that the world has.
type loader struct {
	world     *World
	saved     *Snapshot
	migration *Migration
	state     State
	targets   []target // by kind
	// reshapes is set if entities belong in other tables than they were saved in.
	reshapes bool
	dropped  map[string]bool // the components that are left behind
}

// target is where the values of a saved kind go. It is empty if they are dropped.
type target struct {
	passage
	shape   *memory.Shape
	initial unsafe.Pointer
	limit   int
}

func (l *loader) load(ctx context.Context) error {
	w, s := l.world, l.saved
	// Prefabs give entities a ChildOf, so a program may never name it.
	childOf := layout.Of[ChildOf]()
	if w.named[childOf.String()] == nil && slices.ContainsFunc(s.head.Kinds, func(k savedKind) bool { return l.migration.rename(k.Name) == childOf.String() }) {
		if _, err := w.componentFor(childOf); err != nil {
			return err
		}
	}
	if err := cmp.Or(w.fitsRanges(s.head.RangeSize), l.migration.check(w, s), w.admit(s.head.Entities-w.live)); err != nil {
		return err
	}
	if err := cmp.Or(l.unknownKinds(), l.migration.checkRenames(w)); err != nil {
		return err
	}
	if err := w.keeping.fetch(ctx); err != nil {
		return err
	}
	l.state = State{tick: s.head.Tick, rangeSize: s.head.RangeSize, tickets: s.head.Loads, sharers: s.head.Sharers, marks: s.head.Marks}
	for _, k := range s.head.Kinds {
		if err := l.addKind(k); err != nil && l.migration.drops(k.Name) {
			l.dropKind(k)
		} else if err != nil {
			return problem(CodeSnapshot, "the snapshot's $kind$ does not fit", k.String()).CausedBy(err)
		}
	}
	for _, f := range s.head.Families {
		l.state.families = append(l.state.families, family{l.keyOf(f.Components), f.Spawned, f.Group})
	}
	l.state.ranges = make([]rangeState, s.head.Ranges)
	workers := workersFor(s.head.Ranges, s.head.Entities)
	err := together(workers, func(worker int) (err error) {
		var scratch []byte
		if worker == 0 {
			err = l.loadGlobals()
		}
		for i := worker; i < s.head.Ranges && err == nil; i += workers {
			err = l.loadRange(i, &scratch)
		}
		return err
	})
	if err != nil {
		return err
	}
	if l.reshapes {
		l.state.regroup()
	}
	return l.state.count()
}

func (l *loader) addKind(saved savedKind) (err error) {
	k := kind{role: role(saved.Role), name: l.migration.rename(saved.Name), added: saved.Added, changed: saved.Changed}
	var t target
	own := l.world.knownAs(k.role, k.name)
	if own.typ == nil {
		return errors.New("the world does not know it")
	}
	if len(l.migration.Renamed) > 0 && slices.ContainsFunc(l.state.kinds, func(other kind) bool { return other.role == own.role && other.name == k.name }) {
		return fmt.Errorf("another of its types is also renamed to, or named, %q", k.name)
	}
	l.reshapes = l.reshapes || own.role != k.role
	k.role, k.typ = own.role, own.typ
	if t.passage, err = l.migration.passage(saved, l.saved.head.Origin.Version, k.typ); err != nil {
		return err
	}
	switch t.limit = l.world.config.MaxEvents; {
	case k.role.isComponent():
		t.shape, t.initial, t.limit = own.component.shape, own.component.initial, maxRangeSize
	case k.role == messageRole:
		t.shape, t.limit = own.component.message.shape, l.world.config.MaxQueued
	default:
		// What the set-up gave a resource is its default, and keeps its transient fields.
		values := &l.world.storesOf(k.role).named[k.name].values
		if t.shape = values.Shape; k.role != eventRole && values.Len > 0 {
			t.initial = values.Data
		}
	}
	l.state.kinds, l.targets = append(l.state.kinds, k), append(l.targets, t)
	return nil
}

func (l *loader) dropKind(saved savedKind) {
	if role(saved.Role).isComponent() {
		l.reshapes = true
		put(&l.dropped, saved.Name, true)
	}
	l.state.kinds, l.targets = append(l.state.kinds, kind{}), append(l.targets, target{})
}

// keyOf returns the key of the archetype that a saved one has become.
func (l *loader) keyOf(saved []string) string {
	var names []string
	for _, name := range saved {
		renamed := l.migration.rename(name)
		own := l.world.knownAs(denseRole, renamed)
		if gone := l.dropped[name] || own.typ == nil && l.migration.drops(name); !gone && own.role != sparseRole {
			names = append(names, renamed)
		}
	}
	slices.Sort(names)
	return archetypeKey(slices.Compact(names))
}

// column decodes values, and reports whether they are kept.
func (l *loader) column(saved savedColumn) (c columnState, kept bool, err error) {
	t, k := &l.targets[saved.kind], &l.state.kinds[saved.kind]
	if t.shape == nil {
		return c, false, nil
	}
	if saved.count > t.limit {
		return c, false, problem(CodeLimit, "the snapshot has $count$ of $kind$, past the world's limit of $limit$", saved.count, k.String(), t.limit)
	}
	c = columnState{saved.kind, memory.Vector{Shape: t.shape}, saved.added, saved.changed}
	values := layout.ColumnAt(k.typ, c.values.Extend(saved.count), saved.count)
	if t.initial != nil {
		t.shape.CopyMany(c.values.Data, t.initial, 0, saved.count)
		values.Unshare()
	}
	if err := t.decode(values, saved.data); err != nil {
		return c, false, problem(CodeSnapshot, "the snapshot's $kind$ cannot be read", l.saved.head.Kinds[saved.kind].String()).CausedBy(err)
	}
	return c, true, nil
}

func (l *loader) loadGlobals() error {
	lists, removals, err := l.saved.parseGlobals()
	if err != nil {
		return err
	}
	for _, list := range lists {
		c, kept, err := l.column(list)
		if err != nil {
			return err
		} else if kept {
			l.state.globals = append(l.state.globals, c)
		}
	}
	for i := range removals {
		removals[i].component = l.migration.rename(removals[i].component)
	}
	l.state.removals = removals
	return nil
}

func (l *loader) loadRange(index int, scratch *[]byte) error {
	saved, err := l.saved.parseRange(index, scratch)
	if err != nil {
		return err
	}
	r := &l.state.ranges[index]
	*r = saved.rangeState
	for _, from := range saved.savedTables {
		t := tableState{family: from.family, slots: from.slots}
		for _, column := range from.columns {
			c, kept, err := l.column(column)
			if err != nil {
				return err
			} else if kept {
				t.columns = append(t.columns, c)
			}
		}
		r.tables = append(r.tables, t)
	}
	for _, mail := range saved.savedMail {
		c, kept, err := l.column(mail.savedColumn)
		if err != nil {
			return err
		} else if kept {
			r.mail = append(r.mail, mailState{mail.to, c})
		}
	}
	return nil
}
