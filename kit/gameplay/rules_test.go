package gameplay_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/kit/gameplay"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(text string) fstest.MapFS { return fstest.MapFS{"f.toml": {Data: []byte(text)}} }

func sample(name string) string { return string(must(os.ReadFile("testdata/" + name + ".toml"))) }

func TestRulesAgreeWithPlainGo(t *testing.T) {
	trade := func(h Hero) gameplay.Verdict {
		switch {
		case h.Class == "guard":
			return gameplay.Verdict{Allowed: true, Because: "Guards are always welcome."}
		case h.Swords > 0 && !h.HasPermit:
			return gameplay.Verdict{Because: "Leave your weapons outside."}
		default:
			return gameplay.Verdict{Allowed: true, Because: "no earlier rule holds"}
		}
	}
	resaved := "\ufeff" + strings.NewReplacer("\n", "\r\n", "because", "Because", "and not has_permit", "AND ! hasPermit").Replace(sample("shop"))
	for _, text := range []string{sample("shop"), resaved} {
		rules, random := must(gameplay.LoadRules[Hero](file(text), "f.toml")), rand.New(rand.NewPCG(1, 1))
		for range 200 {
			h := Hero{float32(random.IntN(16)), random.IntN(9), uint8(random.IntN(2)), random.IntN(2) == 0, []string{"guard", "Guard", ""}[random.IntN(3)]}
			buy, haggle := trade(h), gameplay.Verdict{Because: "Customers only."}
			if buy.Allowed {
				buy = gameplay.Verdict{Because: "no rule allows buy"}
				if 2*int(h.Gold) >= 24-h.Level {
					buy, haggle = gameplay.Verdict{Allowed: true, Because: "gold >= price"}, gameplay.Verdict{Because: "no rule allows haggle"}
				}
			}
			for i, want := range []gameplay.Verdict{trade(h), buy, haggle} {
				if got := must(rules.Check(rules.Actions()[i], h)); got != want {
					t.Fatalf("%s for %+v: got %+v, want %+v", rules.Actions()[i], h, got, want)
				}
			}
		}
		if got := must(rules.Explain("buy", Hero{Gold: 3, Level: 4})); got != "f.toml:16: buy is denied: no rule allows buy (Gold = 3, price = 10, Level = 4)" {
			t.Errorf("got %s", got)
		}
		if got, err := rules.Check("steal", Hero{}); got.Allowed || !errors.Is(err, gameplay.CodeMisuse) {
			t.Errorf("an unknown action gave %v, %v", got, err)
		}
	}
}

func TestExpressions(t *testing.T) {
	type facts struct {
		Hero
		*testing.T         // Nothing is read through a pointer.
		Reach      float64 `toml:"range"`
	}
	for _, truth := range []string{
		"1 + 2 * 3 == 7", "(1 + 2) * 3 == 9", "8 - 3 - 2 == 3", "8 / 4 / 2 == 1", "-2 + 5 == 3", "2 * -level == -6", "1-1 == 0", "2\u00a0– 1 == 1",
		"true or true and false", "not 1 > 2", "not (not true and false)", "1e-3 == .001 && 1_000 == 1e3", "1 < 2 == true",
		"2 <= 2 and 2 >= 2 and not 2 < 2 and 2 != 3", "class != 'Élf' and class == 'élf'", "range == 7", "1 / 0 > 1e300",
	} {
		rules := must(gameplay.LoadRules[facts](file(fmt.Sprintf("actions.a.allow = %q\nactions.b.allow = \"not (%s)\"", truth, truth)), "f.toml"))
		given := facts{Hero: Hero{Level: 3, Class: "élf"}, Reach: 7}
		if !must(rules.Check("a", given)).Allowed || must(rules.Check("b", given)).Allowed {
			t.Errorf("%s does not hold", truth)
		}
	}
}

func expectMistake(t *testing.T, err error, want string) {
	t.Helper()
	if !errors.Is(err, diagnostics.CodeBadSetting) || !strings.HasPrefix(err.Error(), "f.toml") || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.300v\nwant %s", err, want)
	}
}

