package replica

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of the records that this package returns or reports. Test for one
// with [errors.Is].
const (
	// CodeModel is a type that a room cannot have, or that client
	// and server do not agree on.
	CodeModel diagnostics.Code = "replica.model"
	// CodeRefused ends a client that the server does not want back.
	CodeRefused diagnostics.Code = "replica.refused"
	// CodeUnavailable is a room that cannot be reached or has had to end.
	CodeUnavailable diagnostics.Code = "replica.unavailable"
	// CodeProtocol is a message that breaks the protocol.
	CodeProtocol diagnostics.Code = "replica.protocol"
	// CodeSessionLost fails the inputs that were unacknowledged when the room
	// forgot their sender. Each was applied once or not at all.
	CodeSessionLost diagnostics.Code = "replica.session_lost"
	// CodeLimit refuses an input that is too large, or one too many.
	CodeLimit diagnostics.Code = "replica.limit"
	// CodeClosed refuses the use of a client that has been closed.
	CodeClosed diagnostics.Code = "replica.closed"
)

// failure keeps its text out of the template, where a peer's words could pass
// for a key.
func failure(code diagnostics.Code, format string, values ...any) *diagnostics.Record {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, values...)))
}
