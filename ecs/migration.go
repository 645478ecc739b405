package ecs

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/suggest"
	"github.com/atoll/atoll/layout"
)

// Migration says how a snapshot from an earlier version of a program fits this
// one. The zero value lets added, reordered and widened fields load, and
// components become sparse or dense; it refuses whatever would lose data.
//
// Names are those in the snapshot, of components, resources, events, messages
// and kept state alike. A field follows its type: "game.Ship.Hull.Armour".
type Migration struct {
	// Version is written into snapshots. Raise it with each [Upgrade]. A snapshot
	// with a higher one is refused.
	Version int
	// Renamed gives the new name of a type, or of a field within its struct. A rule
	// that leads to no type or field of this program is refused.
	Renamed map[string]string
	// Dropped lists the types and fields whose data may be left behind. Data that
	// the world has a place for is loaded all the same, so a name can be used again.
	Dropped []string
	// Upgrades are applied in the order of their versions.
	Upgrades []Upgrade
	// Repair, if set, is called with the loaded world, to heal what no rule can.
	// Each call of healed is reported as a warning with [CodeRepaired]. An error
	// undoes the load.
	Repair func(w *World, healed func(e Entity, what string)) error
	// Reseed lets an engine load a snapshot that was made with another seed, to
	// branch off from it. It changes no saved value: a random.Purpose or Generator
	// in a resource goes on with the old seed's numbers until it is set again.
	Reseed bool
}

// Upgrade turns old values into new ones. Make one with [UpgradeTo].
type Upgrade struct {
	name     string
	version  int
	from, to *layout.Type
	// apply turns n encoded values, which old reads, into encoded new ones.
	apply func(old *layout.Converter, data []byte, n int) ([]byte, error)
}

// UpgradeTo returns an upgrade for the values with a name, after any renaming,
// in snapshots from before a [Migration.Version]. They are read into Old by the
// names of their fields. upgrade is called from several goroutines at once.
func UpgradeTo[Old, New any](version int, name string, upgrade func(Old) New) Upgrade {
	return Upgrade{name, version, layout.Of[Old](), layout.Of[New](), func(old *layout.Converter, data []byte, n int) ([]byte, error) {
		values, upgraded := make([]Old, n), make([]New, n)
		if err := decodeAll(old, layout.ColumnOf(values), data); err != nil {
			return nil, err
		}
		for i, value := range values {
			upgraded[i] = upgrade(value)
		}
		return layout.ColumnOf(upgraded).Encode(nil)
	}}
}

func decodeAll(c *layout.Converter, into layout.Column, data []byte) error {
	rest, err := c.Decode(into, data)
	if err == nil && len(rest) > 0 {
		return errors.New("bytes are left over")
	}
	return err
}

func (m *Migration) check(w *World, s *Snapshot) error {
	if s.head.Origin.Version > m.Version {
		return problem(CodeSnapshot, "the snapshot is from version $version$ of the model, and this is version $own$", s.head.Origin.Version, m.Version)
	}
	for _, u := range m.Upgrades {
		if u.version < 1 || u.version > m.Version {
			return problem(CodeMisuse, `the upgrade of "$name$" is to version $version$; that must be from 1 to Migration.Version, which is $own$`,
				u.name, u.version, m.Version)
		}
		// Under a wrong name it would do nothing, and old values might load as they are.
		if u.version > s.head.Origin.Version && !w.knows(u.name) && !m.drops(u.name) {
			return problem(CodeMisuse, `the upgrade to version $version$ is of "$name$", which the world does not know; `+
				"give the type's present name, and declare it$hint$", u.version, u.name, nearest(u.name, w.named))
		}
	}
	return nil
}

// checkRenames refuses a rule that no snapshot could make use of. Whether an old
// name is right cannot be told, since a snapshot may be from before or after it.
func (m *Migration) checkRenames(w *World) error {
	for _, from := range slices.Sorted(maps.Keys(m.Renamed)) {
		if to := m.Renamed[from]; !w.knows(to) && !m.drops(from) && !m.drops(to) && !m.renamesField(w, from, to) {
			return problem(CodeMisuse, `Migration.Renamed takes "$from$" to "$to$", which is neither a type that the world knows `+
				"nor a field of one; mend the spelling, or declare the type$hint$", from, to, nearest(to, w.named))
		}
	}
	return nil
}

