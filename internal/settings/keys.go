package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/suggest"
)

// A key is a field of the struct being filled, or a section of such fields.
type key struct {
	name     string // dotted; "" for the root
	help     string
	field    reflect.Value
	section  bool
	children []*key
	setBy    *assignment
}

var rivals = map[string]string{"clock.step": "clock.rate", "clock.rate": "clock.step"}

// Rival returns the key that says the same thing in another way, or "". A source
// that sets one clears what earlier sources said with the other.
func Rival(key string) string { return rivals[key] }

func newSection(name string, value reflect.Value) *key {
	section := &key{name: name, field: value, section: true}
	for info, field := range value.Fields() {
		tag, _, _ := strings.Cut(info.Tag.Get("toml"), ",")
		child := join(name, cmp.Or(tag, snakeCase(info.Name)))
		switch {
		case tag == "-":
		case isSection(info.Type) && info.Anonymous && tag == "":
			section.children = append(section.children, newSection(name, field).children...)
		case !info.IsExported():
		case isSection(info.Type):
			section.children = append(section.children, newSection(child, field))
		case isValue(info.Type):
			section.children = append(section.children, &key{name: child, help: info.Tag.Get("help"), field: field})
		}
	}
	return section
}

var wordStart = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)

// snakeCase makes death_rate of DeathRate.
func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
}

func join(section, name string) string {
	if section == "" {
		return name
	}
	return section + "." + name
}

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

// Fold makes range_size, Range-Size and rangeSize one name.
func Fold(name string) string { return strings.ToLower(separators.Replace(name)) }

// leaf returns the last part of a dotted name.
func leaf(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// all returns every key and section below k.
func (k *key) all() []*key {
	var keys []*key
	for _, child := range k.children {
		keys = append(append(keys, child), child.all()...)
	}
	return keys
}

// find returns the key of that dotted name, however it is spelled, or nil.
func (k *key) find(name string) *key {
	name = Fold(name)
	for _, candidate := range k.all() {
		if Fold(candidate.name) == name {
			return candidate
		}
	}
	return nil
}

// nearest prefers a key of the same name in another section, as a key in the
// wrong section is the commoner slip.
func (k *key) nearest(name string, sections bool) string {
	var names, namesakes []string
	for _, candidate := range k.all() {
		if candidate.section != sections {
			continue
		}
		names = append(names, candidate.name)
		if Fold(leaf(candidate.name)) == Fold(leaf(name)) {
			namesakes = append(namesakes, candidate.name)
		}
	}
	if len(names) == 0 && sections {
		return k.nearest(name, false)
	}
	return cmp.Or(suggest.Nearest(name, namesakes), suggest.Nearest(name, names))
}

// split returns an assignment for each entry of a table, in a fixed order.
func (a assignment) split(table map[string]any) []assignment {
	var entries []assignment
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry := a
		entry.path, entry.value = append(slices.Clip(a.path), name), table[name]
		entries = append(entries, entry)
	}
	return entries
}

// apply is called on the root.
func (k *key) apply(a assignment) error {
	target := k.find(a.key())
	table, isTable := a.value.(map[string]any)
	switch {
	case a.variable && target == nil:
		return k.checkStrayVariable(a)
	case target == nil:
		return a.unknown(k.nearest(a.key(), isTable))
	case !target.section:
		return target.set(a, k.find(Rival(target.name)))
	case !isTable:
		problem := "is a section, and takes no value"
		if len(target.children) > 0 {
			example := target.children[0].name
			if a.variable {
				example = variableName(example)
			}
			problem += "; it has keys such as " + example
		}
		return badSetting(a.place(), target.name, problem)
	}
	for _, entry := range a.split(table) {
		if err := k.apply(entry); err != nil {
			return err
		}
	}
	return nil
}

func (k *key) set(a assignment, rival *key) error {
	if k.setBy != nil && k.setBy.source == a.source && k.setBy.key() != a.key() {
		return badSetting(a.place(), k.name, "is also set at "+k.setBy.place())
	}
	if err := decode(k.field, a.value); err != nil {
		return badSetting(a.place(), k.name, err.Error())
	}
	k.setBy = &a
	if rival != nil && !k.field.IsZero() && (rival.setBy == nil || rival.setBy.source < a.source) {
		rival.field.SetZero()
	}
	return nil
}

// validate runs the Validate methods from the inside out, and blames the place
// that set the offending key, or else the file.
func (k *key) validate(root *key, path string) error {
	if !k.section {
		return nil
	}
	for _, child := range k.children {
		if err := child.validate(root, path); err != nil {
			return err
		}
	}
	validator, ok := reflect.TypeAssert[interface{ Validate() error }](k.field.Addr())
	if !ok {
		return nil
	}
	err := validator.Validate()
	if err == nil {
		return nil
	}
	record, ok := errors.AsType[*diagnostics.Record](err)
	if !ok || record.Code != diagnostics.CodeBadSetting {
		return fmt.Errorf("%s: %w", cmp.Or(k.name, path, "settings"), err)
	}
	name, _ := diagnostics.Value[string](record, "key")
	problem, _ := diagnostics.Value[string](record, "problem")
	name = join(k.name, name)
	if culprit := root.find(name); culprit != nil && culprit.setBy != nil {
		return badSetting(culprit.setBy.place(), name, problem)
	}
	return badSetting(path, name, problem)
}
