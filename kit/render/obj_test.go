package render

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/linalg"
)

const squareOBJ = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 2\nf 1/1/1 2/2/1 3/2/1 4/1/1\n"

func readOBJ(t *testing.T, text string) *Mesh {
	t.Helper()
	mesh, err := ReadOBJ(iotest.OneByteReader(strings.NewReader(text)))
	if err == nil {
		err = mesh.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func TestOBJAsPeopleSaveIt(t *testing.T) {
	front, low, high := linalg.Vec3{Z: 1}, linalg.Vec2{Y: 1}, linalg.Vec2{X: 1, Y: 0.75}
	want := &Mesh{
		Vertices: []Vertex{{linalg.Vec3{}, front, low}, {linalg.Vec3{X: 2}, front, high}, {linalg.Vec3{X: 2, Y: 1}, front, high}, {linalg.Vec3{Y: 1}, front, low}},
		Indices:  []uint32{0, 1, 2, 0, 2, 3},
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(squareOBJ)
	for name, text := range map[string]string{
		"clean":         squareOBJ,
		"CRLF":          strings.ReplaceAll(squareOBJ, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(squareOBJ, "\n", "\r"),
		"BOM":           "\ufeff" + squareOBJ,
		"UTF-16":        wide,
		"capitals":      strings.ToUpper(squareOBJ),
		"tabs":          strings.ReplaceAll(squareOBJ, " ", " \t"),
		"no last end":   strings.TrimSpace(squareOBJ),
		"comments":      "# W\xfcrfel\n\n" + strings.ReplaceAll(squareOBJ, "\n", " # f 1 2 3 \\\n\n"),
		"the rest":      "My square\nmtllib a.mtl\no Square\ng side\nusemtl red\ns 1\n" + squareOBJ + "l 1 2\n",
		"continued":     strings.Replace(squareOBJ, " 3/2/1", "\\\n3/2/1", 1),
		"negative":      strings.Replace(squareOBJ, "1/1/1 2/2/1 3/2/1", "-4/-2/-1 -3/-1/-1 -2/2/1", 1) + "v 9 9 9\n",
		"Blender":       "# Blender 4.2.0\n# www.blender.org\nmtllib a b.mtl\no Plane.001\n" + strings.Replace(squareOBJ, "f ", "s 0\nusemtl Material.001\nf ", 1),
		"MeshLab":       "####\n#\n# Vertices: 4\n####\nmtllib ./a.obj.mtl\n\n" + strings.Replace(squareOBJ, "v 2 0 0", "v 2.000000 0.000000 0.000000 0.752941 0.752941 0.752941", 1) + "# End of File\n",
		"3ds Max":       strings.NewReplacer("v ", "v  ", "0.25", "0.2500 0.0000", "f ", "g Box001\r\nusemtl Material #25\r\ns 2\r\nf ", "\n", " \r\n").Replace(squareOBJ),
		"tight comment": strings.Replace(squareOBJ, "v 2 1 0", "v 2 1 0 1.#weight", 1),
		"colors":        strings.Replace(squareOBJ, "v 2 1 0", "v +2. 1E0 .0 0.5 0.5 0.5", 1),
	} {
		if got := readOBJ(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOBJWithoutNormals(t *testing.T) {
	const corners, faces = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\n", "f 1 3 2\n%sf 1 2 4\n"
	for _, c := range []struct {
		first, second string
		want          linalg.Vec3
	}{
		{"", "", linalg.Vec3{}}, {"s off\n", "", linalg.Vec3{}},
		{"s 1\n", "", linalg.Vec3{X: 1, Z: 1}.Normalized()}, {"s 1\n", "s 2\n", linalg.Vec3{Z: 1}},
	} {
		if got := readOBJ(t, corners+c.first+fmt.Sprintf(faces, c.second)).Vertices[0].Normal; got != c.want {
			t.Errorf("with %q and %q the normal is %v, want %v", c.first, c.second, got, c.want)
		}
	}
}

// Exporters write these for a face with no area, and the rest of the mesh is good.
func TestOBJNormalsThatAreNoNumbersAreNone(t *testing.T) {
	for _, word := range []string{"nan", "-nan", "NaN", "-nan(ind)", "-1.#IND00", "1.#QNAN0"} {
		mesh := readOBJ(t, fmt.Sprintf("%svn 1 %s %[2]s\nvt %[2]s %[2]s\nf 1/3/2 2/1/1 3/1/1", squareOBJ, word))
		if got := mesh.Vertices[mesh.Indices[6]]; got != (Vertex{UV: linalg.Vec2{Y: 1}}) {
			t.Errorf("%s gave %v", word, got)
		}
	}
}

// The triangles of a star cover its area, by the shoelace formula, exactly once.
func TestOBJPolygonsMayBeConcave(t *testing.T) {
	for seed := range uint64(50) {
		noise := rand.New(rand.NewPCG(seed, 0))
		n := 4 + noise.IntN(40)
		var text strings.Builder
		points, face := make([]linalg.DVec2, n), "f"
		for i := range points {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			points[i] = linalg.DVec2{X: cos, Y: sin}.Times(0.1 + noise.Float64())
			fmt.Fprintln(&text, "v 5", points[i].X, points[i].Y)
			face = fmt.Sprint(face, " ", i+1)
		}
		var want, got float64
		for i, p := range points {
			want += p.Cross(points[(i+1)%n]) / 2
		}
		mesh := readOBJ(t, text.String()+face)
		for i := range len(mesh.Indices) / 3 {
			got += float64(triangleNormal(mesh, i).Length()) / 2
		}
		if math.Abs(got-want) > 1e-4 || len(mesh.Indices) != 3*(n-2) {
			t.Errorf("seed %d: %d corners gave %d indices and the area %v, want %v", seed, n, len(mesh.Indices), got, want)
		}
	}
}

func triangleNormal(m *Mesh, i int) linalg.Vec3 {
	a, b, c := m.Vertices[m.Indices[3*i]].Position, m.Vertices[m.Indices[3*i+1]].Position, m.Vertices[m.Indices[3*i+2]].Position
	return b.Minus(a).Cross(c.Minus(a))
}

func TestOBJErrorsNameTheLine(t *testing.T) {
	for last, want := range map[string]struct {
		code diagnostics.Code
		text string
	}{
		"v 1 2":                          {CodeBadMesh, "needs 3 numbers"},
		"v 1,5 2 3":                      {CodeBadMesh, `"1,5"`},
		"v nan 2 3":                      {CodeBadMesh, `"nan"`},
		"v 1 2 -1.#IND00":                {CodeBadMesh, `"-1.#IND00"`},
		"v 1e39 2 3":                     {CodeBadMesh, `"1e39"`},
		"v,1,2,3":                        {CodeBadMesh, "no statement"},
		"v1 2 3":                         {CodeBadMesh, "no statement"},
		"f 1 2":                          {CodeBadMesh, "needs 3 corners"},
		"f 0 1 2":                        {CodeBadMesh, "names v 0"},
		"f 1 2 5":                        {CodeBadMesh, "names v 5, but 4"},
		"f 1 2 -5":                       {CodeBadMesh, "names v -5"},
		"f 1//2 2 3":                     {CodeBadMesh, "names vn 2"},
		"f 1/1/1/1 2 3":                  {CodeBadMesh, "not a corner"},
		"f" + strings.Repeat(" 1", 1025): {CodeLimit, "1025 corners"},
		strings.Repeat("x", 2<<20):       {CodeLimit, "longer"},
	} {
		_, err := ReadOBJ(strings.NewReader(strings.ReplaceAll(squareOBJ, "\n", "\r\n") + last))
		if !errors.Is(err, want.code) || !strings.Contains(err.Error(), "line 9") || !strings.Contains(err.Error(), want.text) {
			t.Errorf("%.20q gave %v", last, err)
		}
	}
	if _, err := ReadOBJ(strings.NewReader("solid cube\n")); !errors.Is(err, CodeBadMesh) {
		t.Errorf("a file with no face gave %v", err)
	}
	if _, err := ReadOBJ(iotest.ErrReader(iotest.ErrTimeout)); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a failed read gave %v", err)
	}
}

// A closed mesh's signed volume is right only if all triangles face outwards.
func TestPrimitivesHaveTheirVolumes(t *testing.T) {
	for key, want := range map[string]float64{Cube: 8, Sphere: 4 * math.Pi / 3, Cylinder: 2 * math.Pi, Torus: 2 * math.Pi * math.Pi * 0.7 * 0.09, Plane: 0} {
		mesh, got := primitives[key](), 0.0
		for i := range len(mesh.Indices) / 3 {
			first, normal := mesh.Vertices[mesh.Indices[3*i]], triangleNormal(mesh, i)
			got += float64(first.Position.Dot(normal)) / 6
			if normal.Length() > 1e-5 && first.Normal.Dot(normal.Normalized()) < 0.97 {
				t.Fatalf("%s: triangle %d faces %v, but has the normal %v", key, i, normal.Normalized(), first.Normal)
			}
		}
		if math.Abs(got-want) > 0.025*want {
			t.Errorf("%s has the volume %v, want %v", key, got, want)
		}
	}
}

func FuzzReadOBJ(f *testing.F) {
	f.Add(squareOBJ)
	f.Add(squareOBJ + "s 1\r\nv 1 0.5 0\rf 1 2 -1 \\\n3 4 # concave")
	f.Fuzz(func(t *testing.T, text string) {
		mesh, err := ReadOBJ(strings.NewReader(text))
		if err == nil {
			err = mesh.Validate()
		} else if errors.Is(err, CodeBadMesh) || errors.Is(err, CodeLimit) {
			return
		}
		if err != nil {
			t.Error(err)
		}
	})
}
