package settings

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isSection(t reflect.Type) bool { return t.Kind() == reflect.Struct && !readsText(t) }

// isValue reports whether a setting can fill a field of this type. The others,
// such as a logger or a callback, are no keys.
func isValue(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
		return false
	case reflect.Pointer:
		return !isSection(t.Elem()) && isValue(t.Elem())
	default:
		return true
	}
}

// decode stores a value in a field. Every scalar goes by way of its text, so
// that it means the same in a file, a variable and a flag.
func decode(field reflect.Value, value any) error {
	if !readsText(field.Type()) {
		switch field.Kind() {
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
			return decode(field.Elem(), value)
		case reflect.Slice, reflect.Array:
			return decodeList(field, structured(value))
		case reflect.Map, reflect.Struct:
			return decodeTable(field, structured(value))
		}
	}
	switch value := value.(type) {
	case []any, map[string]any:
		return fmt.Errorf("takes a single value, not %s", describe(value))
	case time.Time:
		return decodeText(field, value.Format(time.RFC3339Nano))
	default:
		return decodeText(field, fmt.Sprint(value))
	}
}

func decodeText(field reflect.Value, text string) error {
	if strings.ContainsRune(text, utf8.RuneError) {
		return errors.New("is not UTF-8 text; save it as UTF-8")
	}
	if reader, ok := reflect.TypeAssert[encoding.TextUnmarshaler](field.Addr()); ok {
		return reader.UnmarshalText([]byte(text))
	}
	mustBe := func(what string) error { return fmt.Errorf("must be %s, not %s", what, describe(text)) }
	bare := strings.TrimSpace(text)
	switch {
	case field.Kind() == reflect.String:
		field.SetString(text)
	case field.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(bare)
		if err != nil {
			return mustBe("true or false")
		}
		field.SetBool(value)
	case field.Type() == reflect.TypeFor[time.Duration]():
		value, err := time.ParseDuration(strings.ReplaceAll(bare, " ", ""))
		if err != nil {
			return mustBe(`a duration with its unit, such as "50us" or "2s"`)
		}
		field.SetInt(int64(value))
	case field.CanFloat():
		value, err := strconv.ParseFloat(bare, field.Type().Bits())
		if errors.Is(err, strconv.ErrRange) {
			return fmt.Errorf("%s is out of range for a float of %d bits", describe(text), field.Type().Bits())
		} else if err != nil || math.IsNaN(value) {
			return mustBe("a number such as 0.5")
		}
		field.SetFloat(value)
	case field.CanInt():
		value, err := strconv.ParseInt(digits(bare), 10, field.Type().Bits())
		if errors.Is(err, strconv.ErrRange) {
			return mustBe(fmt.Sprintf("a whole number that fits %d bits", field.Type().Bits()))
		} else if err != nil {
			return mustBe("a whole number")
		}
		field.SetInt(value)
	case field.CanUint():
		value, err := strconv.ParseUint(digits(bare), 10, field.Type().Bits())
		if errors.Is(err, strconv.ErrRange) {
			return mustBe(fmt.Sprintf("at most %d", value))
		} else if err != nil {
			return mustBe("a whole number, 0 or more")
		}
		field.SetUint(value)
	default:
		return fmt.Errorf("has the type %s, which no setting can fill", field.Type())
	}
	return nil
}

// digits rewrites 1e6 and 1_000 as plain digits, where a float holds them exactly.
func digits(text string) string {
	if value, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(value) < 1<<53 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return text
}

func decodeList(field reflect.Value, value any) error {
	items, ok := value.([]any)
	switch {
	case !ok:
		return fmt.Errorf("must be a list in square brackets, not %s", describe(value))
	case field.Kind() == reflect.Slice:
		field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	case len(items) != field.Len():
		return fmt.Errorf("must have %d items, not %d", field.Len(), len(items))
	}
	for i, item := range items {
		if err := decode(field.Index(i), item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

// decodeTable fills a map with text keys, or a struct inside a list or map.
func decodeTable(field reflect.Value, value any) error {
	table, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("must be a table, not %s", describe(value))
	}
	entries := assignment{}.split(table)
	if field.Kind() == reflect.Struct {
		return (&Given{assignments: entries}).fill(field)
	}
	field.Set(reflect.MakeMap(field.Type()))
	for _, entry := range entries {
		name, item := reflect.New(field.Type().Key()).Elem(), reflect.New(field.Type().Elem()).Elem()
		if err := errors.Join(decode(name, entry.key()), decode(item, entry.value)); err != nil {
			return fmt.Errorf("%s: %w", clip(entry.key()), err)
		}
		field.SetMapIndex(name, item)
	}
	return nil
}

// structured reads the text of a variable or flag as a TOML value, if it is one.
func structured(value any) any {
	var document struct{ Value any }
	if text, ok := value.(string); ok && toml.Unmarshal([]byte("value = "+text), &document) == nil {
		return document.Value
	}
	return value
}

// unquote lets a variable or flag be written as in the file: seed="42".
func unquote(text string) string {
	if quoted, ok := structured(text).(string); ok {
		return quoted
	}
	return text
}

func describe(value any) string {
	switch value.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	default:
		return strconv.Quote(clip(fmt.Sprint(value)))
	}
}

// clip keeps an error short when it quotes the user.
func clip(text string) string {
	if short := fmt.Sprintf("%.100s", text); short != text {
		return short + "…"
	}
	return text
}
