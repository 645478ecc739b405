package ecs_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
)

type (
	Weapon struct {
		Damage   uint8
		Cooldown time.Duration
		MuzzleAt linalg.Vec3
	}
	Nickname struct{ Text string }
	Patrol   []Position
	Visible  bool
)

func ExampleWorld_LoadPrefabs() {
	world := must(ecs.NewWorld(ecs.Config{}))
	defer world.Close(context.Background())
	if err := errors.Join(ecs.Declare(world, ecs.Component[Health]{}), ecs.Declare(world, ecs.Component[Position]{})); err != nil {
		panic(err)
	}
	files := fstest.MapFS{"units.toml": {Data: []byte(`
		[unit]
		Health = 100
		Position = [0, 0, 1]

		[guard]
		extends = "unit"
		Position.x = 5
		children.dog = { extends = "unit", Health = 30 }`)}}

	prefabs := must(world.LoadPrefabs(files, "*.toml"))
	must(must(prefabs.Get("guard")).Spawn(ecs.ValueOf(Health(80))))
	for e := range world.Entities() {
		position := get[Position](world, e)
		fmt.Println(get[Health](world, e), position.X, position.Z, ecs.Has[ecs.ChildOf](world, e))
	}
	// Output:
	// 80 5 1 false
	// 30 0 1 true
}

func prefabWorld(t *testing.T) *ecs.World {
	t.Helper()
	w := newWorld(t, ecs.Config{})
	check(t, errors.Join(
		ecs.Declare(w, ecs.Component[Health]{Default: 50}),
		ecs.Declare(w, ecs.Component[Position]{}),
		ecs.Declare(w, ecs.Component[Frozen]{Sparse: true}),
		ecs.Declare(w, ecs.Component[Score]{Within: ecs.With[Frozen]{}}),
		ecs.Declare(w, ecs.Component[Weapon]{Name: "combat.gun", Default: Weapon{Damage: 3, Cooldown: time.Second}}),
		ecs.Declare(w, ecs.Component[Backpack]{Default: Backpack{Items: []string{"map"}}}),
		ecs.Declare(w, ecs.Component[Nickname]{}),
		ecs.Declare(w, ecs.Component[Patrol]{}),
		ecs.Declare(w, ecs.Component[Visible]{Default: true}),
		ecs.Declare(w, ecs.Component[Follows]{}),
	))
	must(w.Define("weights", must(layout.Array(layout.Of[float32](), 3))))
	must(w.Define("ai.mood", must(layout.Struct(layout.Field{Name: "Anger", Type: layout.Of[float32]()}, layout.Field{Name: "Fear", Type: layout.Of[float32]()}))))
	must(w.Define("music.mood", layout.Of[float32]()))
	return w
}

func loadPrefabs(w *ecs.World, text string) (ecs.Prefabs, error) {
	return w.LoadPrefabs(fstest.MapFS{"units.toml": {Data: []byte(text)}}, "units.toml")
}

func spawnFrom(t *testing.T, w *ecs.World, text, name string) ecs.Entity {
	t.Helper()
	prefabs, err := loadPrefabs(w, text)
	check(t, err)
	return must(must(prefabs.Get(name)).Spawn())
}

func reads[T any](t *testing.T, text string, want T) {
	t.Helper()
	w := prefabWorld(t)
	got, ok := ecs.Get[T](w, spawnFrom(t, w, "[a]\n"+text, "a"))
	equal(t, text, fmt.Sprintf("%#v %v", got, ok), fmt.Sprintf("%#v true", want))
}

func TestPrefabFileValues(t *testing.T) {
	for _, key := range []string{"Health", "health", `"ecs_test.Health"`, "ecs_test.Health"} {
		reads(t, key+" = 7", Health(7))
	}
	for _, key := range []string{"Weapon", "gun", `"combat.gun"`, "combat.gun"} {
		reads(t, key+".muzzle_at = [0, 1, 0]", Weapon{3, time.Second, linalg.Vec3{Y: 1}})
	}
	for _, text := range []string{"Position = [1, 0, 2.5]", "Position = {x = 1, Z = 2.5}", "[a.Position]\nx = 1\nz = 2.5"} {
		reads(t, text, Position{linalg.Vec3{X: 1, Z: 2.5}})
	}
	for _, text := range []string{"Patrol = [[1, 0, 0], {y = 2}]", "[[a.Patrol]]\nx = 1\n[[a.Patrol]]\ny = 2"} {
		reads(t, text, Patrol{{linalg.Vec3{X: 1}}, {linalg.Vec3{Y: 2}}})
	}
	reads(t, "Health = {}", Health(50))
	reads(t, "Frozen = true", Frozen{})
	reads(t, "[a.Frozen]", Frozen{})
	reads(t, "Visible = false", Visible(false))
	reads(t, `Nickname = "Zoë"`, Nickname{"Zoë"})
	reads(t, `Weapon.cooldown = "250ms"`, Weapon{Damage: 3, Cooldown: 250 * time.Millisecond})
	reads(t, `Backpack.counts = {"a.b" = 2}`, Backpack{[]string{"map"}, map[string]int{"a.b": 2}})
}

