package life

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/atoll/atoll/examples/internal/clitest"
	"golang.org/x/text/encoding/unicode"
)

const (
	glider = "x = 13, y = 4, rule = B3/S23\n" + runs
	runs   = "bo$2bo2$3o9bo!\n"
)

func TestPatternsAsPeopleSaveThem(t *testing.T) {
	want := []Cell{{1, 0}, {2, 1}, {0, 3}, {1, 3}, {2, 3}, {12, 3}}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(glider) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(glider)
	clitest.Check(t, err)
	for name, text := range map[string]string{
		"clean":             glider,
		"no header":         "#N Glider\n" + runs,
		"no rule":           with(", rule = B3/S23", ""),
		"old rule":          with("B3/S23", "23/3"),
		"named rule":        with("B3/S23", "Life"),
		"rule line":         "#r S23/B3\n" + with(", rule = B3/S23", ""),
		"wrong size":        with("13", "0"),
		"no spaces":         with(" ", ""),
		"semicolons":        with(",", ";"),
		"spaces":            with("\n", " \n\n  ", "$", " $\t"),
		"no-break spaces":   with(" ", "\u00a0"),
		"CRLF":              with("\n", "\r\n"),
		"CR":                "#C A glider.\r" + with("\n", "\r"),
		"byte order mark":   "\ufeff" + glider,
		"UTF-16":            utf16,
		"Latin-1 comment":   "#O Ren\xe9\n" + glider,
		"upper case":        strings.ToUpper(glider),
		"lower case":        strings.ToLower(glider),
		"dots and A":        with("bo", ".A", "3o", "3A"),
		"title":             "Bob\nA glider!\n\n" + glider,
		"comment inside":    with("2$", "2$\n#C the last row!\n"),
		"break in a run":    with("9bo", "0\n9\nbo"),
		"text after":        with("!", "! Found in 1969.") + "x = 1, y = 1, rule = B2/S\no!",
		"a second, no head": runs + "x = 1, y = 1\no!",
	} {
		if got, err := readRLE(strings.NewReader(text)); err != nil || got.Space != (Space{}) || !slices.Equal(got.Cells, want) {
			t.Errorf("%s: read %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestPatternsLieWhereGollyPutsThem(t *testing.T) {
	for text, want := range map[string]Pattern{
		"#CXRLE Pos=-7,5 Gen=3\nx = 2, y = 1\n2o!":              {Space{}, []Cell{{-7, 5}, {-6, 5}}},
		"x = 3, y = 1, rule = B3/S23:T10,6\nobo!":               {Space{10, 6}, []Cell{{-1, 0}, {1, 0}}},
		"x = 0, y = 0, rule = B3/S23:t5\no!":                    {Space{5, 5}, []Cell{{-2, -2}}},
		"x = 1, y = 2, rule = B3/S23:T0,4\no$o!":                {Space{0, 4}, []Cell{{0, -1}, {0, 0}}},
		"#CXRLE Pos=1,0\nx = 2, y = 1, rule = B3/S23:T4,4\n2o!": {Space{4, 4}, []Cell{{1, 0}, {-2, 0}}},
		"x = 0, y = 0, rule = B3/S23\n!":                        {},
		"1000000000b1000000000bo!":                              {Space{}, []Cell{{2e9, 0}}},
	} {
		if got, err := readRLE(strings.NewReader(text)); err != nil || got.Space != want.Space || !slices.Equal(got.Cells, want.Cells) {
			t.Errorf("%q: read %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestBadPatternsNameTheLine(t *testing.T) {
	const head = "#C A comment.\r\nx = 3, y = 3"
	for text, want := range map[string]string{
		head + ", rule = B36/S23\no!":              `line 2: unsupported rule "B36/S23"`,
		head + ", rule = 3/23\no!":                 `line 2: unsupported rule "3/23"`,
		head + ", rule = LifeHistory\nA!":          `line 2: unsupported rule "LifeHistory"`,
		head + ", rule = B3/S23:P9,9\no!":          "the only bounded grid is a torus",
		head + ", rule = B3/S23:T9+1,9\no!":        "the only bounded grid is a torus",
		head + ", rule = B3/S23:T2000000001,9\no!": "past the limit of 2000000000",
		head + ", rule = B3/S23:T3,3\nb3o!":        "line 3: the pattern is wider than its torus of 3",
		head + ", rule = B3/S23:T3,3\n3$o!":        "line 3: the pattern is taller than its torus of 3",
		head + ", rul = B36/S23\no!":               "line 2: the header must be like",
		head + "\n1000000001b!":                    "line 3: a run count is past the limit of 1000000000",
		head + "\n\n18446744073709551617o!":        "line 4: a run count is past the limit",
		head + "\no16777216o!":                     "line 3: a run of 16777216 takes the pattern past the limit of 16777216 live cells",
		head + "\n0o!":                             "line 3: a run count is 0",
		head + "\n2o$z!":                           "line 3: unexpected 'z'",
		head + "\n.AB!":                            "line 3: the pattern has more than two states",
		head + "\n2o$\n2":                          `line 4: the pattern does not end with "!"`,
		"#r 23/36\no!":                             `line 1: unsupported rule "23/36"`,
		"#CXRLE Pos=1\no!":                         "line 1: the position must be two numbers",
		"!Name: Glider\n.O\n..O\nOOO\n":            "line 1: this is not RLE",
		"#Life 1.05\n.*\n":                         "line 2: unexpected '*'",
		"#C Nothing.\n":                            "no pattern",
		"":                                         "no pattern",
	} {
		if _, err := readRLE(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error is %v, want %q", text, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAReadThatFailsOrNeverEnds(t *testing.T) {
	broken := errors.New("broken")
	if _, err := readRLE(io.MultiReader(strings.NewReader("3o$"), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("error is %v, want %v", err, broken)
	}
	if _, err := readRLE(endless{}); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("error is %v, want the limit", err)
	}
}

func FuzzReadRLE(f *testing.F) {
	f.Add(glider)
	f.Add("#CXRLE Pos=-3,9\r\n#r 23/3\r\nx=2,y=2,rule=b3/s23:T3,2\r\n.A$3A!")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readRLE(strings.NewReader(text))
		if err != nil || len(p.Cells) > 1e4 {
			return
		}
		seen := map[Cell]bool{}
		for _, c := range p.Cells {
			if seen[c] || !inside(c.X, p.Space.Width, 0) || !inside(c.Y, p.Space.Height, 0) {
				t.Fatalf("%v is repeated, or outside %v", c, p.Space)
			}
			seen[c] = true
		}
	})
}
