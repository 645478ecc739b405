package wasmpool

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

// The indices of Instance.output.
const (
	stdout = iota
	stderr
)

func (w WASI) validate() error {
	if slices.ContainsFunc(w.Args, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return diagnostics.BadSetting("wasi.args", "must not hold a zero byte")
	}
	for key, value := range w.Env {
		if key == "" || strings.Contains(key, "=") || strings.Contains(key+value, "\x00") {
			return diagnostics.BadSetting("wasi.env", fmt.Sprintf("has the invalid entry %q", key))
		}
	}
	return nil
}

// wasiImports offers wazero's WASI as imports like any other, so that each call
// costs fuel, and is a place to stop.
func wasiImports(ctx context.Context, runtime wazero.Runtime) ([]Import, error) {
	compiled, err := wasi_snapshot_preview1.NewBuilder(runtime).Compile(ctx)
	if err != nil {
		return nil, err
	}
	defer compiled.Close(ctx)
	var imports []Import
	for name, definition := range compiled.ExportedFunctions() {
		fn := definition.GoFunction().(api.GoModuleFunction)
		call := func(i *Instance, stack []uint64) error {
			fn.Call(i.Context(), i.raw, stack)
			return nil
		}
		imports = append(imports, Import{
			name:      importName{wasi_snapshot_preview1.ModuleName, name},
			signature: signature{convertTypes[valueType](definition.ParamTypes()), convertTypes[valueType](definition.ResultTypes())},
			call:      guardWASI(name, call),
		})
	}
	return imports, nil
}

// guardWASI bounds the functions whose work or state a guest could make huge.
func guardWASI(name string, call func(*Instance, []uint64) error) func(*Instance, []uint64) error {
	const invalid, badDescriptor, nameTooLong = 28, 8, 37 // WASI's error numbers
	limit := func(param int, most uint32, errno uint64) func(*Instance, []uint64) error {
		return func(i *Instance, stack []uint64) error {
			if uint32(stack[param]) > most {
				stack[0] = errno
				return nil
			}
			i.Spend(int64(uint32(stack[param])))
			return call(i, stack)
		}
	}
	switch name {
	case "proc_exit": // wazero's would close the instance under our feet.
		return func(_ *Instance, stack []uint64) error {
			return diagnostics.Error(CodeGuestPanic, "it exited with status $status$", diagnostics.With("status", uint32(stack[0])))
		}
	case "fd_read", "fd_write", "fd_pread", "fd_pwrite", "poll_oneoff":
		return limit(2, maxVectors, invalid)
	case "fd_renumber":
		return limit(1, maxOpenFiles, badDescriptor)
	case "path_open", "path_filestat_get":
		return limit(3, maxLogLine, nameTooLong)
	default:
		return call
	}
}

func (i *Instance) wasiConfig() wazero.ModuleConfig {
	grants := i.module.loader.config.WASI
	i.output = [...]lineWriter{stdout: {instance: i, level: diagnostics.LevelInfo}, stderr: {instance: i, level: diagnostics.LevelWarn}}
	random := rand.Reader
	if !grants.Random {
		random = mathrand.NewChaCha8([32]byte{})
	}
	config := wazero.NewModuleConfig().WithStdout(&i.output[stdout]).WithStderr(&i.output[stderr]).
		WithRandSource(meteredReader{i, random}).WithArgs(grants.Args...)
	for _, key := range slices.Sorted(maps.Keys(grants.Env)) {
		config = config.WithEnv(key, grants.Env[key])
	}
	if grants.Clock {
		config = config.WithSysWalltime().WithSysNanotime().WithNanosleep(func(ns int64) {
			i.call.sleep(nil, time.Duration(max(ns, 0)))
			i.call.Yield()
		})
	}
	if grants.Files != nil {
		config = config.WithFS(&grantedFiles{instance: i, files: grants.Files})
	}
	return config
}

// meteredReader reads in pieces, and has the guest pay for each.
type meteredReader struct {
	instance *Instance
	source   io.Reader
}

func (r meteredReader) Read(p []byte) (int, error) {
	p = p[:min(len(p), PageBytes)]
	r.instance.Spend(int64(len(p) / fuel.BytesPerUnit))
	return r.source.Read(p)
}

// grantedFiles counts an instance's open files, and shows it only their methods
// for reading: wazero would write to an *os.File, if it could.
type grantedFiles struct {
	instance *Instance
	files    fs.FS
	open     int
}

func (g *grantedFiles) Open(name string) (fs.File, error) {
	if g.open >= maxOpenFiles {
		return nil, fs.ErrPermission
	}
	file, err := g.files.Open(name)
	if err != nil {
		return nil, err
	}
	g.open++
	return &grantedFile{file, g}, nil
}

type grantedFile struct {
	fs.File
	owner *grantedFiles
}

func (f *grantedFile) Read(p []byte) (int, error) {
	return meteredReader{f.owner.instance, f.File}.Read(p)
}

func (f *grantedFile) Seek(offset int64, whence int) (int64, error) {
	if seeker, ok := f.File.(io.Seeker); ok {
		return seeker.Seek(offset, whence)
	}
	return 0, fs.ErrInvalid
}

func (f *grantedFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if dir, ok := f.File.(fs.ReadDirFile); ok {
		return dir.ReadDir(n)
	}
	return nil, fs.ErrInvalid
}

func (f *grantedFile) Close() error {
	f.owner.open--
	return f.File.Close()
}

// lineWriter hands what a guest prints to the log, line by line.
type lineWriter struct {
	instance *Instance
	level    diagnostics.Level
	line     []byte
	// first is the first line of this call: where Go and Rust say why they panic.
	first []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		part, _, ended := bytes.Cut(rest[:min(len(rest), maxLogLine-len(w.line))], []byte("\n"))
		w.line, rest = append(w.line, part...), rest[len(part):]
		if ended {
			rest = rest[1:]
		}
		if ended || len(w.line) == maxLogLine {
			w.instance.Spend(logPrice)
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.line) == 0 {
		return
	}
	line := w.line
	w.line = w.line[:0]
	if len(w.first) == 0 {
		w.first = append(w.first, line...)
	}
	w.instance.logLine(w.level, line)
}

// flushOutput ends the lines that a call has left open.
func flushOutput(i *Instance, _ []uint64) error {
	i.output[stdout].flush()
	i.output[stderr].flush()
	return nil
}
