package layout

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of this package's errors. Test for one with errors.Is.
const (
	// CodeBadType refuses a type that cannot be made, or that has no encoding
	// or no twin in C or WGSL.
	CodeBadType diagnostics.Code = "layout.bad_type"
	// CodeBadValue refuses a value that cannot be encoded.
	CodeBadValue diagnostics.Code = "layout.bad_value"
	// CodeBadData refuses bytes that are no encoding of a value or a schema.
	CodeBadData diagnostics.Code = "layout.bad_data"
	// CodeMismatch refuses a conversion that would lose data, or that is asked
	// to fill a column of another type.
	CodeMismatch diagnostics.Code = "layout.mismatch"
)

// refuse makes every error that leaves the package. Within it, an error is the
// end of a sentence, before which each level puts its part of the path.
func refuse(code diagnostics.Code, format string, args ...any) error {
	return diagnostics.Error(code, "layout").CausedBy(fmt.Errorf(format, args...))
}
