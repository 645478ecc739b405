package cloth

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/physics/internal/solid"
	"github.com/atoll/atoll/linalg"
)

// maxPoints is the most points of a cloth.
const maxPoints = 1 << 22

// Cloth is points of equal mass, held together by constraints. Make it with [Sheet],
// [Rope] or [Mesh]. Systems may change any of it, as to tear a constraint.
type Cloth struct {
	Positions, Velocities []linalg.Vec3
	// Pinned marks the points that move by their velocity alone.
	Pinned      []bool
	Constraints []Constraint
	// Triangles is three points for each triangle. It is only for drawing.
	Triangles []uint32
	// Thickness is how far the points stay from rigid shapes.
	Thickness float32
	// Drag is the rate, per second, at which the points take on the speed of Wind.
	Drag float32
	Wind linalg.Vec3
}

// Clone returns a copy that shares nothing. Each entity needs points of its own.
func (c Cloth) Clone() Cloth {
	c.Positions, c.Velocities, c.Pinned = slices.Clone(c.Positions), slices.Clone(c.Velocities), slices.Clone(c.Pinned)
	c.Constraints, c.Triangles = slices.Clone(c.Constraints), slices.Clone(c.Triangles)
	return c
}

// Constraint keeps two points at a distance.
type Constraint struct {
	A, B   uint32
	Length float32
	// Compliance is how far it gives, in metres, under a pull that would speed
	// up one point by 1 m/s². Zero is as stiff as the substeps allow.
	Compliance float32
}

// bending is the compliance of the constraints across the edges of a mesh.
const bending = 2e-4

// Sheet returns a grid of points, row by row from a corner. The first row spans
// across, and the first column down.
func Sheet(corner, across, down linalg.Vec3, columns, rows int) (Cloth, error) {
	if !isSheet(columns, rows) {
		return Cloth{}, failure("a sheet needs at least 2 by 2 points and at most %d, not %d by %d", maxPoints, columns, rows)
	}
	points, triangles := make([]linalg.Vec3, 0, columns*rows), make([]uint32, 0, 6*columns*rows)
	for row := range rows {
		for column := range columns {
			here := uint32(len(points))
			points = append(points, corner.PlusScaled(across, float32(column)/float32(columns-1)).PlusScaled(down, float32(row)/float32(rows-1)))
			if row == rows-1 || column == columns-1 {
				continue
			}
			// Diagonals that alternate favour no direction of folding.
			if right, below := here+1, here+uint32(columns); (row+column)%2 == 0 {
				triangles = append(triangles, here, below, below+1, here, below+1, right)
			} else {
				triangles = append(triangles, here, below, right, right, below, below+1)
			}
		}
	}
	return Mesh(points, triangles)
}

// SheetUVs returns texture coordinates for the points of a [Sheet] of that size:
// (0, 0) at its corner, (1, 0) across from there, and (0, 1) down. They never
// change, so they are no part of a Cloth. It is nil for a size that Sheet refuses.
func SheetUVs(columns, rows int) []linalg.Vec2 {
	if !isSheet(columns, rows) {
		return nil
	}
	uvs := make([]linalg.Vec2, columns*rows)
	for i := range uvs {
		uvs[i] = linalg.Vec2{X: float32(i%columns) / float32(columns-1), Y: float32(i/columns) / float32(rows-1)}
	}
	return uvs
}

func isSheet(columns, rows int) bool { return columns >= 2 && rows >= 2 && columns <= maxPoints/rows }

// Rope returns a straight line of points.
func Rope(from, to linalg.Vec3, points int) (Cloth, error) {
	if points < 2 || points > maxPoints {
		return Cloth{}, failure("a rope needs from 2 to %d points, not %d", maxPoints, points)
	}
	c := Cloth{Positions: make([]linalg.Vec3, points)}
	for i := range c.Positions {
		if c.Positions[i] = from.Lerp(to, float32(i)/float32(points-1)); i > 0 {
			c.join(uint32(i-1), uint32(i), 0)
		}
	}
	return c.finished()
}

