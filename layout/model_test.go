package layout_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/atoll/atoll/layout"
)

// numbers has one type of each width and sort.
var numbers = []reflect.Type{
	reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](),
}

func randomType(r *rand.Rand, depth int) reflect.Type {
	choice := r.IntN(12)
	if depth == 0 {
		choice = r.IntN(5)
	}
	switch choice {
	case 0, 1, 2:
		return numbers[r.IntN(len(numbers))]
	case 3:
		return reflect.TypeFor[bool]()
	case 4:
		return []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[complex64](), reflect.TypeFor[[0]int8]()}[r.IntN(3)]
	case 5:
		return reflect.ArrayOf(r.IntN(6), randomType(r, depth-1))
	case 6:
		// The bool keeps elements from being empty.
		return reflect.SliceOf(reflect.StructOf([]reflect.StructField{
			{Name: "On", Type: reflect.TypeFor[bool]()}, {Name: "Item", Type: randomType(r, depth-1)},
		}))
	case 7:
		return reflect.MapOf(numbers[r.IntN(8)], randomType(r, depth-1))
	case 8:
		return reflect.SliceOf(numbers[r.IntN(len(numbers))])
	default:
		fields := make([]reflect.StructField, r.IntN(6))
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: randomType(r, depth-1)}
		}
		return reflect.StructOf(fields)
	}
}

func fill(r *rand.Rand, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(int64(r.Uint64()))
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.CanFloat():
		v.SetFloat([]float64{r.NormFloat64(), r.NormFloat64(), math.Inf(-1), math.Float64frombits(0xfff8123400000000)}[r.IntN(4)])
	case v.CanComplex():
		v.SetComplex(complex(r.Float64(), r.Float64()))
	case kind == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case kind == reflect.String:
		v.SetString("text\xff"[:r.IntN(6)])
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(r, field)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(3) {
			key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(r, key)
			fill(r, elem)
			v.SetMapIndex(key, elem)
		}
	default:
		if n := r.IntN(4); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fill(r, v.Index(i))
		}
	}
}

// naiveEncode follows the package documentation.
func naiveEncode(b []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Float32 && math.IsNaN(v.Float()):
		return append(b, 0, 0, 0xc0, 0x7f)
	case kind == reflect.Float64 && math.IsNaN(v.Float()):
		return append(b, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f)
	case kind == reflect.String:
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			b = naiveEncode(b, field)
		}
	case kind == reflect.Map:
		var entries [][]byte
		for key, elem := range v.Seq2() {
			entries = append(entries, naiveEncode(naiveEncode(nil, key), elem))
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(binary.AppendUvarint(b, uint64(v.Len())), slices.Concat(entries...)...)
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			b = binary.AppendUvarint(b, uint64(v.Len()))
		}
		for i := range v.Len() {
			b = naiveEncode(b, v.Index(i))
		}
	default:
		b, _ = binary.Append(b, binary.LittleEndian, v.Interface())
	}
	return b
}

// column makes n zero values, as an array and as a column.
func column(t reflect.Type, n int) (reflect.Value, layout.Column) {
	array := reflect.New(reflect.ArrayOf(n, t))
	return array.Elem(), layout.ColumnAt(layout.For(t), array.UnsafePointer(), n)
}

// sentSchema returns a schema that has been through JSON.
func sentSchema(t testing.TB, typ *layout.Type) *layout.Schema {
	t.Helper()
	schema, err := typ.Schema()
	if err != nil {
		t.Fatal(err)
	}
	var sent *layout.Schema
	text, err := json.Marshal(schema)
	if err == nil {
		err = json.Unmarshal(text, &sent)
	}
	if err != nil || !sent.Equal(schema) {
		t.Fatalf("%s came back as %s: %v", schema, sent, err)
	}
	return sent
}

// eachRandomColumn runs a test on seeded values of seeded types.
func eachRandomColumn(t *testing.T, test func(t *testing.T, r *rand.Rand, values reflect.Value, c layout.Column, data []byte)) {
	for seed := range uint64(500) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			values, c := column(randomType(r, 1+r.IntN(3)), []int{0, 1, 1, 3, 3, 17, 130}[r.IntN(7)])
			fill(r, values)
			test(t, r, values, c, naiveEncode(nil, values))
		})
	}
}

func TestRandomValuesComeBack(t *testing.T) {
	eachRandomColumn(t, func(t *testing.T, r *rand.Rand, values reflect.Value, c layout.Column, data []byte) {
		if got, err := c.Encode([]byte{9}); err != nil || !bytes.Equal(got[1:], data) {
			t.Fatalf("%s encodes as %x, want %x (%v)", c.Type(), got[1:], data, err)
		}
		back, into := column(c.Type().Go(), c.Len())
		fill(r, back)
		if rest, err := into.Decode(append(slices.Clip(data), 7)); err != nil || len(rest) != 1 {
			t.Fatalf("%s: %d bytes are left: %v", c.Type(), len(rest), err)
		}
		if !cmp.Equal(values.Interface(), back.Interface(), cmpopts.EquateEmpty(), cmpopts.EquateNaNs()) {
			t.Fatalf("%v came back as %v", values, back)
		}
		if len(data) > 0 {
			if _, err := into.Decode(data[:r.IntN(len(data))]); err == nil {
				t.Fatalf("%s: a part was enough", c.Type())
			}
		}
	})
}

