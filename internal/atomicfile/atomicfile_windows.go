package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write puts a whole new file at the path, or leaves the old one as it was.
// Windows does not promise that the rename itself is atomic.
func Write(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// SyncDir does nothing: Windows cannot sync a folder.
func SyncDir(string) error { return nil }
