package gpu

import (
	"fmt"

	"github.com/atoll/atoll/gpu/internal/wgpu"
)

// Slot is the @group of a bind table. By convention, the lower its slot, the
// less often a table changes.
type Slot int

// The conventional slots.
const (
	PerFrame Slot = iota
	PerPhase
	PerBatch
	PerInstance
)

// maxSlots is the most bind tables of a pipeline. See also [Limits.Slots].
const maxSlots = 8

// Binding is a resource as a shader sees it, such as [Buffer.Whole].
type Binding struct {
	resource     *object
	offset, size int // For buffers.
}

// BindTable holds a resource for each binding of a layout. It closes when one
// of them does.
type BindTable struct{ object object }

var bindTableKind = &objectKind{name: "bind table", release: wgpu.BindGroupRelease}

// NewBindTable makes a table for the caller to keep. The bindings are in the
// order of the layout's builder.
func (d *Device) NewBindTable(layout *BindLayout, bindings ...Binding) (*BindTable, error) {
	if err := d.checkBindings(layout, bindings); err != nil {
		return nil, err
	}
	entries := make([]wgpu.BindGroupEntry, len(bindings))
	for i, b := range bindings {
		entries[i] = wgpu.BindGroupEntry{Binding: layout.entries[i].Binding, Offset: uint64(b.offset), Size: uint64(b.size)}
		b.resource.kind.bind(&entries[i], b.resource.raw)
	}
	t := new(BindTable)
	err := d.create(&t.object, bindTableKind, "", 0, func() wgpu.Handle {
		descriptor := wgpu.BindGroupDescriptor{Layout: layout.shared.raw, EntryCount: uintptr(len(entries)), Entries: wgpu.First(entries)}
		return wgpu.DeviceCreateBindGroup.Call(wgpu.N(d.raw), wgpu.P(&descriptor))
	})
	if err != nil {
		return nil, err
	}
	for _, b := range bindings {
		t.object.dependOn(b.resource)
	}
	return t, nil
}

// BindTable is [Device.NewBindTable] through the device's cache, and allocates
// nothing when the table is there. Ask for it each frame rather than keep it:
// a full cache closes the table that was asked for longest ago.
func (d *Device) BindTable(layout *BindLayout, bindings ...Binding) (*BindTable, error) {
	if err := d.checkBindings(layout, bindings); err != nil {
		return nil, err
	}
	key := d.newKey()
	key.add(layout.shared.id)
	for _, b := range bindings {
		key.add(b.resource.id, uint64(b.offset), uint64(b.size))
	}
	if t, found := d.tables.get(*key); found {
		return t, nil
	}
	t, err := d.NewBindTable(layout, bindings...)
	if err != nil {
		return nil, err
	}
	if d.tables.stats.Entries >= maxCachedTables {
		d.tables.oldest().object.closeFor("it left the cache; ask for it again, or keep one from NewBindTable")
	}
	t.object.onClose = d.tables.put(*key, t)
	return t, nil
}

func (d *Device) checkBindings(layout *BindLayout, bindings []Binding) error {
	if err := layout.base().usable(d); err != nil {
		return fmt.Errorf("the layout of a bind table: %w", err)
	}
	if len(bindings) != len(layout.entries) {
		return failure(CodeValidation, "a bind table got %d bindings, but its layout has %d", len(bindings), len(layout.entries))
	}
	for i, b := range bindings {
		err := b.resource.usable(d)
		if err == nil && b.resource.kind == bufferKind {
			// The library aborts on a size of 0.
			if err = b.resource.checkRange(b.offset, b.size); err == nil && b.size == 0 {
				err = failure(CodeValidation, "a binding of %s must not be empty", b.resource)
			}
		}
		if err != nil {
			return fmt.Errorf("binding %d: %w", layout.entries[i].Binding, err)
		}
	}
	return nil
}

// Raw returns the WGPUBindGroup, or 0 after Close.
func (t *BindTable) Raw() uintptr { return t.object.Raw() }

// Close frees the table, but not what it holds.
func (t *BindTable) Close() { t.object.Close() }

func (t *BindTable) base() *object {
	if t == nil {
		return nil
	}
	return &t.object
}
