package gpu

import (
	"fmt"
	"strconv"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// An objectKind says what objects of one type are called, and how they go.
type objectKind struct {
	name    string
	release *wgpu.Proc
	// bind puts a handle in its field of an entry. It is nil for a kind that
	// no shader can bind.
	bind func(entry *wgpu.BindGroupEntry, raw wgpu.Handle)
}

// An account is the memory of one owner.
type account struct {
	name    string
	budget  int // 0 is none.
	bytes   int
	objects int
}

// An object is the part that everything made from a device has in common.
//
// Closing releases the handle and never destroys it. The library counts the
// references from commands and frees the memory after the last, whereas
// submitting commands that use a destroyed object would abort the process.
type object struct {
	device *Device
	kind   *objectKind
	label  string
	raw    wgpu.Handle
	id     uint64 // Unique on the device, for cache keys.
	owner  *account
	bytes  int
	// closedFor says why the object is closed, and is empty while it is open.
	closedFor string
	// onClose runs before the handle is released.
	onClose func()

	needs      []*object
	dependents map[*object]struct{}
}

// create opens an object that takes some bytes of the current owner's budget.
// newHandle calls the library, and may be nil if there is no lasting handle. If
// create fails, the object is closed.
func (d *Device) create(o *object, kind *objectKind, label string, bytes int, newHandle func() wgpu.Handle) error {
	d.lastID++
	*o = object{device: d, kind: kind, label: label, id: d.lastID, owner: d.owner, bytes: bytes, closedFor: "it could not be made"}
	if err := d.admit(o); err != nil {
		return err
	}
	o.closedFor = ""
	d.objects[o] = struct{}{}
	o.charge(1)
	if newHandle == nil {
		return nil
	}
	o.raw = newHandle()
	err := d.check(o)
	if err != nil {
		o.closeFor("it could not be made")
	}
	return err
}

func (d *Device) admit(o *object) error {
	switch owner, budget := o.owner, d.config.BudgetBytes; {
	case d.end() != nil:
		return d.end()
	case len(d.objects) >= maxObjects:
		return failure(CodeLimit, "%s: the limit of %d open objects is reached", o, maxObjects)
	case owner.budget > 0 && o.bytes > owner.budget-owner.bytes:
		return failure(CodeOverBudget, "%s needs %d bytes, but client %q has %d left of its budget of %d",
			o, o.bytes, owner.name, owner.budget-owner.bytes, owner.budget)
	case budget > 0 && owner != &d.shared && o.bytes > budget-d.bytes:
		return failure(CodeOverBudget, "%s needs %d bytes, but the device has %d left of its budget of %d",
			o, o.bytes, budget-d.bytes, budget)
	default:
		return nil
	}
}

// charge adds the object to the accounts for a sign of 1, and removes it for -1.
func (o *object) charge(sign int) {
	o.owner.bytes += sign * o.bytes
	o.owner.objects += sign
	if o.owner != &o.device.shared {
		o.device.bytes += sign * o.bytes
	}
}

// ownAs gives the objects made from now on to an owner, and returns the last one.
func (d *Device) ownAs(owner *account) *account {
	last := d.owner
	d.owner = owner
	return last
}

// dependOn makes o close when an open object that it needs does.
func (o *object) dependOn(needed *object) {
	if needed.dependents == nil {
		needed.dependents = map[*object]struct{}{}
	}
	needed.dependents[o] = struct{}{}
	o.needs = append(o.needs, needed)
}

// usable returns why the object cannot be used on a device, or nil.
func (o *object) usable(on *Device) error {
	switch {
	case o == nil || o.device == nil:
		return failure(CodeMisuse, "an object is nil, or was not made by a device")
	case o.device.end() != nil:
		return blame(o, o.device.end())
	case o.closedFor != "":
		return failure(CodeClosed, "%s cannot be used: %s", o, o.closedFor)
	case o.device != on:
		return failure(CodeMisuse, "%s belongs to another device", o)
	default:
		return nil
	}
}

// Close frees the object once the GPU has done the commands recorded so far,
// and closes the bind tables and pipelines made from it. Closing again does
// nothing.
func (o *object) Close() { o.closeFor("it was closed") }

func (o *object) closeFor(reason string) {
	if o.closedFor != "" || o.device == nil {
		return
	}
	o.closedFor = reason
	for dependent := range o.dependents {
		dependent.closeFor(o.String() + " was closed")
	}
	if o.onClose != nil {
		o.onClose()
	}
	for _, needed := range o.needs {
		delete(needed.dependents, o)
	}
	if o.raw != 0 {
		o.kind.release.Call(wgpu.N(o.raw))
	}
	o.raw, o.needs, o.onClose = 0, nil, nil
	delete(o.device.objects, o)
	o.charge(-1)
}

// Raw returns the WebGPU handle, or 0 after Close.
func (o *object) Raw() uintptr { return uintptr(o.raw) }

// String returns the object's kind and label.
func (o *object) String() string {
	if o.label == "" {
		return fmt.Sprintf("%s #%d", o.kind.name, o.id)
	}
	return o.kind.name + " " + strconv.Quote(o.label)
}