func TestMistakesInRules(t *testing.T) {
	allow := func(condition string) string { return "\n[actions.a]\nallow = \"" + condition + `"` }
	for _, c := range [][2]string{
		{"", "has no actions"},
		{"[actions", ":1: not valid TOML"},
		{"\n[action.a]", ":2: action: unknown key; the nearest is actions"},
		{"actions = 3", ":1: actions: must be a table"},
		{"[actions.a]\nalow = true", ":2: actions.a.alow: unknown key; the nearest is allow"},
		{"[actions.a]\nallow = true\nAllow = true", ":3: actions.a.Allow: is also set at f.toml:2"},
		{"[actions.a]\nallow = true\ndeny = true", ":1: actions.a: a rule has one of"},
		{"[actions.a]\nallow = [1]", ":2: actions.a.allow: takes a single value"},
		{allow("glod > 1"), `:3: actions.a.allow: unknown name "glod"; the nearest is Gold`},
		{allow("gold"), "the condition must be true or false, not a number"},
		{allow("class == 1"), "each side of == must be a text, not a number"},
		{allow("1 < gold < 3"), "each side of < must be a number, not true or false"},
		{allow("not gold"), "what follows not must be true or false"},
		{allow("gold = 1"), "write =="},
		{allow("gold > 1,5"), `expected an operator, not ","`},
		{allow("gold > 1.2.3"), `expected a value, not "1.2.3"`},
		{allow("(gold > 1"), "expected ) at the end"},
		{allow("class == 'elf"), `expected a value, not "'"`},
		{allow(""), "expected a value at the end"},
		{allow("done(a)"), "unknown function"},
		{allow(strings.Repeat("(", 9999)), "nest more than 100 deep"},
		{"define.gold = 1" + allow("true"), ":1: define.gold: the name is taken by a fact"},
		{"define.a-b = 1" + allow("true"), "a name is letters"},
		{"define.x = 'y'\ndefine.y = 'x + 1'" + allow("true"), ":2: define.y: definitions form a cycle: x > y > x"},
		{"actions.buy.needs = 'by'", `unknown action "by"; the nearest is buy`},
		{"actions.a.needs = 'b'\nactions.b.needs = 'a'", ":2: actions.b.needs: actions form a cycle: a > b > a"},
	} {
		_, err := gameplay.LoadRules[Hero](file(c[0]), "f.toml")
		expectMistake(t, err, c[1])
	}
	if _, err := gameplay.LoadRules[int](file(""), "f.toml"); !errors.Is(err, gameplay.CodeMisuse) {
		t.Errorf("facts that are no struct gave %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample("shop"))
	f.Add(sample("wolves"))
	f.Fuzz(func(t *testing.T, text string) {
		rules, rulesErr := gameplay.LoadRules[Hero](file(text), "f.toml")
		if rulesErr == nil {
			must(rules.Explain(rules.Actions()[0], Hero{}))
		} else {
			expectMistake(t, rulesErr, "")
		}
		if script, err := gameplay.LoadScript[Hero](file(text), "f.toml", gameplay.Vocabulary{}); err == nil {
			play(t, script, new(gameplay.Progress[Hero]), "yes wolf 3 talk 99")
		} else {
			expectMistake(t, err, "")
		}
	})
}

func TestFactsAreWhatTheirAuthorWrote(t *testing.T) {
	type facts struct {
		Health, Huge float32
		Gold         int `toml:"coins,omitempty"`
		Level        int `toml:",omitempty"`
	}
	rules := must(gameplay.LoadRules[facts](file(`actions.run.allow = "health >= 0.7 and health == 0.7 and huge == 1073741824 and coins > level"`), "f.toml"))
	given := facts{0.7, 1 << 30, 2, 1}
	if why := must(rules.Explain("run", given)); !strings.Contains(why, "is allowed") || !strings.Contains(why, "Health = 0.7,") {
		t.Error(why)
	}
}
