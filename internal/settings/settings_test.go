package settings_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/settings"
)

type clock struct {
	Step float64 `toml:"step"`
	Rate float64 `toml:"rate"`
}

func (c clock) Validate() error {
	if c.Step != 0 && c.Rate != 0 {
		return diagnostics.BadSetting("rate", "step is set too")
	}
	return nil
}

type level int

func (l *level) UnmarshalText(text []byte) error {
	if *l = level(slices.Index([]string{"ok", "info", "warn"}, string(text))); *l < 0 {
		return errors.New("is no level")
	}
	return nil
}

type shards struct {
	Shards    int           `toml:"shards"`
	RangeSize uint16        `toml:"range_size"`
	Inline    time.Duration `toml:"inline"`
	Hidden    int           `toml:"-"`
	Log       struct {
		Level level `toml:"level"`
	} `toml:"log"`
}

func (s shards) Validate() error {
	if s.Shards < 0 {
		return diagnostics.BadSetting("shards", "must not be negative")
	}
	return nil
}

type engine struct {
	Seed  string `toml:"seed"`
	Clock clock  `toml:"clock"`
	ECS   shards `toml:"ecs"`
}

type wall struct{ Height float32 }

type params struct {
	Wrap    bool
	Centre  [2]float64
	Walls   []wall
	Weights map[string]int
	Output  *os.File
}

var errNoWalls = errors.New("a world that wraps has no walls")

func (p *params) Validate() error {
	if p.Wrap && len(p.Walls) > 0 {
		return errNoWalls
	}
	return nil
}

type world struct {
	engine
	Ticks  *uint64 `toml:"ticks"`
	Params params  `toml:"params"`
}

func ExampleLoad() {
	var config struct {
		ECS struct {
			Shards int `toml:"shards"`
		} `toml:"ecs"`
	}
	fmt.Println(settings.Load(&config, settings.Sources{Environment: []string{"ATOLL_ECS_SHARDS=4"}}), config.ECS.Shards)
	fmt.Println(settings.Load(&config, settings.Sources{Overrides: []string{"ecs.shrads=4"}}))
	// Output:
	// <nil> 4
	// --set: ecs.shrads: unknown key; the nearest is ecs.shards
}

