package ecs

import (
	"context"
	"errors"
	"slices"

	"github.com/atoll/atoll/internal/memory"
	"github.com/atoll/atoll/layout"
)

// ReloadableKernel is a kernel whose code can be replaced, or switched off, while
// a world runs, as that of package wasmpool can. [OnKernel] makes each reload and
// switch-off an input, and keeps the kernel's status in snapshots. Code is known
// by a name that follows from its content, such as a hash.
//
// Only the world calls these methods, and never two at once.
type ReloadableKernel interface {
	layout.Kernel

	// Join tells the kernel its system. From any goroutine, it may then call send
	// to have the kernels of some systems reloaded together, in the next tick.
	Join(system string, send func(systems []string, code string) error)
	// Switch carries out a reload, or a switch-off from a log, before the kernel's
	// turn in a tick. An error fails the tick.
	Switch(ctx context.Context, tick uint64, code string, off bool) error
	// Status returns the code that runs, and whether it is switched off. The code
	// is empty if the kernel is as it was when it joined. A call in which it
	// switches itself off must leave no trace.
	Status() (code string, off bool)
	// Resume goes back to what Status once returned, perhaps in another process.
	// An error refuses the restore.
	Resume(ctx context.Context, code string, off bool) error
}

// Logs and snapshots know these types and their fields by name.
type (
	kernelReload struct {
		Systems []string
		Code    string
	}
	kernelSwitchOff struct{ System, Code string }
	kernelStatus    struct {
		Code string
		Off  bool
	}
)

// reloading ties a reloadable kernel to its world's inputs and snapshots.
type reloading struct {
	kernel              ReloadableKernel
	system              *system
	period              uint64
	call                func(context.Context) error
	reloads, switchOffs *inputQueue
	kept                *store

	// A kernel that is as it joined leaves nothing in a snapshot, so that a world
	// with the same system in Go can load it. Nor is it then told of a restore:
	// it sees one by the new base of stamps.
	base    uint64
	resumed bool
}

func bindReloads(s *system, kernel ReloadableKernel) {
	// Reloads are taken in every tick, also in one that the system sits out.
	r := &reloading{kernel: kernel, system: s, period: max(s.period, 1), call: s.delegate}
	s.delegate = r.run
	s.period, s.conditions = 1, slices.Insert(s.conditions, 0, r.begin)
	if s.world.keeping.stores.named[r.label()] != nil && s.world.schedule.named[s.name] == nil {
		s.failf(`needs the name "$name$" for its kept state`, r.label())
	}
	s.enrol = append(s.enrol, r.enrol)
}

func (r *reloading) label() string { return "kernel " + r.system.name }

func (r *reloading) enrol(s *system) {
	w := s.world
	_ = Keep(w, r.label(), r.status, r.resume) // The world is idle, and the name is free.
	r.reloads, r.switchOffs = w.inputs.queueFor(layout.Of[kernelReload]()), w.inputs.queueFor(layout.Of[kernelSwitchOff]())
	r.kept, r.base = w.keeping.stores.named[r.label()], w.keeping.base
	r.kernel.Join(s.name, func(systems []string, code string) error {
		err := Send(w, kernelReload{systems, code})
		if errors.Is(err, errClosed) {
			return nil // The code may still have other users.
		}
		return err
	})
}

// begin applies the tick's last reload, and reports whether Every lets the system run.
func (r *reloading) begin() bool {
	ctx, tick := context.Background(), r.system.world.tick+1
	err := r.catchUp(ctx)
	for _, reload := range slices.Backward(memory.Values[kernelReload](&r.reloads.current)) {
		if err == nil && slices.Contains(reload.Systems, r.system.name) {
			err = r.kernel.Switch(ctx, tick, reload.Code, false)
			break
		}
	}
	if err != nil {
		panic(abort{err})
	}
	return tick%r.period == 0
}

// run adds a switch-off to the inputs of the tick that it happens in, so that a
// replay leaves the kernel out whether or not the fault would come again.
func (r *reloading) run(ctx context.Context) error {
	w, name := r.system.world, r.system.name
	for _, logged := range memory.Values[kernelSwitchOff](&r.switchOffs.current) {
		if logged.System != name {
			continue
		}
		if err := r.kernel.Switch(ctx, w.tick+1, logged.Code, true); err != nil {
			return err
		}
	}
	_, wasOff := r.kernel.Status()
	if err := r.call(ctx); err != nil || wasOff {
		return err
	}
	code, off := r.kernel.Status()
	if off && w.spread != nil {
		return problem(CodeHalted, "its kernel has switched itself off, which the world's other nodes cannot follow")
	}
	if !off || w.inputs.tape == nil || w.inputs.given {
		return nil
	}
	schema, err := r.switchOffs.typ.Schema()
	if err != nil {
		return err
	}
	arrival := Arrival{Kind: Sent, Name: r.switchOffs.Name, Schema: schema}
	return w.inputs.tape.current.add(arrival, layout.ColumnOf([]kernelSwitchOff{{name, code}}))
}

// catchUp resets the kernel if the world was restored to a state without its status.
func (r *reloading) catchUp(ctx context.Context) error {
	base := r.system.world.keeping.base
	reset := base != r.base && !r.resumed
	r.base, r.resumed = base, false
	if reset {
		return r.kernel.Resume(ctx, "", false)
	}
	return nil
}

func (r *reloading) status(ctx context.Context) (status kernelStatus, err error) {
	err = r.catchUp(ctx)
	status.Code, status.Off = r.kernel.Status()
	if r.kept.values.Len = 1; status == (kernelStatus{}) {
		r.kept.values.Len = 0
	}
	return status, err
}

func (r *reloading) resume(ctx context.Context, status kernelStatus) error {
	r.resumed = true
	return r.kernel.Resume(ctx, status.Code, status.Off)
}
