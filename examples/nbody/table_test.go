package nbody

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/atoll/atoll/linalg"
)

const (
	header = "id,mass,x,y,z,vx,vy,vz\n"
	first  = "7,0.5,1,2,3,4,5,6\n"
	second = "9,1.125,-1,0,6e-5,0,0,-2.5\n"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := []Row{
		{ID: 7, Body: Body{linalg.DVec3{X: 1, Y: 2, Z: 3}, 0.5}, Velocity: Velocity{linalg.DVec3{X: 4, Y: 5, Z: 6}}},
		{ID: 9, Body: Body{linalg.DVec3{X: -1, Z: 6e-5}, 1.125}, Velocity: Velocity{linalg.DVec3{Z: -2.5}}},
	}
	const clean = header + first + second
	with := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":               clean,
		"no header":           first + second,
		"spaces":              with(first+second, ",", "  ", "\n", " \n\n"),
		"tabs":                with(clean, ",", "\t"),
		"tabs and spaces":     with(first, ",", "\t") + with(second, ",", " "),
		"comma and space":     with(clean, ",", ", "),
		"decimal commas":      with(clean, ",", ";", ".", ","),
		"CRLF, no last break": strings.TrimSpace(with(clean, "\n", "\r\n")),
		"CR":                  with(clean, "\n", "\r"),
		"byte order mark":     "\ufeff" + clean,
		"UTF-16":              utf16,
		"typeset minus":       with(clean, ",-", ",−"),
		"upper case":          strings.ToUpper(clean),
		"quoted":              `"` + strings.TrimSuffix(with(clean, ",", `","`, "\n", "\"\n\""), `"`),
		"title, empty rows":   "Cluster 3, run 12,,,,,,\n,,,,,,,\n" + header + first + ",,,,,,,\n" + second,
		"titles of numbers":   "Run 3, 16 bodies, 2026\n\n2\nRun 3 of 12, 16 bodies, 1 May 2026\n" + clean,
		"title, no header":    "Two stars\n" + first + second,
		"comments":            "# 1 2 3 4 5 6 7 8\n" + first + " # the moon\n#8,1,0,0,0,0,0,0\n#Look!\n" + second,
		"trailing separators": with(clean, "\n", ",\n"),
		"NumPy":               "# id mass x y z vz vy vx\n7.0e+00 0.5 1 2 3 6 5 4\n9.0 1.125 -1 0 6e-5 -2.5 0 0\n",
		"other columns":       ",mass,id,x,y,z,vx,vy,vz,name\n0,0.5,7,1,2,3,4,5,6,\"Sirius, A\"\n1,1.125,9,-1,0,6e-5,0,0,-2.5,\n",
	} {
		if got, err := ReadTable(strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: read %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestBadTablesNameTheLine(t *testing.T) {
	for _, c := range [][2]string{
		{first + "\n9,1,0,0,0,0,0\n", "line 3: a row needs 8 values and this one has 7"},
		{"9 1 0 0 0 0 0\n", "line 1: a row needs 8 values and this one has 7"},
		{"9 1 0 0 0 0 0\n" + header + first, "line 1: a row needs 8 values and this one has 7"},
		{"Run 3, 16 bodies, 2026\n" + first, "vz; if this line is a title, start it with #"},
		{"Run 3, 16 bodies, 2026\nid,m,x,y,z,vx,vy,vz\n", `line 2: the header must name column "mass"`},
		{"9 1\n9 2\n", "line 1: a row needs 8 values and this one has 2"},
		{"9 1\n" + first, "line 1: a row needs 8 values and this one has 2"},
		{first + "9,1,0,0,0,0,0,0,0\n", "line 2: a row needs 8 values and this one has 9"},
		{header + "9,1,0,NaN,0,0,0,0\n", `line 2: y is "NaN"`},
		{"9 1 0 0 0 -inf 0 0\n", `line 1: vx is "-inf"`},
		{"9 1 1e999 0 0 0 0 0\n", `line 1: x is "1e999"`},
		{"9,1,0,,0,0,0,0\n", "line 1: y is empty"},
		{"1,1,0,0,0,0,0,\n", "line 1: vz is empty"},
		{header + first + "#REF!,1,0,0,0,0,0,0\n", `line 3: id is "#REF!"`},
		{"#DIV/0!;1;0;0;0;0;0;0\n" + first, `line 1: id is "#DIV/0!"`},
		{first + "#N/A\n", "line 2: a row needs 8 values"},
		{"1;1.500;0,5;0;0;0;0;0\n", `line 1: the point in mass "1.500"`},
		{"1.000;1;0;0;0;0;0;0\n2;1;0,5;0;0;0;0;0\n", `line 1: the point in id "1.000"`},
		{"Sun 1 0 0 0 0 0 0\n" + first, `line 1: id is "Sun"`},
		{"a b c d 0 0 0 0\n" + first, `line 1: id is "a"`},
		{"a,b,c,d,e,f,0,0\n" + first, "line 1 above looks like a header"},
		{"1.5 1 0 0 0 0 0 0\n", `line 1: id is "1.5"`},
		{first + "9,-1,0,0,0,0,0,0\n", "line 2: mass is -1"},
		{header + first + second + first, "line 4: the body is in the same place as the one on line 2"},
		{"1 1 0 0 0 0 0 0\n2 1 -0 0 0 0 0 0\n", "line 2: the body is in the same place"},
		{"id,m,x,y,z,vx,vy,vz\n" + first, `line 1: the header must name column "mass" once`},
		{"id,mass,x,y,z,vx,vy,vz,x\n" + first, `line 1: the header must name column "x" once`},
		{"n,m,px,py,pz,u,v,w\n" + first, "line 1 above looks like a header"},
		{"1;1,500;0;0;0;0;0;0\n", `line 1: the comma in mass "1,500"`},
		{first + strings.Repeat("1", 70_000), "line 2: longer than 65536 bytes"},
		{`{"id": 1, "mass": 1}`, "line 1: this is JSON"},
		{strings.Repeat("\n", maxLines+1), "more than 4194304 lines"},
		{header, "no bodies"},
		{"", "no bodies"},
	} {
		if _, err := ReadTable(strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: error is %v, want %q", c[0], err, c[1])
		}
	}
}

func TestAFailedReadIsNotAShortTable(t *testing.T) {
	broken := errors.New("broken")
	if _, err := ReadTable(io.MultiReader(strings.NewReader(first), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("error is %v, want %v", err, broken)
	}
}

func TestBodiesWithOneIDAreNumbered(t *testing.T) {
	rows, err := ReadTable(strings.NewReader("-1 1 0 0 0 0 0 0\n-1 0 1 0 0 0 0 0\n"))
	if err != nil || len(rows) != 2 || rows[0].ID != 0 || rows[1].ID != 1 {
		t.Errorf("read %v, %v; want ids 0 and 1", rows, err)
	}
}

func TestWrittenTablesReadBackExactly(t *testing.T) {
	want := unequal(50)
	want[0].ID = math.MaxInt64
	want[1].Velocity.DVec3 = linalg.DVec3{X: math.SmallestNonzeroFloat64, Y: math.MaxFloat64, Z: math.Copysign(0, -1)}
	var table bytes.Buffer
	if err := writeTable(&table, slices.Values(want)); err != nil || !strings.HasPrefix(table.String(), header) {
		t.Fatalf("wrote %.60q, %v", table.String(), err)
	}
	got, err := ReadTable(&table)
	if err != nil || !slices.Equal(got, want) || !math.Signbit(got[1].Velocity.Z) {
		t.Errorf("read %v, %v; want %v", got, err, want)
	}
}
