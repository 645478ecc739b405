package cluster

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// The codes of the records that this package returns or reports. Test for one
// with [errors.Is].
const (
	// CodeListen is an address that cannot be listened on, or a provider that
	// cannot be started.
	CodeListen diagnostics.Code = "cluster.listen"
	// CodeRefused is a node of another cluster or build, or without a good certificate.
	CodeRefused diagnostics.Code = "cluster.refused"
	// CodeMember is reported when a node joins or leaves.
	CodeMember diagnostics.Code = "cluster.member"
	// CodeUnreachable is a node that has gone, or traffic that was lost on the way.
	CodeUnreachable diagnostics.Code = "cluster.unreachable"
	// CodeClosed refuses the use of something that has been closed.
	CodeClosed diagnostics.Code = "cluster.closed"
	// CodeLimit refuses what is too large, or one too many.
	CodeLimit diagnostics.Code = "cluster.limit"
	// CodeModel is a name, input or question that a kind of world does not take.
	CodeModel diagnostics.Code = "cluster.model"
	// CodeStore is a store that fails, or that cannot fence.
	CodeStore diagnostics.Code = "cluster.store"
	// CodeFenced stops a world that another node has taken over.
	CodeFenced diagnostics.Code = "cluster.fenced"
	// CodeWorld is a world that cannot start or has halted.
	CodeWorld diagnostics.Code = "cluster.world"
)

// failure keeps its text out of the template, where a peer's words could pass
// for a key.
func failure(code diagnostics.Code, format string, values ...any) *diagnostics.Record {
	return diagnostics.Error(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, values...)))
}

func warning(code diagnostics.Code, format string, values ...any) *diagnostics.Record {
	return diagnostics.Warn(code, "$problem$", diagnostics.With("problem", fmt.Sprintf(format, values...)))
}

// guard turns a panic into an error.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = diagnostics.Recovered(cause)
		}
	}()
	return run()
}