func TestPrefabFileComponentsDefinedAtRunTime(t *testing.T) {
	w := prefabWorld(t)
	e := spawnFrom(t, w, "[a]\nweights = [1, 2, 3.5]\nai.mood.fear = 0.5\nmusic.mood = 4", "a")
	for name, want := range map[string]string{"weights": "[1 2 3.5]", "ai.mood": "[0 0.5]", "music.mood": "[4]"} {
		column, _ := must(w.Component(name)).Get(e)
		equal(t, name, fmt.Sprint(column.Float32s()), want)
	}
}

const army = `
# A base may come after its users.
[captain]
extends = ["soldier", "statue"]
Weapon.damage = 9
Backpack.items = ["sword"]

[soldier]
Health = 10
Weapon = { cooldown = "2s" }
Backpack.counts.coins = 1

[statue]
Health = 20
Frozen = true
Score = 5

[thawed]
extends = "captain"
without = "Weapon"
Frozen = false
`

func TestPrefabsExtendOthers(t *testing.T) {
	w := prefabWorld(t)
	prefabs := must(loadPrefabs(w, army))
	equal(t, "names", fmt.Sprint(prefabs.Names()), "[captain soldier statue thawed]")
	for name, want := range map[string]string{
		"soldier": "10 3 2s {[map] map[coins:1]} false false",
		"captain": "20 9 2s {[sword] map[coins:1]} true true",
		"thawed":  "20 0 0s {[sword] map[coins:1]} false false",
	} {
		e := must(must(prefabs.Get(name)).Spawn())
		weapon := get[Weapon](w, e)
		got := fmt.Sprint(get[Health](w, e), weapon.Damage, weapon.Cooldown, get[Backpack](w, e), ecs.Has[Frozen](w, e), ecs.Has[Score](w, e))
		equal(t, name, got, want)
	}
	equal(t, "the default", fmt.Sprint(ecs.Default[Backpack](w)), "{[map] map[]}")
	_, err := prefabs.Get("captian")
	refused(t, err, ecs.CodeMisuse, `the nearest is "captain"`)
}

func TestPrefabFileChildren(t *testing.T) {
	const text = `
		wheel = { Health = 1 }
		cart = { Health = 2, children = ["wheel", "wheel", { Health = 3 }] }
		left.extends = "cart"
		right.extends = "cart"
		both.extends = ["left", "right"]

		[train]
		Health = 4
		[[train.children]]
		extends = "cart"
		[[train.children.children]]
		Health = 5
		[[train.children]]
		[train.children.Health]

		[tank]
		Health = 6
		children.turret = { Health = 7, children.gun.Health = 8 }
		children.spare = "wheel"
		children.flag.Health = 9

		[wreck]
		extends = "tank"
		children.turret.children.gun.Health = 0
		children.spare = false
		children.flag.extends = "cart"
		children.crow.Health = 10`
	for name, want := range map[string]string{
		"cart":  "2 [1 1 3]",
		"both":  "2 [1 1 3]",
		"train": "4 [2 [1 1 3 5] 50]",
		"tank":  "6 [7 [8] 1 9]",
		"wreck": "6 [7 [0] 2 [1 1 3] 10]",
	} {
		w := prefabWorld(t)
		equal(t, name, family(w, spawnFrom(t, w, text, name)), want)
	}
}

func TestPrefabFilesAsPeopleSaveThem(t *testing.T) {
	checksum := func(text string) ecs.Checksum {
		w := prefabWorld(t)
		spawnFrom(t, w, text, "captain")
		return must(w.Checksum())
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(army, "\n", "\r\n"),
		"byte order mark": "\ufeff" + army,
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(army)),
		"spaces":          strings.ReplaceAll(army, "\n", " \n\n\t"),
		"lower case":      strings.ToLower(army),
		"capitals":        strings.NewReplacer("extends", "Extends", "damage", "DAMAGE", "Health", "HEALTH").Replace(army),
		"quoted numbers":  strings.ReplaceAll(army, "20", `"20"`),
	} {
		equal(t, name, checksum(text), checksum(army))
	}
}

func TestBadPrefabFilesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\n\nHelth = 1":                                              `:3: a.Helth: unknown component; the nearest is "Health"`,
		"[a]\nextend = 'b'":                                             `:2: a.extend: unknown component; the nearest is "extends"`,
		"[a]\ncombat.gnu = {}":                                          `:2: a.combat.gnu: unknown component; the nearest is "combat.gun"`,
		"[a]\nwithout = ['Frozn']":                                      `:2: a.without[0]: unknown component; the nearest is "Frozen"`,
		"[a]\nmood = 1":                                                 `:2: a.mood: could be "ai.mood" or "music.mood"`,
		"[a.Weapon]\ndamage = 1\ncooldwn = '1s'":                        ":3: a.Weapon.cooldwn: unknown field; the nearest is cooldown",
		"[a]\nWeapon.damage = 256":                                      ":2: a.Weapon.damage: must be at most 255",
		"[a]\nHealth = 1.5":                                             ":2: a.Health: must be a whole number",
		"[a]\nHealth = 1\nhealth = 2":                                   ":3: a.health: is also set at units.toml:2",
		"[a.Position]\nx = 1\nX = 2":                                    ":3: a.Position.X: is also set at units.toml:2",
		"[a]\nPosition = [1, 2]":                                        ":2: a.Position: must have 3 items (x, y, z), not 2",
		"[a]\nPosition = 1":                                             ":2: a.Position: must be a table or list of x, y, z",
		"[a]\nweights = [1]":                                            ":2: a.weights: must have 3 items, not 1",
		"[a]\nPatrol = [\n[0, 0, 0],\n[0, nan, 0]]":                     ":4: a.Patrol[1][1]: must be a number",
		"[a]\nPatrol = [\n[0, 0, 0],\n[0, 0]]":                          ":4: a.Patrol[1]: must have 3 items",
		"[a.Backpack.counts]\nx = 1\ny = 'many'":                        ":3: a.Backpack.counts.y: must be a whole number",
		"[a]\nFrozen = 1":                                               ":2: a.Frozen: must be true or false",
		"[a]\nFollows = {}":                                             ":2: a.Follows: is a relation",
		"[orc]\n[a]\nextends = 'ork'":                                   `:3: a.extends: no prefab is named "ork"; the nearest is "orc"`,
		"[a]\nextends = 1":                                              ":2: a.extends: must be the name of a prefab",
		"[a]\nextends = 'a'":                                            ":2: a.extends: prefabs form a cycle: a > a",
		"a.extends='b'\nb.extends='c'\nc.children=['b']":                ":3: c.children[0]: prefabs form a cycle: b > c > b",
		"[[a.children]]\n[[a.children]]\nHelth = 1":                     ":3: a.children[1].Helth: unknown component",
		"a.children.arm = {}\n[b]\nextends = 'a'\nchildren.arn = false": `:4: b.children.arn: no child of that name is inherited; the nearest is "arm"`,
		"Health = 1":                                                    ":1: Health: must be a prefab",
		"[a]\n[a]":                                                      ":2: not valid TOML",
		"[a]\nextends = orc":                                            "write the value in quotes",
	} {
		_, err := loadPrefabs(prefabWorld(t), text)
		if !errors.Is(err, diagnostics.CodeBadSetting) || !strings.HasPrefix(err.Error(), "units.toml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error is %v, want %q", text, err, want)
		}
	}
}

func TestPrefabFileLimits(t *testing.T) {
	numbered := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format+"\n", i+1, i)
		}
		return text.String()
	}
	for want, text := range map[string]string{
		"the limit is 128 KiB":             strings.Repeat("#", ecs.MaxPrefabFileBytes+1),
		"limit of 64 levels":               "[a" + strings.Repeat(".children.a", ecs.MaxPrefabDepth) + "]",
		"units.toml:17: p16: a prefab has": "p0 = {}\n" + numbered(60, "p%d.children = ['p%d', 'p%[2]d']"),
		"limit of 1048576 components":      "p0 = {}\nb.children = [" + strings.Repeat("'p0',", 1025) + "]\nc.extends = [" + strings.Repeat("'b',", 1024) + "]",
	} {
		_, err := loadPrefabs(prefabWorld(t), text)
		refused(t, err, diagnostics.CodeBadSetting, want)
	}
}

func TestPrefabsFromSeveralFiles(t *testing.T) {
	w := prefabWorld(t)
	files := fstest.MapFS{
		"units/a.toml": {Data: []byte("[orc]\nextends = 'unit'")},
		"units/b.toml": {Data: []byte("[unit]\nHealth = 7")},
		"empty.toml":   {},
		"mod.toml":     {Data: []byte("\n[orc]")},
	}
	prefabs := must(w.LoadPrefabs(files, "units/*.toml", "units/a.toml", "empty.toml"))
	equal(t, "health", get[Health](w, must(must(prefabs.Get("orc")).Spawn())), 7)
	_, err := w.LoadPrefabs(files, "units/*.toml", "mod.toml")
	refused(t, err, diagnostics.CodeBadSetting, "units/a.toml:1: orc: is also defined at mod.toml:2")
	_, err = w.LoadPrefabs(files, "unit/*.toml")
	refused(t, err, fs.ErrNotExist, "unit/*.toml")
}

func FuzzLoadPrefabs(f *testing.F) {
	f.Add(army)
	f.Add("[[a.children]]\nPatrol = [[1, 2, 3], {x = 1}]\n[[a.children.children]]\n[a.children.ai.mood]\nfear = 1\n[b]\nchildren.x = 'a'")
	f.Fuzz(func(t *testing.T, text string) {
		w := prefabWorld(t)
		prefabs, err := loadPrefabs(w, text)
		if err != nil && !errors.Is(err, diagnostics.CodeBadSetting) {
			t.Fatal(err)
		}
		for _, name := range prefabs.Names() {
			if e, err := must(prefabs.Get(name)).Spawn(); !w.Alive(e) {
				refused(t, err, ecs.CodeComponent, "exists only within")
			}
		}
	})
}
