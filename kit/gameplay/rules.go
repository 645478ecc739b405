package gameplay

import (
	"cmp"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/circuit/graphfile"
)

// Rules decide on actions, from facts of the struct type F.
type Rules[F any] struct {
	path    string
	actions map[string]*action
	names   []string
	judges  sync.Pool
}

// Verdict is the decision on an action.
type Verdict struct {
	Allowed bool
	// Because is the reason that the deciding rule gives, or else its condition.
	Because string
}

// action is a circuit that finds the deciding rule.
type action struct {
	program
	index    int
	at       graphfile.Node
	decision circuit.Out[*rule]
	wires    map[*symbol]wire
	uses     map[graphfile.Node][]*symbol
}

type rule struct {
	Verdict
	at graphfile.Node // its condition
}

// judge is the memory of one goroutine at a time.
type judge[F any] struct {
	facts   F
	scene   scene
	runners []*circuit.Runner // by action
}

// LoadRules reads a TOML file. For each action, the first rule that holds
// decides, and if none does the action is denied:
//
//	[actions]
//	buy = [
//		{ needs = "trade" },
//		{ deny = "gold < price", because = "You cannot afford it." },
//		{ allow = true },
//	]
//
// An error in the file names its line and the nearest valid name.
func LoadRules[F any](files fs.FS, path string) (*Rules[F], error) {
	s, sections, err := open[F](files, path, "define", "actions")
	if err != nil {
		return nil, err
	}
	entries, err := sections["actions"].Entries()
	if err := cmp.Or(err, s.define(sections["define"])); err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, empty(path, "actions")
	}
	r := &Rules[F]{path: path, actions: map[string]*action{}}
	for i, entry := range entries {
		r.actions[entry.Key()] = &action{index: i, at: entry}
		r.names = append(r.names, entry.Key())
	}
	for _, name := range r.names {
		a, b := r.actions[name], rulesBuilder{s.newBuilder(name), r.actions, r.names, map[*action]circuit.Out[*rule]{}, nil}
		a.decision, a.wires, a.uses = b.decide(a), b.wires, b.uses
		if a.program, err = b.finish(); err != nil {
			return nil, err
		}
	}
	r.judges.New = func() any {
		j := &judge[F]{runners: make([]*circuit.Runner, len(entries))}
		j.scene.facts = reflect.ValueOf(&j.facts).Elem()
		return j
	}
	return r, nil
}

// Actions returns the names of the actions, in the order of the file.
func (r *Rules[F]) Actions() []string { return slices.Clone(r.names) }

// Check decides on an action. It fails only if there is no such action, and
// otherwise allocates nothing once the goroutine is warm.
func (r *Rules[F]) Check(name string, facts F) (Verdict, error) {
	j := r.judges.Get().(*judge[F])
	defer r.judges.Put(j)
	a, runner, err := r.run(j, name, facts)
	if err != nil {
		return Verdict{}, err
	}
	return a.decision.Get(runner).Verdict, nil
}

// Explain is Check for the author of the rules. It gives the place of the
// deciding rule, and the value of each name that it rests on:
//
//	shop.toml:7: buy is denied: You cannot afford it. (Gold = 3, Price = 5)
func (r *Rules[F]) Explain(name string, facts F) (string, error) {
	j := r.judges.Get().(*judge[F])
	defer r.judges.Put(j)
	a, runner, err := r.run(j, name, facts)
	if err != nil {
		return "", err
	}
	decision, outcome := a.decision.Get(runner), "denied"
	if decision.Allowed {
		outcome = "allowed"
	}
	var values []string
	seen := map[*symbol]bool{}
	for queue := slices.Clone(a.uses[decision.at]); len(queue) > 0; queue = queue[1:] {
		if sym := queue[0]; !seen[sym] {
			seen[sym] = true
			values = append(values, sym.name+" = "+show(a.wires[sym], runner))
			queue = append(queue, a.uses[sym.at]...)
		}
	}
	text := fmt.Sprintf("%s: %s is %s: %s", decision.at.Place(), name, outcome, decision.Because)
	if values != nil {
		text += " (" + strings.Join(values, ", ") + ")"
	}
	return text, nil
}

