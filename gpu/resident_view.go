package gpu

import "github.com/atoll/atoll/layout"

// Resident is a column that a [Systems] keeps on the device, lent to other work
// of the same actor, such as a draw. Its values are packed as
// [layout.WGSLLayout] describes. The zero value has no pages.
type Resident struct{ mirror *mirror }

// ResidentOf returns the column of T, if the device has its latest values.
// Otherwise the host has them. It moves no data. Call it as the world is used.
func ResidentOf[T any](s *Systems) (column Resident, ok bool) {
	typ := layout.Of[T]()
	for stock, m := range s.mirrors {
		if stock.Type == typ && m.current() {
			return Resident{m}, true
		}
	}
	return Resident{}, false
}

// Pages returns the number of bindings that the column takes. Call it, and Page,
// in [Work] of the same actor. They show the latest tick, even if that is later
// than the call of [ResidentOf].
func (r Resident) Pages() int {
	if r.mirror == nil || !r.mirror.valid {
		return 0
	}
	return len(r.mirror.pages)
}

// Page returns a storage binding, which is for reading until the work returns,
// and the number of values in it.
func (r Resident) Page(i int) (binding Binding, rows int) {
	return r.mirror.binding(i), r.mirror.rowsIn(i)
}