// renamesField reports whether a path starts with a type that may have the field.
func (m *Migration) renamesField(w *World, path, field string) bool {
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		old, name := path[:i], m.rename(path[:i])
		// A later rule may take the field further, and an upgrade reads it into a type of its own.
		next := path[:strings.LastIndexByte(path, '.')+1] + field
		passes := m.Renamed[next] != "" || m.drops(next) || slices.ContainsFunc(m.Upgrades, func(u Upgrade) bool { return u.name == name })
		typ := w.typeNamed(name)
		if m.drops(old) || typ != nil && (passes || hasField(typ.Go(), field[strings.LastIndexByte(field, '.')+1:], map[reflect.Type]bool{})) {
			return true
		}
	}
	return false
}

// hasField looks for a field at any depth.
func hasField(t reflect.Type, name string, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name == name || hasField(field.Type, name, seen) {
				return true
			}
		}
	case reflect.Map:
		return hasField(t.Key(), name, seen) || hasField(t.Elem(), name, seen)
	case reflect.Array, reflect.Slice:
		return hasField(t.Elem(), name, seen)
	default:
	}
	return false
}

// misspelt returns a key of Renamed that is nearly, but not quite, a saved name.
func (m *Migration) misspelt(saved string) string {
	key := suggest.Nearest(saved, slices.Sorted(maps.Keys(m.Renamed)))
	if key == saved || levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(saved)) > 2 {
		return ""
	}
	return key
}

func (m *Migration) rename(name string) string { return cmp.Or(m.Renamed[name], name) }

func (m *Migration) drops(name string) bool { return slices.Contains(m.Dropped, name) }

// fieldsOf returns the rules for the fields of a type, under any of its names.
func (m *Migration) fieldsOf(names ...string) (changes layout.FieldChanges) {
	for _, name := range names {
		for path, renamed := range m.Renamed {
			if field, ok := strings.CutPrefix(path, name+"."); ok {
				put(&changes.Renamed, field, renamed)
			}
		}
		for _, path := range m.Dropped {
			if field, ok := strings.CutPrefix(path, name+"."); ok {
				changes.Dropped = append(changes.Dropped, field)
			}
		}
	}
	return changes
}

// passage is the way from saved values to those of a world: a converter before
// each upgrade, and one after the last.
type passage struct {
	upgrades   []Upgrade
	converters []*layout.Converter
}

func (m *Migration) passage(k savedKind, version int, to *layout.Type) (p passage, err error) {
	name, schema := m.rename(k.Name), k.Schema
	changes := m.fieldsOf(k.Name, name)
	p.upgrades = slices.DeleteFunc(slices.Clone(m.Upgrades), func(u Upgrade) bool { return u.name != name || u.version <= version })
	slices.SortStableFunc(p.upgrades, func(a, b Upgrade) int { return cmp.Compare(a.version, b.version) })
	for _, u := range append(slices.Clip(p.upgrades), Upgrade{from: to, to: to}) {
		converter, err := layout.NewConverter(schema, u.from, changes)
		if err != nil {
			return p, err
		}
		p.converters = append(p.converters, converter)
		if schema, err = u.to.Schema(); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (p *passage) decode(into layout.Column, data []byte) (err error) {
	for i, u := range p.upgrades {
		if data, err = u.apply(p.converters[i], data, into.Len()); err != nil {
			return err
		}
	}
	return decodeAll(p.converters[len(p.upgrades)], into, data)
}

func (w *World) repair(m Migration) error {
	if err := cmp.Or(w.failure, w.idle("Repair")); err != nil || m.Repair == nil {
		return err
	}
	if err := m.repair(w); err != nil {
		return problem(CodeSnapshot, "the snapshot could not be repaired").CausedBy(err)
	}
	return nil
}

// repair runs the hook, and reports what it healed once it has succeeded.
func (m *Migration) repair(w *World) (err error) {
	defer rescue(&err)
	var reports []*diagnostics.Record
	healed := 0
	err = m.Repair(w, func(e Entity, what string) {
		if healed++; healed <= maxRepairReports {
			reports = append(reports, diagnostics.Warn(CodeRepaired, "entity $entity$ was repaired: $what$",
				diagnostics.With("entity", e), diagnostics.With("what", what)))
		}
	})
	if err = cmp.Or(err, w.failure); err != nil {
		return err
	}
	if healed > maxRepairReports {
		reports = append(reports, diagnostics.Warn(CodeRepaired, "$count$ repairs were made in all", diagnostics.With("count", healed)))
	}
	for _, record := range reports {
		w.report(record.At(w.tick).From(w.config.Name))
	}
	return nil
}

const maxRepairReports = 100
