package ecs_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
)

type (
	shipV1 struct {
		Hull int16
		Fuel float32
		Name string
	}
	shipV2 struct {
		Name   string
		Fuel   float64
		Armour int64
		Crew   int
	}
	shipV3 struct{ Litres int }
)

// fleet returns a snapshot of 10 ships, of which every third is frozen and
// every second has a sparse Health.
func fleet(t *testing.T) ([]byte, []ecs.Entity) {
	w := newWorld(t, sharded(1))
	check(t, ecs.Declare(w, ecs.Component[shipV1]{Name: "ship"}))
	check(t, ecs.Declare(w, ecs.Component[Health]{Sparse: true}))
	var ships []ecs.Entity
	for i := range 10 {
		e := must(ecs.Spawn(w, shipV1{int16(i), 1.5, fmt.Sprint("s", i)}))
		if ships = append(ships, e); i%3 == 0 {
			check(t, ecs.Set(w, e, Frozen{}))
		}
		if i%2 == 0 {
			check(t, ecs.Set(w, e, Health(i)))
		}
	}
	return save(t, w), ships
}

func laterWorld[Ship any](t *testing.T, config ecs.Config, ship ecs.Component[Ship]) *ecs.World {
	w := newWorld(t, config)
	check(t, errors.Join(ecs.Declare(w, ship), ecs.Declare(w, ecs.Component[Health]{Sparse: true}), ecs.Declare(w, ecs.Component[Frozen]{})))
	return w
}

func TestFieldsMatchByName(t *testing.T) {
	file, ships := fleet(t)
	w := laterWorld(t, sharded(2), ecs.Component[shipV2]{Name: "vessel", Default: shipV2{Armour: 99, Crew: 4}})
	refused(t, loadInto(t, w, file, ecs.Migration{}), ecs.CodeSnapshot, `knows no "ship"`, "Renamed or Dropped")
	renamed := map[string]string{"ship": "vessel"}
	refused(t, loadInto(t, w, file, ecs.Migration{Renamed: renamed}), ecs.CodeSnapshot, "component ship", "Hull")
	equal(t, "entities after refusals", w.Len(), 0)

	check(t, loadInto(t, w, file, ecs.Migration{Renamed: renamed, Dropped: []string{"ship.Hull"}}))
	equal(t, "with a field dropped", get[shipV2](w, ships[7]), shipV2{"s7", 1.5, 99, 4})
	renamed["ship.Hull"] = "Armour"
	check(t, loadInto(t, w, file, ecs.Migration{Renamed: renamed}))
	equal(t, "with it renamed", get[shipV2](w, ships[6]), shipV2{"s6", 1.5, 6, 4})
	equal(t, "frozen", must(w.Count(ecs.With[Frozen]{}, ecs.With[shipV2]{})), 4)
	check(t, loadInto(t, w, save(t, w), ecs.Migration{Renamed: renamed}))
	equal(t, "rules that match nothing", get[shipV2](w, ships[6]), shipV2{"s6", 1.5, 6, 4})
}

func TestComponentsAreDroppedOrStoredOtherwise(t *testing.T) {
	file, ships := fleet(t)
	for _, dropped := range [][]string{nil, {"ecs_test.Frozen"}, {"ship", "ecs_test.Health"}} {
		w := newWorld(t, sharded(2))
		if len(dropped) < 2 {
			check(t, errors.Join(ecs.Declare(w, ecs.Component[shipV1]{Name: "ship", Sparse: true}), ecs.Declare(w, ecs.Component[Health]{})))
		}
		if len(dropped) != 1 {
			check(t, ecs.Declare(w, ecs.Component[Frozen]{}))
		}
		check(t, loadInto(t, w, file, ecs.Migration{Dropped: dropped}))
		check(t, loadInto(t, w, save(t, w), ecs.Migration{}))
		equal(t, "entities", fmt.Sprint(slices.Collect(w.Entities())), fmt.Sprint(ships))
		for i, e := range ships {
			var ship shipV1
			var health Health
			if len(dropped) < 2 {
				ship, health = shipV1{int16(i), 1.5, fmt.Sprint("s", i)}, Health(i*(1-i%2))
			}
			equal(t, "ship", get[shipV1](w, e), ship)
			equal(t, "health", get[Health](w, e), health)
			equal(t, "frozen", ecs.Has[Frozen](w, e), i%3 == 0 && len(dropped) != 1)
		}
	}
}

func TestADroppedNameCanBeUsedAgain(t *testing.T) {
	file, ships := fleet(t)
	m := ecs.Migration{Dropped: []string{"ship"}}
	w := laterWorld(t, sharded(2), ecs.Component[Score]{Name: "ship"})
	check(t, loadInto(t, w, file, m))
	equal(t, "ships that do not fit", must(w.Count(ecs.With[Score]{})), 0)
	check(t, ecs.Set(w, ships[1], Score(7)))
	check(t, loadInto(t, w, save(t, w), m))
	equal(t, "the new type of that name", get[Score](w, ships[1]), 7)
}

func TestAnUpgradeOfNoKnownTypeIsRefused(t *testing.T) {
	file, _ := fleet(t)
	w := laterWorld(t, sharded(1), ecs.Component[shipV1]{Name: "ships"})
	m := ecs.Migration{
		Version: 1, Renamed: map[string]string{"ship": "ships"},
		Upgrades: []ecs.Upgrade{ecs.UpgradeTo(1, "ship", func(s shipV1) shipV1 { return shipV1{Fuel: s.Fuel * 4} })},
	}
	refused(t, loadInto(t, w, file, m), ecs.CodeMisuse, `is of "ship"`, `"ships"`)
}