// sources writes w.toml into the working directory. Of the rest, what starts
// with a capital is a variable and anything else an override.
func sources(t *testing.T, text string, rest ...string) settings.Sources {
	t.Helper()
	t.Chdir(t.TempDir())
	from := settings.Sources{Path: "w.toml"}
	if err := os.WriteFile(from.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, entry := range rest {
		if entry[0] >= 'A' && entry[0] <= 'Z' {
			from.Environment = append(from.Environment, entry)
		} else {
			from.Overrides = append(from.Overrides, entry)
		}
	}
	return from
}

func mustLoad(t *testing.T, w world, from settings.Sources) world {
	t.Helper()
	if err := settings.Load(&w, from); err != nil {
		t.Fatal(err)
	}
	return w
}

const clean = `seed = "42"
ticks = 1000
[clock]
step = 0.5
[ecs]
range_size = 64
inline = "50us"
log.level = "warn"
[params]
centre = [1, 2.5]
weights = { fox = 3 }
[[params.walls]]
height = 2
`

func TestEverySpellingGivesTheSameSettings(t *testing.T) {
	want := world{Ticks: new(uint64(1000))}
	want.Seed, want.Clock.Step = "42", 0.5
	want.ECS = shards{Shards: 7, RangeSize: 64, Inline: 50 * time.Microsecond}
	want.ECS.Log.Level = 2
	want.Params = params{Centre: [2]float64{1, 2.5}, Walls: []wall{{2}}, Weights: map[string]int{"fox": 3}}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	edit := func(pairs ...string) []string { return []string{strings.NewReplacer(pairs...).Replace(clean)} }
	for name, given := range map[string][]string{
		"clean":           {clean},
		"byte order mark": {"\uFEFF" + clean},
		"UTF-16":          {utf16},
		"Latin-1 comment": {"# 50 \xb5s\n" + clean},
		"CRLF":            edit("\n", "\r\n\r\n"),
		"key case":        edit("[ecs]", "[ECS]", "seed", "Seed", "range_size", "rangeSize", "height", "HEIGHT"),
		"hyphen":          edit("range_size", "range-size"),
		"number as seed":  edit(`"42"`, "42"),
		"other numbers":   edit("1000", "1e3", "64", `"64"`, "0.5", `".5"`, "50us", "50 µs"),
		"variables": {
			"", "ATOLL_SEED=42", "ATOLL_TICKS=1_000", "ATOLL_CLOCK_STEP=0.5", "ATOLL_ECS_RANGE_SIZE=064",
			"ATOLL_ECS_INLINE=50us", "ATOLL_ECS_LOG_LEVEL=warn", "ATOLL_ECS_SHARDS=", "ATOLL_PARAMS_CENTRE=[1, 2.5]",
			"ATOLL_PARAMS_WEIGHTS={fox=3}", "ATOLL_PARAMS_WALLS=[{height=2}]",
		},
		"overrides":       {clean, `seed="42"`, "ecs.range_size = 64", "params.centre=[1,2.5]"},
		"other variables": {clean, "ATOLL_WGPU_LIBRARY=/lib", "ATOLL_PORT=tcp://10.0.0.1:80", "ATOLL_SERVICE_HOST=h", "ECS_SHARDS=1"},
	} {
		t.Run(name, func(t *testing.T) {
			var defaults world
			defaults.ECS.Shards = 7
			got := mustLoad(t, defaults, sources(t, given[0], given[1:]...))
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(world{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLaterSourcesWin(t *testing.T) {
	from := sources(t, "[ecs]\nshards = 1")
	for want, add := range []func(){
		func() {},
		func() { from.Environment = []string{"ATOLL_ECS_SHARDS=2"} },
		func() { from.Overrides = []string{"ecs.shards=9", "ecs.shards=3"} },
		func() { from.Flags = []settings.Flag{{Name: "--shards", Key: "ecs.shards", Value: "4"}} },
	} {
		add()
		if got := mustLoad(t, world{}, from).ECS.Shards; got != want+1 {
			t.Errorf("got %d shards, want %d", got, want+1)
		}
	}
}

func TestStepAndRateReplaceEachOther(t *testing.T) {
	for _, c := range []struct {
		given []string
		want  clock
	}{
		{[]string{"clock.step = 2"}, clock{Step: 2}},
		{[]string{"clock.step = 2", "ATOLL_CLOCK_RATE=30"}, clock{Rate: 30}},
		{[]string{"clock.step = 2", "ATOLL_CLOCK_RATE=30", "clock.step=3"}, clock{Step: 3}},
		{[]string{"", "clock.step=3", "clock.rate=30"}, clock{Rate: 30}},
		{[]string{"clock.step = 2", "clock.rate=0"}, clock{Step: 2}},
	} {
		var defaults world
		defaults.Clock.Rate = 60
		if got := mustLoad(t, defaults, sources(t, c.given[0], c.given[1:]...)).Clock; got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.given, got, c.want)
		}
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for want, given := range map[string][]string{
		"w.toml:3: ecs.shrads: unknown key; the nearest is ecs.shards":             {"# a\r\n[ecs]\r\nshrads = 1"},
		"w.toml:2: clok: unknown key; the nearest is clock":                        {"\n[clok]\nstep = 1"},
		"w.toml:1: shards: unknown key; the nearest is ecs.shards":                 {"shards = 1"},
		"w.toml:2: ecs.seed: unknown key; the nearest is seed, at the top level":   {"[ecs]\nseed = 1"},
		"w.toml:2: ecs.hidden: unknown key":                                        {"[ecs]\nhidden = 1"},
		"w.toml:2: params.output: unknown key":                                     {"[params]\noutput = 1"},
		"w.toml:4: ecs.log.levl: unknown key; the nearest is ecs.log.level":        {"[clock]\n[ecs]\nshards = 1\nlog = { levl = 1 }"},
		"w.toml:1: params.walls: item 1: hight: unknown key; the nearest is heigh": {"[[params.walls]]\nhight = 1"},
		"w.toml:3: ecs.shards: is also set at w.toml:2":                            {"[ecs]\nShards = 1\nshards = 2"},
		"w.toml:1: ecs: is a section, and takes no value":                          {"ecs = 4"},
		`w.toml:1: ecs.shards: must be a whole number, not "1.5"`:                  {"ecs.shards = 1.5"},
		"w.toml:1: ecs.shards: takes a single value, not a list":                   {"ecs.shards = [1]"},
		"w.toml:1: ecs.range_size: must be at most 65535":                          {"ecs.range_size = 65536"},
		"w.toml:1: ticks: must be a whole number, 0 or more":                       {"ticks = -1"},
		"w.toml:1: ecs.inline: must be a duration with its unit":                   {"ecs.inline = 50"},
		"w.toml:1: clock.step: must be a number":                                   {"clock.step = nan"},
		"w.toml:1: ecs.log.level: is no level":                                     {`ecs.log.level = "loud"`},
		"w.toml:1: params.centre: must have 2 items, not 3":                        {"params.centre = [1, 2, 3]"},
		"w.toml:1: params.weights: fox: must be a whole number":                    {"[params.weights]\nfox = true"},
		"w.toml:1: seed: is not UTF-8 text":                                        {"seed = \"caf\xe9\""},
		"w.toml:4: ecs.shards: must not be negative":                               {"[clock]\nstep = 1\n[ecs]\nshards = -1"},
		"w.toml:3: clock.rate: step is set too":                                    {"[clock]\nstep = 1\nrate = 1"},
		"w.toml:2: not valid TOML: ":                                               {"[clock]\nstep = 0,5"},
		"w.toml:1: not valid TOML: a line ends in a carriage return alone":         {"# G = 1.\r# More.\rseed = 1\r"},
		`--set: clock.step: "1e999" is out of range for a float of 64 bits`:        {"", "clock.step=1e999"},
		"w.toml:3: not valid TOML: ":                                               {"seed = 1\n\nseed = 2"},
		"w.toml: is too large; the limit is 64 KiB":                                {strings.Repeat("# comment\n", 7000)},
		"ATOLL_ECS_SHARDS: ecs.shards: must not be negative":                       {"ecs.shards = 1", "ATOLL_ECS_SHARDS=-1"},
		"ATOLL_CLOCK_RATE: clock.rate: step is set too":                            {"", "ATOLL_CLOCK_RATE=1", "ATOLL_CLOCK_STEP=1"},
		"ATOLL_ECS_THREADS: unknown variable; the nearest is ATOLL_ECS_":           {"", "ATOLL_ECS_THREADS=1"},
		"ATOLL_ESC_SHARDS: unknown variable; the nearest is ATOLL_ECS_SHARDS":      {"", "ATOLL_ESC_SHARDS=1"},
		"ATOLL_RANGE_SIZE: unknown variable; the nearest is ATOLL_ECS_RANGE_SIZE":  {"", "ATOLL_RANGE_SIZE=1"},
		"ATOLL_ECS: ecs: is a section, and takes no value; it has keys such as AT": {"", "ATOLL_ECS=4"},
		"--set: wrap: unknown key; the nearest is params.wrap":                     {"", "wrap=true"},
		`--set: params.wrap: must be true or false, not "perhaps"`:                 {"", "params.wrap=perhaps"},
		"--set: params.centre: must be a list in square brackets":                  {"", "params.centre=1,2"},
		"--set: ecs.shards: must have the form key=value":                          {"", "ecs.shards"},
	} {
		err := settings.Load(new(world), sources(t, given[0], given[1:]...))
		if !errors.Is(err, diagnostics.CodeBadSetting) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestAValueWithoutItsQuotesGetsAHint(t *testing.T) {
	for text, hinted := range map[string]bool{
		"ecs.inline = 50us # short":   true,
		"seed = 18446744073709551615": true,
		"clock.step = 0,5":            false,
		"seed = 1\nseed = 2":          false,
		"# G = 1.\r# More.\rseed = 1": false,
	} {
		err := settings.Load(new(world), sources(t, text))
		if err == nil || strings.Contains(err.Error(), "write the value in quotes") != hinted {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestOtherErrorsKeepTheirCause(t *testing.T) {
	err := settings.Load(new(world), sources(t, clean, "params.wrap=true"))
	if !errors.Is(err, errNoWalls) || !strings.HasPrefix(err.Error(), "params: ") {
		t.Errorf("got %v", err)
	}
	if err := settings.Load(new(world), settings.Sources{Path: "absent.toml"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestChoose(t *testing.T) {
	for want, given := range map[string][]string{
		"1 <nil>": {`Model = "Life"`},
		"0 <nil>": {`model = "life"`, "ATOLL_MODEL=nbody"},
		`0 w.toml:2: model: "n-body" is unknown; the nearest is "nbody" (of: nbody, life)`:    {"\nmodel = 'n-body'"},
		"0 w.toml:1: modell: unknown key; the nearest is model":                               {"modell = 'life'"},
		"0 w.toml: model: is missing; above the first section, set it to one of: nbody, life": {"[ecs]\nmodel = 'life'"},
	} {
		read, err := settings.Read(sources(t, given[0], given[1:]...))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(read.Choose("model", []string{"nbody", "life"})); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestNumbersSurviveExactly(t *testing.T) {
	from := sources(t, "")
	rapid.Check(t, func(t *rapid.T) {
		step, count := rapid.Float64().Draw(t, "step"), rapid.IntMin(0).Draw(t, "shards")
		var got world
		err := os.WriteFile(from.Path, fmt.Appendf(nil, "clock.step = %.17e\necs.shards = %d", step, count), 0o600)
		if err := errors.Join(err, settings.Load(&got, from)); err != nil || got.Clock.Step != step || got.ECS.Shards != count {
			t.Fatalf("got %v and %v, error %v", got.Clock.Step, got.ECS.Shards, err)
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(clean, "params.centre=[1,2]")
	f.Add("ecs = { log = { level = 'x' } }", "seed=1")
	f.Fuzz(func(t *testing.T, text, override string) {
		from := sources(t, text)
		from.Overrides = []string{override}
		err := settings.Load(new(world), from)
		if err != nil && !errors.Is(err, diagnostics.CodeBadSetting) && !errors.Is(err, errNoWalls) {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