// Mesh returns a copy of a surface, with a stiff constraint along each edge and a soft
// one across it, against bending.
func Mesh(points []linalg.Vec3, triangles []uint32) (Cloth, error) {
	if len(triangles) == 0 || len(triangles)%3 != 0 {
		return Cloth{}, failure("a mesh needs three corners for each triangle, and has %d", len(triangles))
	} else if last := slices.Max(triangles); int64(last) >= int64(len(points)) {
		return Cloth{}, failure("a triangle has the corner %d, in a mesh of %d points", last, len(points))
	}
	c := Cloth{Positions: slices.Clone(points), Triangles: slices.Clone(triangles)}
	opposite := make(map[[2]uint32]uint32, len(triangles)/2)
	for corners := range slices.Chunk(triangles, 3) {
		for i, far := range corners {
			a, b := corners[(i+1)%3], corners[(i+2)%3]
			edge := [2]uint32{min(a, b), max(a, b)}
			if other, ok := opposite[edge]; ok {
				c.join(far, other, bending)
			} else {
				opposite[edge] = far
				c.join(a, b, 0)
			}
		}
	}
	return c.finished()
}

func (c *Cloth) join(a, b uint32, compliance float32) {
	if a != b {
		c.Constraints = append(c.Constraints, Constraint{a, b, c.Positions[a].Distance(c.Positions[b]), compliance})
	}
}

// finished gives a cloth with positions and constraints its other fields.
func (c *Cloth) finished() (Cloth, error) {
	c.Velocities, c.Pinned, c.Drag = make([]linalg.Vec3, len(c.Positions)), make([]bool, len(c.Positions)), 0.5
	var lengths, edges float32
	for _, l := range c.Constraints {
		if l.Compliance == 0 {
			lengths, edges = lengths+l.Length, edges+1
		}
	}
	c.Thickness = lengths / max(edges, 1) / 2
	if fault := c.fault(); fault != "" {
		return Cloth{}, failure("the cloth %s", fault)
	}
	c.interleave()
	return *c, nil
}

// interleave orders the constraints so that neighbours in the list share no point,
// and a CPU can work on several at once. Stiff constraints have the last word.
func (c *Cloth) interleave() {
	used, rounds := make([]uint64, len(c.Positions)), make([][]Constraint, 65)
	for _, l := range c.Constraints {
		round := bits.TrailingZeros64(^(used[l.A] | used[l.B]))
		used[l.A], used[l.B], rounds[round] = used[l.A]|1<<round, used[l.B]|1<<round, append(rounds[round], l)
	}
	c.Constraints = slices.Concat(rounds...)
	slices.SortStableFunc(c.Constraints, func(a, b Constraint) int { return cmp.Compare(b.Compliance, a.Compliance) })
}

// fault says what is wrong with a cloth, if anything.
func (c *Cloth) fault() string {
	n := len(c.Positions)
	if n > maxPoints || len(c.Velocities) != n || len(c.Pinned) != n {
		return fmt.Sprintf("has %d positions, %d velocities and %d marks in Pinned; it needs as many of each, up to %d", n, len(c.Velocities), len(c.Pinned), maxPoints)
	}
	for i, p := range c.Positions {
		if !solid.Bounded(p) || !solid.Bounded(c.Velocities[i]) {
			return fmt.Sprintf("has point %d at %v with the velocity %v; both must be finite and within 1e9", i, p, c.Velocities[i])
		}
	}
	for i, l := range c.Constraints {
		if max(l.A, l.B) >= uint32(n) || l.A == l.B || !solid.Amount(l.Length) || !solid.Amount(l.Compliance) {
			return fmt.Sprintf("has constraint %d as %+v; it must join two of the %d points, with a length and compliance from 0 to 1e9", i, l, n)
		}
	}
	if !solid.Amount(c.Thickness) || !solid.Amount(c.Drag) || !solid.Bounded(c.Wind) {
		return fmt.Sprintf("has the thickness %v, drag %v and wind %v; each must be within 1e9, and the first two not negative", c.Thickness, c.Drag, c.Wind)
	}
	return ""
}

func failure(format string, values ...any) error {
	return diagnostics.Error(physics.CodeBadValue, "$fault$", diagnostics.With("fault", fmt.Sprintf(format, values...)))
}
