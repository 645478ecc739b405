package gameplay_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/atoll/atoll/kit/gameplay"
)

var vocabulary = gameplay.Vocabulary{Signals: []string{"yes", "wolf", "talk"}, Effects: []string{"say", "pay"}}

func scriptOf(text string) *gameplay.Script[Hero] {
	return must(gameplay.LoadScript[Hero](file(text), "f.toml", gameplay.Vocabulary{}))
}

// play takes signals and numbers of ticks, and returns the effects as tick:name=value.
func play(t *testing.T, script *gameplay.Script[Hero], p *gameplay.Progress[Hero], moves string) string {
	var effects []string
	tick, hero := 0, Hero{Level: 4}
	emit := func(e gameplay.Effect) {
		effects = append(effects, strings.TrimSuffix(fmt.Sprintf("%d:%s=%v", tick, e.Name, e.Value), "=0"))
	}
	for move := range strings.FieldsSeq(moves) {
		ticks, err := strconv.Atoi(move)
		if err != nil {
			succeed(t, script.Signal(p, hero, move, emit))
		}
		for range ticks {
			tick++
			succeed(t, script.Advance(p, hero, 1.0/60, emit))
		}
	}
	return strings.Join(effects, " ")
}

func TestScripts(t *testing.T) {
	for name, c := range map[string]struct{ text, moves, want string }{
		"won":           {sample("wolves"), "wolf yes 10 wolf wolf talk wolf wolf 9 talk 200", "0:say 34:say 34:pay=12"},
		"too late":      {sample("wolves"), "7 yes wolf wolf wolf 120 talk 200", "1:say 127:say"},
		"just in time":  {sample("wolves"), "yes wolf wolf wolf 119 talk 200", "0:say 134:say 134:pay=12"},
		"one step each": {`nodes = {a = {on = "x", emit = "a"}, b = {after = "a", on = "x", emit = "b"}, c = {on = ["y", "x"], emit = "c"}}`, "x 1 x x", "0:a 0:c 1:b"},
		"opened again":  {`nodes = {a = {on = "x", repeat = true}, b = {after = "a", on = "x", emit = "b"}}`, "x 1 x 1 x", "1:b"},
		"closed first":  {`nodes = {s = {}, a = {on = "x", choice = "c"}, b = {after = ["s", "a"], on = "x", choice = "c", emit = "b"}}`, "x 1 x", "1:b"},
		"first rival":   {`nodes = {b = {on = "x", choice = "c", emit = "b"}, a = {on = "x", choice = "c", emit = "a"}}`, "x x", "0:b"},
		"join":          {`nodes = {a = {on = "a", repeat = true}, b = {on = "b", repeat = true}, c = {after_all = ["a", "b"], emit = "c"}}`, "a a 1 b 1 b 1 a", "1:c 3:c"},
		"cycle":         {`nodes = {s = {}, a = {after = ["s", "b"], emit = "a"}, b = {after = "a"}}`, "3", "1:a 2:a 3:a"},
		"every tick":    {`nodes.a = {repeat = true, emit = "a"}`, "x 1 x x 1", "1:a 2:a"},
		"timer":         {`nodes.a = {repeat = true, wait = "100ms", emit = {name = "a", value = "count(a)"}}`, "20", "6:a=1 12:a=2 18:a=3"},
		"cooldown":      {`nodes.a = {on = "x", repeat = true, wait = "100ms", emit = "a"}`, "6 x 5 x 1 x", "6:a 12:a"},
		"fuses":         {`nodes = {a = {on = "a", repeat = true, delay = "1s", emit = "a"}, b = {on = "b", delay = "500ms", emit = "b"}}`, "a 1 a 29 b 99", "60:a 60:b 61:a"},
		"ten seconds":   {`nodes.a = {on = "x", delay = "10s", emit = "a"}`, "x 601", "600:a"},
		"swap":          {"variables = {x = 1, y = 2}\n" + `nodes.a = {set = {X = "y", y = "x"}, emit = {name = "a", value = "10 * x + y"}}`, "2", "1:a=21"},
	} {
		if got := play(t, scriptOf(c.text), new(gameplay.Progress[Hero]), c.moves); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestProgressGoesOnUnderAnEditedScript(t *testing.T) {
	var p gameplay.Progress[Hero]
	old := scriptOf(sample("wolves"))
	play(t, old, &p, "yes wolf wolf wolf 31 talk 5")
	if hurried, _ := old.Variable(&p, "hurried"); hurried != 1 || p.Count("kill") != 3 || p.Done("reward") {
		t.Errorf("got %+v", p)
	}
	edited := scriptOf(`
		variables = {bonus = 7, pelts = 0}
		nodes.reward = {after = "report", delay = "9s", emit = {name = "pay", value = "pelts + bonus"}}
		nodes.gossip = {after = "report", emit = "new"}
		nodes.report = {emit = "again"}`)
	if got := play(t, edited, &p, "60"); got != "1:new 10:pay=10" {
		t.Errorf("got %q", got)
	}
	if got := edited.Strays(&p); !slices.Equal(got, []string{"offer", "accept", "kill", "howl", "hurried"}) {
		t.Errorf("the strays are %v", got)
	}
}

func TestRefusals(t *testing.T) {
	var p gameplay.Progress[Hero]
	script := must(gameplay.LoadScript[Hero](file(`nodes.fuse = {on = "yes", repeat = true, delay = "1s"}`), "f.toml", vocabulary))
	play(t, script, &p, strings.Repeat("yes ", 1024))
	for signal, want := range map[string]error{"yes": gameplay.CodeLimit, "yse": gameplay.CodeMisuse} {
		if err := script.Signal(&p, Hero{}, signal, nil); !errors.Is(err, want) {
			t.Errorf("%s gave %v", signal, err)
		}
	}
	if play(t, script, &p, "60"); p.Count("fuse") != 1024 {
		t.Errorf("%d fuses burnt down", p.Count("fuse"))
	}
}

func TestMistakesInScripts(t *testing.T) {
	var many strings.Builder
	for i := range 1024 + 1 {
		fmt.Fprintf(&many, "[nodes.n%d]\n", i)
	}
	for _, c := range [][3]string{
		{`after = "offer"`, `after = ["offer", "ofer"]`, `:10: nodes.accept.after[1]: unknown node "ofer"; the nearest is offer`},
		{`after = "offer"`, `after_all = ["offer", "reward"]`, ":9: nodes.accept: can never open"},
		{`label = "I will."`, `after_all = "offer"`, ":12: nodes.accept.after_all: a node has after or after_all"},
		{`on = "yes"`, `on = "yse"`, `:11: nodes.accept.on: unknown signal "yse"; the nearest is yes`},
		{`on = "yes"`, `on = ""`, "the signal needs a name"},
		{`name = "pay"`, `name = "pat"`, `:43: nodes.reward.emit[1].name: unknown effect "pat"; the nearest is pay`},
		{`name = "pay", `, ``, ":43: nodes.reward.emit[1]: the effect needs a name"},
		{`pelts * level`, `hurried`, "the value must be a number"},
		{`set.pelts`, `set.gold`, `:19: nodes.kill.set.gold: unknown variable "gold"`},
		{`"count(howl) < 2"`, `1`, "the value must be true or false"},
		{`count(howl)`, `count(owl)`, `unknown node "owl"`},
		{`count(howl)`, `count()`, "expected the name of a node"},
		{`"2s"`, `2`, ":31: nodes.dusk.wait: "},
		{`"2s"`, `"-2s"`, "must not be negative"},
		{`wait = "2s"`, `repeat = true`, ":30: nodes.dusk.choice: a node that repeats"},
		{`"outcome"`, `"outcom"`, `:23: nodes.report.choice: unknown choice "outcom"; the nearest is outcome`},
		{`choice = "outcome"`, ``, `:30: nodes.dusk.choice: no other node has the choice "outcome"`},
		{`delay`, `dealy`, ":42: nodes.reward.dealy: unknown key; the nearest is delay"},
		{`pelts = 0`, `pelts = "none"`, ":2: variables.pelts: "},
		{`[nodes.offer]`, many.String(), "at most 1024 nodes"},
	} {
		_, err := gameplay.LoadScript[Hero](file(strings.Replace(sample("wolves"), c[0], c[1], 1)), "f.toml", vocabulary)
		expectMistake(t, err, c[2])
	}
}

func TestEmptyListIsNoLicenceToBegin(t *testing.T) {
	for _, key := range []string{"on", "after", "after_all"} {
		_, err := gameplay.LoadScript[Hero](file("nodes.a."+key+" = []"), "f.toml", gameplay.Vocabulary{})
		expectMistake(t, err, "f.toml:1: nodes.a."+key+": the list is empty")
	}
}
