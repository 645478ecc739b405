package settings

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// A Setting is a key of a struct with its present value.
type Setting struct {
	Key  string // dotted
	Type reflect.Type
	Help string // the field's help tag

	// Text is the value as --set takes it, and TOML as a file has it. TOML is
	// empty for an optional key that is not set.
	Text, TOML string
}

// List is the inverse of [Load]. It returns the keys of a struct in the order of
// their fields.
func List(from any) []Setting { return list(reflect.Indirect(reflect.ValueOf(from))) }

func list(section reflect.Value) (all []Setting) {
	for _, k := range newSection("", section).all() {
		if k.section {
			continue
		}
		s := Setting{Key: k.name, Type: k.field.Type(), Help: k.help, TOML: tomlText(k.field)}
		s.Text = s.TOML
		if text, ok := scalarText(k.field); ok {
			s.Text = Verbatim(text)
		}
		all = append(all, s)
	}
	return all
}

// Verbatim returns what a flag or a variable must say to set a key to the text.
// It quotes only text that would have quotes taken off.
func Verbatim(text string) string {
	if bare := strings.TrimSpace(text); strings.HasPrefix(bare, `"`) || strings.HasPrefix(bare, "'") {
		return Quote(text)
	}
	return text
}

// Quote returns text as a TOML string.
func Quote(text string) string {
	if quoted := strconv.Quote(text); !strings.Contains(quoted, `\`) {
		return quoted
	}
	line, _ := toml.Marshal(struct{ V string }{text}) // Every string has an encoding.
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "V = "), "\n")
}

func tomlText(value reflect.Value) string {
	value = reflect.Indirect(value)
	if text, ok := scalarText(value); ok {
		// A number that TOML would change, such as -0 or 2⁶⁴ − 1, is read by its text.
		bare := structured(text)
		if _, isText := bare.(string); isText || value.Kind() == reflect.String || fmt.Sprint(bare) != text {
			return Quote(text)
		}
		return text
	}
	var items []string
	entry := func(name, text string) {
		if text != "" {
			items = append(items, Quote(name)+" = "+text)
		}
	}
	switch value.Kind() {
	case reflect.Slice, reflect.Array:
		for _, item := range value.Seq2() {
			items = append(items, tomlText(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case reflect.Map:
		for key, item := range value.Seq2() {
			name, _ := scalarText(key)
			entry(name, tomlText(item))
		}
	case reflect.Struct:
		for _, s := range list(value) {
			entry(s.Key, s.TOML)
		}
	default: // a nil pointer
		return ""
	}
	slices.Sort(items)
	return "{" + strings.Join(items, ", ") + "}"
}

func scalarText(value reflect.Value) (text string, ok bool) {
	if value = reflect.Indirect(value); !value.IsValid() {
		return "", false
	}
	if readsText(value.Type()) {
		pointer := reflect.New(value.Type())
		pointer.Elem().Set(value)
		if writer, ok := reflect.TypeAssert[encoding.TextMarshaler](pointer); ok {
			if text, err := writer.MarshalText(); err == nil {
				return string(text), true
			}
		}
		return fmt.Sprint(value), true
	}
	// The String method of a named number is not what settings read, but for a Duration's.
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[time.Duration]():
		return fmt.Sprint(value), true
	case kind == reflect.String:
		return value.String(), true
	case kind == reflect.Bool:
		return strconv.FormatBool(value.Bool()), true
	case value.CanInt():
		return strconv.FormatInt(value.Int(), 10), true
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10), true
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'g', -1, value.Type().Bits()), true
	default:
		return "", false
	}
}