func TestARenameThatLeadsNowhereIsRefused(t *testing.T) {
	file, _ := fleet(t)
	w := laterWorld(t, sharded(1), ecs.Component[shipV1]{Name: "ship"})
	for from, to := range map[string]string{"shp.Hull": "Fuel", "ship.Hull": "Feul", "boat": "shop"} {
		refused(t, loadInto(t, w, file, ecs.Migration{Renamed: map[string]string{from: to}}), ecs.CodeMisuse, from, to)
	}
	// These are for snapshots older than this one.
	check(t, loadInto(t, w, file, ecs.Migration{
		Renamed: map[string]string{"boat": "ship", "boat.Tank": "Oil", "boat.Oil": "Fuel", "raft": "punt", "ship.Mast": "Sail"},
		Dropped: []string{"raft", "ship.Sail"},
	}))

	w = laterWorld(t, sharded(1), ecs.Component[shipV1]{Name: "vessel"})
	refused(t, loadInto(t, w, file, ecs.Migration{Renamed: map[string]string{"shap": "vessel"}}), ecs.CodeSnapshot, `the key "shap", which may mean "ship"`)
}

func TestALoadNamesEveryMissingDeclaration(t *testing.T) {
	file, _ := fleet(t)
	w := newWorld(t, sharded(1))
	refused(t, loadInto(t, w, file, ecs.Migration{}), ecs.CodeSnapshot,
		`ecs.Declare(world, ecs.Component[T]{Name: "ship"})`,
		"ecs.Declare(world, ecs.Component[ecs_test.Frozen]{})",
		"ecs.Declare(world, ecs.Component[ecs_test.Health]{Sparse: true})")
}

func TestChildOfNeedsNoDeclaration(t *testing.T) {
	w, other := newWorld(t, sharded(1)), newWorld(t, sharded(1))
	parent := must(ecs.Spawn(w, Health(1)))
	child := must(ecs.Spawn(w, ecs.Parent(parent)))
	check(t, ecs.Declare(other, ecs.Component[Health]{}))
	check(t, loadInto(t, other, save(t, w), ecs.Migration{}))
	equal(t, "the child lives", other.Alive(child), true)
	other.Despawn(parent)
	equal(t, "it outlives its parent", other.Alive(child), false)
}

func TestUpgradesApplyOnceAndInOrder(t *testing.T) {
	file, ships := fleet(t)
	m := ecs.Migration{Version: 2, Upgrades: []ecs.Upgrade{
		ecs.UpgradeTo(2, "ship", func(s shipV2) shipV3 { return shipV3{int(s.Fuel*10) + s.Crew} }),
		ecs.UpgradeTo(1, "ship", func(s shipV1) shipV2 { return shipV2{Fuel: float64(s.Fuel), Crew: int(s.Hull)} }),
	}}
	w := laterWorld(t, sharded(2), ecs.Component[shipV3]{Name: "ship"})
	check(t, loadInto(t, w, file, m))
	equal(t, "upgraded", get[shipV3](w, ships[4]), shipV3{19})

	var current bytes.Buffer
	check(t, capture(t, w).Write(&current, ecs.Label{Version: 2}))
	check(t, loadInto(t, w, current.Bytes(), m))
	equal(t, "loaded again", get[shipV3](w, ships[4]), shipV3{19})
	refused(t, loadInto(t, w, current.Bytes(), ecs.Migration{Version: 1}), ecs.CodeSnapshot, "version 2")
	m.Version = 1
	refused(t, loadInto(t, w, file, m), ecs.CodeMisuse, "Migration.Version")

	m.Upgrades = []ecs.Upgrade{ecs.UpgradeTo(1, "ship", func(shipV1) shipV3 { panic("no way") })}
	if err := loadInto(t, w, file, m); err == nil || get[shipV3](w, ships[4]) != (shipV3{19}) {
		t.Fatalf("an upgrade that panics gave %v", err)
	}
}

func TestRepair(t *testing.T) {
	file, ships := fleet(t)
	config := sharded(1)
	config.Actors = must(actors.NewSystem(actors.Config{}))
	w := laterWorld(t, config, ecs.Component[shipV1]{Name: "ship"})
	before := must(ecs.Spawn(w, Health(3)))
	var failure error
	m := ecs.Migration{Repair: func(w *ecs.World, healed func(ecs.Entity, string)) error {
		healed(ships[0], "it had no hull")
		return errors.Join(failure, ecs.Set(w, ships[0], shipV1{Hull: 1}))
	}}

	failure = errors.New("beyond repair")
	refused(t, loadInto(t, w, file, m), ecs.CodeSnapshot, "beyond repair")
	equal(t, "world after a failed repair", fmt.Sprint(w.Len(), get[Health](w, before)), "1 3")

	failure = nil
	check(t, loadInto(t, w, file, m))
	equal(t, "hull", get[shipV1](w, ships[0]).Hull, 1)
	check(t, config.Actors.Close(t.Context())) // It publishes what has been reported.
	records := config.Actors.Diagnostics().Records()
	equal(t, "reports", len(records), 1)
	refused(t, records[0], ecs.CodeRepaired, "0v1", "it had no hull")
}
