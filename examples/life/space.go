package life

// maxSide is the largest width or height of a torus.
const maxSide = 2_000_000_000

// Space is the resource that says where cells live. An axis of length n runs
// from -n/2 and wraps around; one of length 0 has no end. So the zero Space is
// the unbounded plane.
type Space struct{ Width, Height int64 }

// wrap returns the cell that a place stands for.
func (s Space) wrap(x, y int64) Cell { return Cell{wrap(x, s.Width), wrap(y, s.Height)} }

func wrap(v, length int64) int64 {
	if inside(v, length, 0) {
		return v
	}
	return ((v+length/2)%length+length)%length - length/2
}

// inside reports whether v is on an axis, with margin places to either side.
func inside(v, length, margin int64) bool {
	return length == 0 || v+length/2 >= margin && v+length/2 < length-margin
}
