package render

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

const (
	maxOBJLineBytes = 1 << 20
	maxOBJCorners   = 1 << 10
)

// ReadOBJ reads a Wavefront OBJ file as one mesh. Polygons are cut into
// triangles. Faces without normals are flat, or smooth within a smoothing group.
// Objects, groups, materials, lines and points are passed over. An error has
// [CodeBadMesh] or [CodeLimit], and the int field "line".
func ReadOBJ(in io.Reader) (*Mesh, error) {
	o := objReader{vertexOf: map[objCorner]uint32{}, smoothed: map[objCorner]linalg.Vec3{}}
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxOBJLineBytes)
	lines.Split(scanAnyLines)
	var statement []byte
	line := 0
	for lines.Scan() {
		line++
		text, continued := bytes.CutSuffix(bytes.TrimSpace(withoutComment(lines.Bytes())), []byte(`\`))
		if statement = append(append(statement, text...), ' '); len(statement) > maxOBJLineBytes {
			return nil, atLine(line, errLongLine)
		}
		if continued {
			continue
		}
		if problem := o.read(strings.Fields(string(statement))); problem != nil {
			return nil, atLine(line, problem)
		}
		statement = statement[:0]
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, atLine(line+1, errLongLine)
	case err != nil:
		return nil, fmt.Errorf("reading line %d of the OBJ file: %w", line+1, err)
	}
	if problem := o.read(strings.Fields(string(statement))); problem != nil {
		return nil, atLine(line, problem)
	}
	if len(o.mesh.Indices) == 0 {
		return nil, atLine(max(line, 1), failure(CodeBadMesh, "the file ends without a face (f); is it an OBJ file?"))
	}
	return o.finish(), nil
}

var errLongLine = failure(CodeLimit, "it is longer than %d bytes", maxOBJLineBytes)

func atLine(line int, problem *diagnostics.Record) error {
	return diagnostics.Error(problem.Code, "line $line$", diagnostics.With("line", line)).CausedBy(problem)
}

// notANumber is how C libraries print the normal or texture coordinate of a face
// with no area. Those of Windows put a # in it.
var notANumber = regexp.MustCompile(`(?i)^[-+]?(nan(\(\w*\))?|1\.#(ind|qnan|snan|inf)\d*)$`)

func withoutComment(line []byte) []byte {
	for at, c := range line {
		if c != '#' {
			continue
		}
		// The word around it is short, if it is a number.
		if words := bytes.Fields(line[max(0, at-2):min(at+16, len(line))]); !notANumber.Match(words[0]) {
			return line[:at]
		}
	}
	return line
}

// scanAnyLines is [bufio.ScanLines] that also ends a line at a lone CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

type objReader struct {
	positions, uvs, normals []linalg.Vec3
	group                   int // of smoothing; 0 is none
	groups                  map[string]int

	mesh     Mesh
	vertexOf map[objCorner]uint32
	// smoothed sums the normals of the faces around a position, in a group.
	smoothed map[objCorner]linalg.Vec3

	corners []objCorner
	polygon polygon
}

// objCorner has numbers from 1, and 0 for none. Only one with no normal has a group.
type objCorner struct{ position, uv, normal, group int }

func (o *objReader) read(words []string) *diagnostics.Record {
	if len(words) == 0 {
		return nil
	}
	switch keyword, rest := strings.ToLower(words[0]), words[1:]; keyword {
	case "v":
		return appendVector(&o.positions, keyword, rest, 3)
	case "vn":
		return appendVector(&o.normals, keyword, rest, 3)
	case "vt":
		return appendVector(&o.uvs, keyword, rest, 1)
	case "f", "fo":
		return o.readFace(rest)
	case "s":
		o.setGroup(strings.ToLower(strings.Join(rest, " ")))
	default:
		// Other statements are words. This one has lost a space, or has commas for them.
		if strings.ContainsAny(keyword, ",;/.") || len(keyword) > 1 && strings.Trim(keyword[1:], "-0123456789") == "" {
			return failure(CodeBadMesh, "%.40q is no statement; a space follows v, vt, vn or f", words[0])
		}
	}
	return nil
}

func (o *objReader) setGroup(name string) {
	if o.groups == nil {
		o.groups = map[string]int{"": 0, "0": 0, "off": 0}
	}
	group, known := o.groups[name]
	if !known {
		group = len(o.groups)
		o.groups[name] = group
	}
	o.group = group
}

// appendVector passes over numbers after the third, such as a weight or a color.
func appendVector(list *[]linalg.Vec3, keyword string, words []string, least int) *diagnostics.Record {
	if len(words) < least {
		return failure(CodeBadMesh, "%s needs %d numbers, and has %d", keyword, least, len(words))
	}
	if len(*list) == maxVertices {
		return failure(CodeLimit, "there are more than %d of %s", maxVertices, keyword)
	}
	var v [3]float32
	for i, word := range words[:min(3, len(words))] {
		x, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			if keyword != "v" && notANumber.MatchString(word) {
				v = [3]float32{} // as if none were given
				break
			}
			return failure(CodeBadMesh, "%.40q is not a finite number, such as -1.5", word)
		}
		v[i] = float32(x)
	}
	*list = append(*list, linalg.Vec3{X: v[0], Y: v[1], Z: v[2]})
	return nil
}

func (o *objReader) readCorner(word string) (objCorner, *diagnostics.Record) {
	var numbers [3]int
	rest := word
	for i, count := range [...]int{len(o.positions), len(o.uvs), len(o.normals)} {
		part := rest
		if i < 2 {
			part, rest, _ = strings.Cut(rest, "/")
		}
		if part == "" && i > 0 {
			continue
		}
		n, err := strconv.Atoi(part)
		if err != nil {
			return objCorner{}, failure(CodeBadMesh, "%.40q is not a corner, such as 1, 1/2, 1//3 or 1/2/3", word)
		}
		if numbers[i] = n; n < 0 {
			numbers[i] += count + 1
		}
		if numbers[i] < 1 || numbers[i] > count {
			return objCorner{}, failure(CodeBadMesh, "the corner %.40q names %s %d, but %d come before it, counted from 1",
				word, [...]string{"v", "vt", "vn"}[i], n, count)
		}
	}
	return objCorner{position: numbers[0], uv: numbers[1], normal: numbers[2]}, nil
}

func (o *objReader) readFace(words []string) *diagnostics.Record {
	switch {
	case len(words) < 3:
		return failure(CodeBadMesh, "a face needs 3 corners, and has %d", len(words))
	case len(words) > maxOBJCorners:
		return failure(CodeLimit, "a face has %d corners, past the limit of %d", len(words), maxOBJCorners)
	}
	p := &o.polygon
	o.corners, p.corners = o.corners[:0], p.corners[:0]
	for _, word := range words {
		c, problem := o.readCorner(word)
		if problem != nil {
			return problem
		}
		if c.normal == 0 {
			c.group = o.group
		}
		o.corners, p.corners = append(o.corners, c), append(p.corners, polygonCorner{o.positions[c.position-1], o.vertexFor(c)})
	}
	normal := p.normal()
	for _, c := range o.corners {
		if key := (objCorner{position: c.position, group: c.group}); c.group != 0 {
			o.smoothed[key] = o.smoothed[key].Plus(normal)
		}
	}
	if o.mesh.Indices = p.appendTriangles(o.mesh.Indices, normal); len(o.mesh.Indices) > 3*maxVertices || len(o.mesh.Vertices) > maxVertices {
		return failure(CodeLimit, "the mesh has more than %d triangles or vertices", maxVertices)
	}
	return nil
}

func (o *objReader) vertexFor(c objCorner) uint32 {
	index, known := o.vertexOf[c]
	if known {
		return index
	}
	v := Vertex{Position: o.positions[c.position-1]}
	if c.uv > 0 {
		v.UV = linalg.Vec2{X: o.uvs[c.uv-1].X, Y: 1 - o.uvs[c.uv-1].Y} // In the file, v runs up.
	}
	if c.normal > 0 {
		v.Normal = o.normals[c.normal-1].Normalized()
	}
	index = uint32(len(o.mesh.Vertices))
	o.vertexOf[c], o.mesh.Vertices = index, append(o.mesh.Vertices, v)
	return index
}

func (o *objReader) finish() *Mesh {
	for c, index := range o.vertexOf {
		if c.group != 0 {
			o.mesh.Vertices[index].Normal = o.smoothed[objCorner{position: c.position, group: c.group}].Normalized()
		}
	}
	mesh := o.mesh // A copy, so that the rest of the reader is freed.
	return &mesh
}