func TestRandomValuesAreSkipped(t *testing.T) {
	eachRandomColumn(t, func(t *testing.T, _ *rand.Rand, values reflect.Value, c layout.Column, data []byte) {
		schema := sentSchema(t, c.Type())
		if want := len(naiveEncode(nil, reflect.Zero(c.Type().Go()))); schema.MinSize() != want {
			t.Fatalf("%s: MinSize is %d, want %d", schema, schema.MinSize(), want)
		}
		for i := range min(3, c.Len()) {
			rest, err := schema.Leaves(data, func(_, _ string) {})
			if want := len(naiveEncode(nil, values.Index(i))); err != nil || len(data)-len(rest) != want {
				t.Fatalf("%s: passed %d bytes, want %d (%v)", schema, len(data)-len(rest), want, err)
			}
			data = rest
		}
	})
}

func TestRandomClonesAreEqualAndApart(t *testing.T) {
	eachRandomColumn(t, func(t *testing.T, _ *rand.Rand, values reflect.Value, c layout.Column, data []byte) {
		clones, into := column(c.Type().Go(), c.Len())
		clones.Set(values)
		into.Unshare()
		wipe(values)
		if !bytes.Equal(naiveEncode(nil, clones), data) {
			t.Fatalf("clones of %s changed", c.Type())
		}
	})
}

// wipe zeroes all the memory that v reaches.
func wipe(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			wipe(field)
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, elem := range v.Seq2() {
			wipe(elem)
		}
		if v.Kind() == reflect.Map {
			v.Clear()
		}
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}

// evolve changes a type in ways that lose nothing.
func evolve(r *rand.Rand, t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Int8, reflect.Uint16, reflect.Int32:
		return []reflect.Type{t, reflect.TypeFor[int32](), reflect.TypeFor[int64](), reflect.TypeFor[float64]()}[r.IntN(4)]
	case reflect.Float32:
		return numbers[8+r.IntN(2)]
	case reflect.Complex64:
		return reflect.TypeFor[complex128]()
	case reflect.Array:
		if r.IntN(2) == 0 && len(naiveEncode(nil, reflect.Zero(t.Elem()))) > 0 {
			return reflect.SliceOf(evolve(r, t.Elem()))
		}
		return reflect.ArrayOf(t.Len()+r.IntN(2), evolve(r, t.Elem()))
	case reflect.Slice:
		return reflect.SliceOf(evolve(r, t.Elem()))
	case reflect.Map:
		return reflect.MapOf(evolve(r, t.Key()), evolve(r, t.Elem()))
	case reflect.Struct:
		fields := []reflect.StructField{{Name: "Added", Type: randomType(r, 1)}}[:r.IntN(2)]
		for field := range t.Fields() {
			fields = append(fields, reflect.StructField{Name: field.Name, Type: evolve(r, field.Type)})
		}
		r.Shuffle(len(fields), reflect.Swapper(fields))
		return reflect.StructOf(fields)
	default:
		return t
	}
}

// naiveConvert assigns by name.
func naiveConvert(to, from reflect.Value) {
	switch to.Kind() {
	case reflect.Struct:
		for field, value := range from.Fields() {
			naiveConvert(to.FieldByName(field.Name), value)
		}
	case reflect.Map:
		to.Set(reflect.MakeMap(to.Type()))
		for key, elem := range from.Seq2() {
			made := reflect.New(to.Type().Elem()).Elem()
			naiveConvert(made, elem)
			to.SetMapIndex(key.Convert(to.Type().Key()), made)
		}
	case reflect.Slice, reflect.Array:
		if to.Kind() == reflect.Slice {
			to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		}
		for i := range from.Len() {
			naiveConvert(to.Index(i), from.Index(i))
		}
	default:
		to.Set(from.Convert(to.Type()))
	}
}

func TestRandomChangesLoad(t *testing.T) {
	eachRandomColumn(t, func(t *testing.T, r *rand.Rand, values reflect.Value, c layout.Column, data []byte) {
		got, into := column(evolve(r, c.Type().Go()), c.Len())
		fill(r, got)
		want := reflect.New(got.Type()).Elem()
		want.Set(got)
		naiveConvert(want, values)
		wantData := naiveEncode(nil, want)
		converter, err := layout.NewConverter(sentSchema(t, c.Type()), into.Type(), layout.FieldChanges{})
		if err != nil {
			t.Fatal(err)
		}
		if rest, err := converter.Decode(into, data); err != nil || len(rest) > 0 || !bytes.Equal(naiveEncode(nil, got), wantData) {
			t.Fatalf("%s to %s: got %v, want %v (%v)", c.Type(), into.Type(), got, want, err)
		}
	})
}