func show(w wire, runner *circuit.Runner) string {
	switch w := w.(type) {
	case circuit.Out[bool]:
		return fmt.Sprint(w.Get(runner))
	case circuit.Out[string]:
		return fmt.Sprintf("%q", w.Get(runner))
	default:
		return fmt.Sprint(w.(circuit.Out[float64]).Get(runner))
	}
}

func (r *Rules[F]) run(j *judge[F], name string, facts F) (*action, *circuit.Runner, error) {
	a := r.actions[name]
	if a == nil {
		return nil, nil, failure(CodeMisuse, "%s has no action %q", r.path, name)
	}
	j.facts = facts
	err := a.run(&j.runners[a.index], &j.scene)
	return a, j.runners[a.index], err
}

// rulesBuilder builds the circuit of one action, with those that it needs.
type rulesBuilder struct {
	*builder
	actions map[string]*action
	names   []string
	built   map[*action]circuit.Out[*rule]
	needing []string
}

func (b *rulesBuilder) decide(a *action) circuit.Out[*rule] {
	if out, ok := b.built[a]; ok {
		return out
	}
	b.needing = append(b.needing, a.at.Key())
	var holding []circuit.Source[*rule]
	for _, item := range a.at.Items() {
		if b.chips++; b.chips > maxChips {
			b.fail(item.Errorf("the rules of the file have more than %d parts", maxChips))
		}
		if b.err == nil {
			holding = append(holding, b.rule(a, item))
		}
	}
	b.needing = b.needing[:len(b.needing)-1]
	holding = append(holding, constant(b.builder, &rule{Verdict{Because: "no rule allows " + a.at.Key()}, a.at}))
	first := func(rules []*rule) *rule { return cmp.Or(rules...) }
	b.built[a] = circuit.FuncN(b.circuit, a.at.Key(), len(holding), first).From(holding...).Out
	return b.built[a]
}

// rule returns a wire that carries the rule while it holds, and otherwise nil.
func (b *rulesBuilder) rule(of *action, at graphfile.Node) circuit.Source[*rule] {
	fields, err := at.Fields("allow", "deny", "needs", "because")
	b.fail(err)
	because := decode[string](b.builder, fields["because"])
	if delete(fields, "because"); len(fields) != 1 {
		b.fail(at.Errorf("a rule has one of allow, deny and needs"))
		return nil
	}
	if fields["needs"].Exists() {
		return b.need(fields["needs"], because)
	}
	test := cmp.Or(fields["allow"], fields["deny"])
	holds := b.condition(test)
	b.uses[of.at] = append(b.uses[of.at], b.uses[test]...) // If no rule holds, all are the reason.
	if because == "" && graphfile.Is[string](test) {
		because = decode[string](b.builder, test)
	}
	r := &rule{Verdict{fields["allow"].Exists(), cmp.Or(because, "no earlier rule holds")}, test}
	return circuit.Func1(b.circuit, "rule", func(holds bool) *rule {
		if holds {
			return r
		}
		return nil
	}).From(holds)
}

// need passes on the denial of another action.
func (b *rulesBuilder) need(at graphfile.Node, because string) circuit.Source[*rule] {
	name := decode[string](b.builder, at)
	if b.actions[name] == nil {
		b.fail(at.Unknown("action", name, b.names))
		return nil
	}
	if i := slices.Index(b.needing, name); i >= 0 {
		b.fail(at.Errorf("actions form a cycle: %s > %s", strings.Join(b.needing[i:], " > "), name))
		return nil
	}
	if len(b.needing) > maxDepth {
		b.fail(at.Errorf("actions need each other more than %d deep", maxDepth))
		return nil
	}
	own := &rule{Verdict{Because: because}, at}
	return circuit.Func1(b.circuit, "needs", func(other *rule) *rule {
		switch {
		case other.Allowed:
			return nil
		case because != "":
			return own
		default:
			return other
		}
	}).From(b.decide(b.actions[name]))
}
