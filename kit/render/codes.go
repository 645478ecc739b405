package render

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors and records, for [errors.Is].
const (
	// CodeCamera means that the camera is missing, or sees no volume.
	CodeCamera diagnostics.Code = "render.camera"
	// CodeMissing reports a key that the [Library] lacks.
	CodeMissing diagnostics.Code = "render.missing"
	// CodeBadMesh is a mesh, surface or OBJ file that cannot be drawn.
	CodeBadMesh diagnostics.Code = "render.bad_mesh"
	// CodeCycle means that an entity is its own ancestor.
	CodeCycle diagnostics.Code = "render.cycle"
	// CodeLimit is a refusal to go past a stated limit.
	CodeLimit diagnostics.Code = "render.limit"
)

func failure(code diagnostics.Code, format string, args ...any) *diagnostics.Record {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, args...)))
}
