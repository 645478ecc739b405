package ecs

import (
	"context"
	"errors"
	"slices"

	"github.com/atoll/atoll/internal/control"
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
	// A kernel that is as it joined leaves nothing in a snapshot, so that a world
	// with the same system in Go can load it.
	asJoined := func(status kernelStatus) bool { return status == kernelStatus{} }
	_ = keep(w, r.label(), r.status, r.resume, asJoined) // The world is idle, and the name is free.
	r.reloads, r.switchOffs = w.inputs.queueFor(layout.Of[kernelReload]()), w.inputs.queueFor(layout.Of[kernelSwitchOff]())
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
	tick := r.system.world.tick + 1
	for _, reload := range slices.Backward(memory.Values[kernelReload](&r.reloads.current)) {
		if slices.Contains(reload.Systems, r.system.name) {
			if err := r.kernel.Switch(context.Background(), tick, reload.Code, false); err != nil {
				panic(abort{err})
			}
			break
		}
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
	arrival := control.Arrival{Kind: control.Sent, Name: r.switchOffs.Name, Schema: schema}
	return w.inputs.tape.current.add(arrival, layout.ColumnOf([]kernelSwitchOff{{name, code}}))
}

func (r *reloading) status(context.Context) (kernelStatus, error) {
	code, off := r.kernel.Status()
	return kernelStatus{code, off}, nil
}

func (r *reloading) resume(ctx context.Context, status kernelStatus) error {
	return r.kernel.Resume(ctx, status.Code, status.Off)
}
