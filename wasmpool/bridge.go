package wasmpool

// This file uses unsafe to move numbers between wazero's stack and the fields
// of a Go value. Its invariant: each slot's offset and size come from the
// layout of that same Go type, and are those of a number.

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/layout"
)

// Import is a Go function that a guest may call.
type Import struct {
	name      importName
	signature signature
	call      func(caller *Instance, stack []uint64) error
	fault     error
}

type importName struct{ module, name string }

// NewImport offers fn to guests as module.name. Params and Results are each an
// int32, uint32, int64, uint64, float32 or float64, or a struct of those in the
// order of the guest's declaration, or struct{}. Any other type is reported where
// the import is used.
//
// fn runs on the goroutine of the call, and may use the caller's Memory,
// Context and Spend, but not call it. An error or panic in fn ends the call with
// [CodeTrap], as its cause. A call to fn allocates nothing.
func NewImport[Params, Results any](module, name string, fn func(caller *Instance, params Params) (Results, error)) Import {
	in, paramTypes, inErr := valueSlots(layout.Of[Params]())
	out, resultTypes, outErr := valueSlots(layout.Of[Results]())
	i := Import{name: importName{module, name}, signature: signature{paramTypes, resultTypes}, fault: inErr}
	if outErr != nil {
		i.fault = outErr
	}
	if fn == nil {
		return i
	}
	i.call = func(caller *Instance, stack []uint64) error {
		var params Params
		for n, slot := range in {
			slot.store(unsafe.Pointer(&params), stack[n])
		}
		results, err := fn(caller, params)
		for n, slot := range out {
			stack[n] = slot.load(unsafe.Pointer(&results))
		}
		return err
	}
	return i
}

// A valueSlot is the place of one number in a Go value.
type valueSlot struct {
	offset int
	wide   bool
}

func (s valueSlot) store(value unsafe.Pointer, bits uint64) {
	if s.wide {
		*(*uint64)(unsafe.Add(value, s.offset)) = bits
	} else {
		*(*uint32)(unsafe.Add(value, s.offset)) = uint32(bits)
	}
}

func (s valueSlot) load(value unsafe.Pointer) uint64 {
	if s.wide {
		return *(*uint64)(unsafe.Add(value, s.offset))
	}
	return uint64(*(*uint32)(unsafe.Add(value, s.offset)))
}

var valueTypeOfKind = map[reflect.Kind]valueType{
	reflect.Int32: i32, reflect.Uint32: i32, reflect.Int64: i64, reflect.Uint64: i64, reflect.Float32: f32, reflect.Float64: f64,
}

func valueSlots(t *layout.Type) (slots []valueSlot, types []valueType, err error) {
	fields := t.Fields()
	if t.Go().Kind() != reflect.Struct {
		fields = []layout.Field{{Name: "a value", Type: t}}
	}
	for _, field := range fields {
		number, ok := valueTypeOfKind[field.Type.Go().Kind()]
		if !ok {
			return nil, nil, fmt.Errorf("%s is of type %v; use a number of 32 or 64 bits", field.Name, field.Type)
		}
		slots, types = append(slots, valueSlot{field.Offset, field.Type.Size() == 8}), append(types, number)
	}
	return slots, types, nil
}

func checkImports(imports []Import) error {
	seen := map[importName]bool{}
	for _, i := range imports {
		var problem string
		switch {
		case i.fault != nil:
			problem = "is invalid: " + i.fault.Error()
		case i.call == nil:
			problem = "has no function"
		case seen[i.name]:
			problem = "is listed twice"
		default:
			seen[i.name] = true
			continue
		}
		return diagnostics.BadSetting("imports", fmt.Sprintf("%s.%s %s", i.name.module, i.name.name, problem))
	}
	return nil
}

func importError(need Extern, problem string) error {
	return diagnostics.Error(CodeBadImport, "the module imports $kind$ $import$ as $type$, but $problem$",
		diagnostics.With("kind", need.Kind), diagnostics.With("import", need.Module+"."+need.Name),
		diagnostics.With("type", need.Type), diagnostics.With("problem", problem))
}
