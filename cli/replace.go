//go:build !windows

package cli

import (
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// replace puts a whole new file at the path, or leaves the old one as it was.
func replace(path string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // It acts only after an error, which says more.
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
