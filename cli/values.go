package cli

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// values holds settings by dotted key, each as the text that --set takes.
type values map[string]string

// unset is the value of an optional key that nothing has set. No setting reads
// as it, since text is quoted if it starts with a quote.
const unset = `"`

// valuesOf is the inverse of filling a struct from settings.
func valuesOf[T any](file *T) values {
	all := values{}
	all.addSection("", reflect.ValueOf(file).Elem(), settingText)
	return all
}

func (v values) addSection(prefix string, section reflect.Value, text func(reflect.Value) string) {
	for info, field := range section.Fields() {
		tag, _, _ := strings.Cut(info.Tag.Get("toml"), ",")
		key := prefix + cmp.Or(tag, strings.ToLower(info.Name))
		switch {
		case tag == "-":
		case isSection(info.Type) && info.Anonymous && tag == "":
			v.addSection(prefix, field, text)
		case !info.IsExported():
		case isSection(info.Type):
			v.addSection(key+".", field, text)
		case isKey(info.Type):
			v[key] = text(field)
		}
	}
}

func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isSection(t reflect.Type) bool { return t.Kind() == reflect.Struct && !readsText(t) }

func isKey(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return !isSection(t.Elem()) && isKey(t.Elem())
	}
	return !slices.Contains([]reflect.Kind{
		reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128,
	}, t.Kind())
}

func settingText(field reflect.Value) string {
	if field.Kind() == reflect.Pointer && field.IsNil() {
		return unset
	}
	if text, ok := scalarText(field); ok {
		return asSetting(text)
	}
	return tomlText(field)
}

// asSetting quotes only the text that --set would take quotes off.
func asSetting(text string) string {
	if bare := strings.TrimSpace(text); strings.HasPrefix(bare, `"`) || strings.HasPrefix(bare, "'") {
		return quote(text)
	}
	return text
}

// tomlText writes every scalar as a string, which settings read by its text.
func tomlText(value reflect.Value) string {
	if text, ok := scalarText(value); ok {
		return quote(text)
	}
	value, entries, items := reflect.Indirect(value), values{}, []string{}
	switch value.Kind() {
	case reflect.Slice, reflect.Array:
		for _, item := range value.Seq2() {
			items = append(items, tomlText(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case reflect.Map:
		for key, item := range value.Seq2() {
			name, _ := scalarText(key)
			entries[name] = tomlText(item)
		}
	case reflect.Struct:
		entries.addSection("", value, tomlText)
	default: // a nil pointer
		return ""
	}
	for name, text := range entries {
		if text != "" {
			items = append(items, quote(name)+" = "+text)
		}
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

func quote(text string) string {
	line, _ := toml.Marshal(struct{ V string }{text}) // Every string has an encoding.
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "V = "), "\n")
}
