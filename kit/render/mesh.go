package render

import (
	"math"
	"sync"

	"github.com/atoll/atoll/linalg"
)

// maxVertices is the most vertices of a mesh, and also the most triangles.
const maxVertices = 1 << 23

// Vertex is a corner of triangles. UV is (0, 0) at the top left of a texture.
// With no Normal, the triangles are shaded flat.
type Vertex struct {
	Position, Normal linalg.Vec3
	UV               linalg.Vec2
}

// Mesh is triangles, each three indices that run counterclockwise from the front.
type Mesh struct {
	Vertices []Vertex
	Indices  []uint32
}

// Validate returns why the mesh cannot be drawn, or nil.
func (m *Mesh) Validate() error {
	for i, v := range m.Vertices {
		if !v.Position.Finite() {
			return failure(CodeBadMesh, "vertex %d is at %v", i, v.Position)
		}
	}
	return checkTriangles(m.Indices, len(m.Vertices))
}

func checkTriangles(indices []uint32, vertices int) error {
	if vertices > maxVertices || len(indices) > 3*maxVertices {
		return failure(CodeLimit, "%d vertices and %d triangles are past the limit of %d each", vertices, len(indices)/3, maxVertices)
	}
	if len(indices)%3 != 0 {
		return failure(CodeBadMesh, "%d indices are not three for each triangle", len(indices))
	}
	for i, index := range indices {
		if index >= uint32(vertices) {
			return failure(CodeBadMesh, "triangle %d has the index %d, but there are %d vertices", i/3, index, vertices)
		}
	}
	return nil
}

// boundsOf returns a sphere around the vertices.
func boundsOf(vertices []Vertex) linalg.Sphere {
	box := linalg.Bounds[float32]()
	for i := range vertices {
		box.Include(vertices[i].Position)
	}
	center, squared := box.Center(), float32(0)
	for i := range vertices {
		squared = max(squared, vertices[i].Position.Minus(center).LengthSquared())
	}
	return linalg.Sphere{Center: center, Radius: sqrt(squared)}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// The keys of the primitives, which every library has. Each reaches from −1 to 1,
// so a [Transform]'s Scale is its radius or half its size.
const (
	Cube   = "cube"
	Sphere = "sphere"
	// Plane is a square that faces +Y.
	Plane = "plane"
	// Cylinder and Torus lie around the Y axis. The torus's tube has radius 0.3.
	Cylinder = "cylinder"
	Torus    = "torus"
)

var primitives = map[string]func() *Mesh{
	Cube: sync.OnceValue(cube), Sphere: sync.OnceValue(sphere), Plane: sync.OnceValue(plane),
	Cylinder: sync.OnceValue(cylinder), Torus: sync.OnceValue(torus),
}

// addGrid adds quads, with u to the right and v down as seen from the front.
func (m *Mesh) addGrid(columns, rows int, at func(u, v float32) (position, normal linalg.Vec3)) *Mesh {
	for row := range rows + 1 {
		for column := range columns + 1 {
			uv := linalg.Vec2{X: float32(column) / float32(columns), Y: float32(row) / float32(rows)}
			position, normal := at(uv.X, uv.Y)
			here, above := uint32(len(m.Vertices)), uint32(len(m.Vertices)-columns-1)
			m.Vertices = append(m.Vertices, Vertex{position, normal, uv})
			if row > 0 && column > 0 {
				m.Indices = append(m.Indices, above-1, here-1, here, above-1, here, above)
			}
		}
	}
	return m
}

func (m *Mesh) addSquare(center, normal, right linalg.Vec3) *Mesh {
	return m.addGrid(1, 1, func(u, v float32) (_, _ linalg.Vec3) {
		return center.PlusScaled(right, 2*u-1).PlusScaled(right.Cross(normal), 2*v-1), normal
	})
}

// addLathe turns a profile around the Y axis. Its X is the distance from that.
func (m *Mesh) addLathe(rows int, profile func(v float32) (position, normal linalg.Vec2)) *Mesh {
	return m.addGrid(40, rows, func(u, v float32) (_, _ linalg.Vec3) {
		sin, cos := linalg.SinCos(2 * math.Pi * (u - 0.5))
		p, n := profile(v)
		return linalg.Vec3{X: p.X * sin, Y: p.Y, Z: p.X * cos}, linalg.Vec3{X: n.X * sin, Y: n.Y, Z: n.X * cos}
	})
}

func plane() *Mesh { return new(Mesh).addSquare(linalg.Vec3{}, linalg.Vec3{Y: 1}, linalg.Vec3{X: 1}) }

func cube() *Mesh {
	m := new(Mesh)
	for _, face := range [][2]linalg.Vec3{
		{{X: 1}, {Z: -1}}, {{X: -1}, {Z: 1}}, {{Y: 1}, {X: 1}}, {{Y: -1}, {X: 1}}, {{Z: 1}, {X: 1}}, {{Z: -1}, {X: -1}},
	} {
		m.addSquare(face[0], face[0], face[1])
	}
	return m
}

// fromTop returns the direction at an angle from +Y towards +X.
func fromTop(radians float32) linalg.Vec2 {
	sin, cos := linalg.SinCos(radians)
	return linalg.Vec2{X: sin, Y: cos}
}

func sphere() *Mesh {
	return new(Mesh).addLathe(20, func(v float32) (_, _ linalg.Vec2) { return fromTop(math.Pi * v), fromTop(math.Pi * v) })
}

func cylinder() *Mesh {
	return new(Mesh).
		addLathe(1, func(v float32) (_, _ linalg.Vec2) { return linalg.Vec2{X: v, Y: 1}, linalg.Vec2{Y: 1} }).
		addLathe(1, func(v float32) (_, _ linalg.Vec2) { return linalg.Vec2{X: 1, Y: 1 - 2*v}, linalg.Vec2{X: 1} }).
		addLathe(1, func(v float32) (_, _ linalg.Vec2) { return linalg.Vec2{X: 1 - v, Y: -1}, linalg.Vec2{Y: -1} })
}

func torus() *Mesh {
	return new(Mesh).addLathe(20, func(v float32) (_, _ linalg.Vec2) {
		normal := fromTop(2 * math.Pi * v)
		return linalg.Vec2{X: 0.7}.PlusScaled(normal, 0.3), normal
	})
}
