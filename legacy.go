package atoll

import (
	"io"

	"github.com/atoll/atoll/internal/ticklog"
)

type Log = Recording

func OpenLog(in io.Reader) (*Recording, error)         { return OpenRecording(in) }
func Post[T any](e *Engine, input T) (*Receipt, error) { return SubmitAsync(e, input) }
func IsSnapshotName(name string) bool                  { return ticklog.IsSnapshotName(name) }
