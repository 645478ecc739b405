package wasmpool

import (
	"slices"
	"strings"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// valueType is the type of a parameter or result.
type valueType byte

// The types that cross between host and guest.
const (
	i32 = valueType(wasm.I32)
	i64 = valueType(wasm.I64)
	f32 = valueType(wasm.F32)
	f64 = valueType(wasm.F64)
)

var valueTypeNames = map[byte]string{
	wasm.I32: "i32", wasm.I64: "i64", wasm.F32: "f32", wasm.F64: "f64",
	wasm.V128: "v128", wasm.FuncRef: "funcref", wasm.ExternRef: "externref",
}

// String returns the type as the text format spells it.
func (t valueType) String() string { return valueTypeNames[byte(t)] }

// signature is the type of a function.
type signature struct{ params, results []valueType }

func (s signature) equal(other signature) bool {
	return slices.Equal(s.params, other.params) && slices.Equal(s.results, other.results)
}

func (s signature) numeric() bool {
	return !slices.ContainsFunc(slices.Concat(s.params, s.results), func(t valueType) bool { return t < f64 })
}

// String returns the signature as in "(i32, f32) -> i32".
func (s signature) String() string {
	join := func(types []valueType) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = t.String()
		}
		return strings.Join(names, ", ")
	}
	if len(s.results) == 0 {
		return "(" + join(s.params) + ")"
	}
	return "(" + join(s.params) + ") -> " + join(s.results)
}

func convertTypes[To, From ~byte](types []From) (converted []To) {
	for _, t := range types {
		converted = append(converted, To(t))
	}
	return converted
}
