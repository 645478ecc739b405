package main

import (
	"fmt"
	"math"

	"github.com/atoll/atoll/linalg"
)

type point = linalg.DVec3

// A mesh is flat faces, as the lines of an OBJ file.
type mesh struct {
	points       int
	vertex, face []byte
}

// A row is a line of points across a surface, and the paint from it to the next.
type row struct {
	points []point
	paint  paint
}

// skin joins rows of equal length. Seen from the front, they go from left to
// right, and follow each other upwards.
func (m *mesh) skin(rows ...row) *mesh {
	for r, row := range rows {
		for i, p := range row.points {
			m.vertex = fmt.Appendf(m.vertex, "v %.3f %.3f %.3f\n", p.X, p.Y, p.Z)
			m.points++
			if here, below := m.points, m.points-len(row.points); r > 0 && i > 0 {
				m.face = fmt.Appendf(m.face, "f %[2]d/%[1]d %[3]d/%[1]d %[4]d/%[1]d %[5]d/%[1]d\n", rows[r-1].paint+1, below-1, below, here, here-1)
			}
		}
	}
	return m
}

// A level is a height of a turned shape.
type level struct {
	radius, y float64
	paint     paint
}

// turn adds a shape around the Y axis, with each point moved by warp if that is set.
func (m *mesh) turn(sides int, warp func(point) point, levels ...level) *mesh {
	rows := make([]row, len(levels))
	for r, l := range levels {
		rows[r].paint = l.paint
		for i := range sides + 1 {
			sin, cos := math.Sincos(2 * math.Pi * float64(i%sides) / float64(sides))
			p := point{X: l.radius * sin, Y: l.y, Z: l.radius * cos}
			if warp != nil {
				p = warp(p)
			}
			rows[r].points = append(rows[r].points, p)
		}
	}
	return m.skin(rows...)
}

func (m *mesh) obj() []byte {
	file := []byte("# Made by go generate. Each vt is a stripe of palette.png.\n")
	for p := range paints {
		file = fmt.Appendf(file, "vt %.4f 0.5\n", (float64(p)+0.5)/float64(paints))
	}
	return append(append(file, m.vertex...), m.face...)
}
