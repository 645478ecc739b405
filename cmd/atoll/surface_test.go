package main

import (
	"encoding"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/internal/settings"
)

var update = flag.Bool("update", false, "add what is new to "+surfaceFile)

const surfaceFile = "testdata/surface.txt"

// A surface is all that users' scripts and world files can name, each with its type.
type surface map[string]string

func TestTheCommandLineKeepsItsSurface(t *testing.T) {
	t.Parallel()
	now := surface{}
	now.addCommands(t)
	now.addModels()
	now.addOutputs(t)

	kept := surface{}
	for line := range strings.Lines(contents(t, surfaceFile)) {
		name, kind, _ := strings.Cut(strings.TrimSpace(line), ": ")
		kept[name] = kind
	}
	broken, added := now.compare(kept)
	for _, problem := range broken {
		t.Errorf("%s; users rely on what %s lists, so bring it back", problem, surfaceFile)
	}
	if *update && !t.Failed() {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(now)) {
			fmt.Fprintf(&text, "%s: %s\n", name, now[name])
		}
		if err := os.WriteFile(surfaceFile, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("these are new; to keep them for good, run go test ./cmd/atoll -run Surface -update:\n%s", strings.Join(added, "\n"))
	}
}

func TestAChangedSurfaceIsNoticed(t *testing.T) {
	broken, added := surface{"a": "text", "b": "number", "d": "list"}.compare(surface{"a": "text", "b": "text", "c": "switch"})
	if want := []string{"b was text, and is now number", "c has gone"}; !slices.Equal(broken, want) || !slices.Equal(added, []string{"d"}) {
		t.Errorf("got %q and %q, want %q and d", broken, added, want)
	}
}

func (s surface) compare(kept surface) (broken, added []string) {
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		if kind, ok := s[name]; !ok {
			broken = append(broken, name+" has gone")
		} else if kind != kept[name] {
			broken = append(broken, fmt.Sprintf("%s was %s, and is now %s", name, kept[name], kind))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if _, ok := kept[name]; !ok {
			added = append(added, name)
		}
	}
	return broken, added
}

var (
	commandInHelp  = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	argumentInHelp = regexp.MustCompile(`(?m)^  (\[?)<\w+>\]?  `)
	flagInHelp     = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[\w-]+)(?:=(\S+))?(?:  |$)`)
)

// addCommands reads the help, so the type of a flag is the form that it shows there.
func (s surface) addCommands(t *testing.T) {
	addFlags := func(command, help string) {
		for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
			if s[command+" "+match[1]] = match[2]; match[2] == "" {
				s[command+" "+match[1]] = "switch"
			}
		}
	}
	top := execute(t, 0, "--help")
	addFlags("atoll", top)
	for _, match := range commandInHelp.FindAllStringSubmatch(top, -1) {
		command, help := "atoll "+match[1], execute(t, 0, match[1], "--help")
		s[command] = "command"
		addFlags(command, help)
		delete(s, command+" --help")
		delete(s, command+" --version")
		for i, argument := range argumentInHelp.FindAllStringSubmatch(help, -1) {
			s[fmt.Sprint(command, " argument ", i+1)] = map[string]string{"": "required", "[": "optional"}[argument[1]]
		}
	}
}

func (s surface) addModels() {
	s["key model"], s["key ticks"] = "text", "whole number"
	s.addKeys("key ", atoll.Config{})
	for _, model := range program.Models {
		field := reflect.ValueOf(model).FieldByName // Each is a cli.Model of another type.
		name := "model " + field("Name").String()
		s[name] = "model"
		s.addKeys(name+" key params.", field("Defaults").Interface())
		for metric := range field("Metrics").Seq() {
			s[name+" metric "+metric.String()] = "number"
		}
		for _, backend := range field("backends").Seq2() {
			field := backend.Elem().FieldByName
			s.addKeys(name+" on "+field("Name").String()+" key backend.", reflect.Zero(field("Defaults").Type()).Interface())
		}
	}
}

func (s surface) addKeys(prefix string, config any) {
	for _, setting := range settings.List(config) {
		s[prefix+setting.Key] = kindOf(setting.Type)
	}
}

// kindOf returns a type as a file shows it.
func kindOf(typ reflect.Type) string {
	switch zero := reflect.Zero(typ); {
	case typ == reflect.TypeFor[time.Duration]():
		return "duration"
	case typ.Kind() == reflect.String || reflect.PointerTo(typ).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "text"
	case typ.Kind() == reflect.Pointer:
		return kindOf(typ.Elem())
	case typ.Kind() == reflect.Bool:
		return "true or false"
	case zero.CanInt() || zero.CanUint():
		return "whole number"
	case zero.CanFloat():
		return "number"
	case typ.Kind() == reflect.Slice || typ.Kind() == reflect.Array:
		return "list of " + kindOf(typ.Elem())
	default:
		return "table"
	}
}

// addOutputs has the keys of --json and the headers of CSV files.
func (s surface) addOutputs(t *testing.T) {
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	for model, size := range map[string]string{"boids": "boids", "circles": "agents", "life": "side", "nbody": "bodies"} {
		execute(t, 0, "init", model, in(model))
		execute(t, 0, "run", in(model), "--set=params."+size+"=16", "--ticks=0", "--out", in("out.csv"), "--save", in(model+".snap"))
		s["model "+model+" csv"], _, _ = strings.Cut(contents(t, in("out.csv")), "\n")
	}
	small := []string{in("nbody"), "--set=params.bodies=16", "--ticks=1"}
	s["atoll sweep csv"], _, _ = strings.Cut(execute(t, 0, append([]string{"sweep", "--vary=clock.step=1"}, small...)...), "\n")

	addJSON := func(name string, status int, arguments ...string) {
		s.addJSON(t, "json of "+name+" ", execute(t, status, append(arguments, "--json")...))
	}
	addJSON("run", 0, append([]string{"run", "--save", in("later.snap"), "--record", in("log")}, small...)...)
	addJSON("verify", 0, append([]string{"verify", "--shards=2"}, small...)...)
	addJSON("replay", 0, "replay", in("log"))
	addJSON("diff", 1, "diff", in("nbody.snap"), in("later.snap"))
	addJSON("inspect snapshot", 0, "inspect", in("later.snap"))
	addJSON("inspect log", 0, "inspect", in("log"))
	addJSON("inspect module", 0, "inspect", "../../examples/nbody/wasm/guest/gravity.wasm")
	spread, _ := json.Marshal(map[string]any{"nodes": []cli.NodeShare{{}}})
	s.addJSON(t, "json of run ", string(spread))
}

func (s surface) addJSON(t *testing.T, prefix, text string) {
	var (
		root any
		walk func(path string, value any)
	)
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		t.Fatalf("%s: %v in %q", prefix, err, text)
	}
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, part := range value {
				walk(path+"."+key, part)
			}
		case []any:
			if s[path] = "list"; len(value) > 0 && !strings.HasSuffix(path, ".schema") {
				walk(path+"[]", value[0])
			}
		case nil:
		default:
			if !strings.HasSuffix(path, ".schema") { // It has the shape of the component.
				s[path] = kindOf(reflect.TypeOf(value))
			}
		}
	}
	walk(prefix, root)
}
