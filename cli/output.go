package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/atoll/atoll/internal/atomicfile"
)

// An output is a file that a run writes at its end.
type output struct {
	path    string
	deliver func(path string, write func(io.Writer) error) error
}

// A takenFile is one that a command reads or writes already.
type takenFile struct {
	by, path string
	// successor is the flag that may replace it, if it writes the same format.
	successor string
}

// claim returns the output for a flag, unless its path is bad or taken.
func claim(flag, path string, taken []takenFile, stdout io.Writer) (*output, error) {
	for _, other := range taken {
		if flag != other.successor && samePath(path, other.path) {
			return nil, badInput("%s %s: this would overwrite %s", flag, path, other.by)
		}
	}
	if err := checkKind(flag, path); err != nil {
		return nil, err
	}
	out, err := newOutput(path, stdout)
	if err != nil {
		return nil, badInput("%s %s: %w", flag, path, err)
	}
	return out, nil
}

func (s *Simulation) claim(flag, path string) (*output, error) {
	out, err := claim(flag, path, s.taken, s.in.stdout)
	s.taken = append(s.taken, takenFile{by: "the file of " + flag, path: path})
	return out, err
}

func standardOutput(stdout io.Writer) *output {
	return &output{"standard output", func(_ string, write func(io.Writer) error) error { return write(stdout) }}
}

// newOutput checks that the path can be written, and leaves no trace of it.
func newOutput(path string, stdout io.Writer) (*output, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, err := os.Readlink(path); err == nil {
			return nil, fmt.Errorf("is a link to %s, which does not exist; name that file itself", target)
		}
	case err != nil:
		return nil, withoutPath(err)
	case info.IsDir():
		return nil, errors.New("is a folder; name a file in it")
	case isOpenAs(info, stdout):
		return standardOutput(stdout), nil
	case !info.Mode().IsRegular():
		return &output{path, writeInPlace}, nil
	case info.Mode().Perm()&0o222 == 0:
		return nil, errors.New("is read-only")
	default:
		// Replace the file that a link points to, not the link.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	folder := filepath.Dir(path)
	probe, err := os.CreateTemp(folder, "."+filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("cannot write in the folder %s: %w", folder, withoutPath(err))
	}
	return &output{path, atomicfile.Write}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// write names the output in an error once, and never its temporary file.
func (o *output) write(write func(io.Writer) error) error {
	var failure error
	err := o.deliver(o.path, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(nameless{w}, 64<<10)
		if failure = write(buffered); failure == nil {
			failure = buffered.Flush()
		}
		return failure
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", o.path, cmp.Or(failure, withoutPath(err)))
	}
	return nil
}

// A nameless writer leaves the name of its file out of its errors.
type nameless struct{ file io.Writer }

func (w nameless) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	return n, withoutPath(err)
}

// writeInPlace serves pipes and devices, which must not be replaced.
func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// samePath reports whether two paths are, or would be, one file. A device such
// as /dev/null can serve several flags.
func samePath(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	if errFirst == nil || errSecond == nil {
		return errFirst == nil && errSecond == nil && os.SameFile(first, second) && first.Mode().IsRegular()
	}
	first, errFirst = os.Stat(filepath.Dir(a))
	second, errSecond = os.Stat(filepath.Dir(b))
	return errFirst == nil && errSecond == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}

func isOpenAs(info fs.FileInfo, w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	open, err := file.Stat()
	return err == nil && os.SameFile(info, open)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
