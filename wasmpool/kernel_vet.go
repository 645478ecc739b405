package wasmpool

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/atoll/atoll/diagnostics"
)

// vet checks a version against kernels, in an instance that is then dropped.
func vet(ctx context.Context, v *version, kernels ...*kernel) error {
	if memories := v.module.Info().Memories; len(memories) > 0 && memories[0].Shared {
		return diagnostics.Error(CodeBadImport, "$guest$ imports a shared memory, which no kernel may have; run it in a SharedPool",
			diagnostics.With("guest", v.module.Name()))
	}
	if err := checkABI(v.module); err != nil {
		return err
	}
	g, err := newGuest(ctx, v)
	if err != nil {
		return err
	}
	defer g.discard()
	for _, k := range kernels {
		if err := k.fits(ctx, g); err != nil {
			return badKernel(k.name, "does not fit "+v.module.Name()).CausedBy(err)
		}
	}
	return nil
}

// checkABI reads the version of the ABI from the name of an export. So it runs no
// code, and comes before any import or export that another version may change.
func checkABI(m *Module) error {
	if _, ok := m.Info().Export(abiExport); ok {
		return nil
	}
	problem := "does not export " + abiExport + ", as a guest does that is built with wasmpool.Header or package wasmpool/guest"
	for _, export := range m.Info().Exports {
		if number, ok := strings.CutPrefix(export.Name, abiPrefix); ok {
			problem = fmt.Sprintf("is built for version %.20q of the guest ABI, and this release has version %s", number, abiVersion)
		}
	}
	return diagnostics.Error(CodeBadKernel, "$guest$ $problem$", diagnostics.With("guest", m.Name()), diagnostics.With("problem", problem))
}

func (k *kernel) fits(ctx context.Context, g *guest) error {
	if err := g.link(k); err != nil {
		return err
	}
	describe, err := g.export(k.name+layoutSuffix, signature{results: []valueType{i32}})
	if err != nil {
		return fmt.Errorf("it must return the text %.400q from an export: %w", describePorts(k.ports), err)
	}
	if err := describe.Call(ctx, 0, g.stack[:]); err != nil {
		if _, ok := g.module.Info().Export("_start"); ok {
			return fmt.Errorf("it is a program, and must be a library; build Go with -buildmode=c-shared, and C with -mexec-model=reactor: %w", err)
		}
		return err
	}
	// The guest's text may be indented, but need not be endless.
	address, longest := uint32(g.stack[0]), uint32(2*len(describePorts(k.ports))+1<<16)
	text, err := g.Memory().Bytes(address, min(longest, g.Memory().Size()-address))
	if err != nil {
		return err
	}
	text, _, ended := bytes.Cut(text, []byte{0})
	if !ended {
		return fmt.Errorf("no zero byte ends the text of %s within %d bytes", describe.name, len(text))
	}
	return matchLayout(k.ports, string(text))
}
