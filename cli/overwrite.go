package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/ticklog"
)

// A fileKind is one that not every output may replace. It is known by its first
// bytes, or else by the end of its name.
type fileKind struct {
	name, magic, suffix string
	// writer is the flag of ours that writes it, if any.
	writer string
	// shared says that the flag of an extension may write it too.
	shared bool
	// reader is the command that reads it, if it is neither a world file nor an input.
	reader string
}

var fileKinds = []fileKind{
	{name: "a snapshot", magic: ecs.SnapshotMagic, writer: "--save", reader: "run WORLD --load"},
	{name: "a recording", magic: ticklog.Magic, writer: "--record", reader: "replay"},
	{name: "a picture", magic: "\x89PNG", shared: true},
	{name: "a TOML file", suffix: ".toml"},
	{name: "a CSV table", suffix: ".csv", writer: "--out", shared: true},
}

// checkKind refuses to replace a file of a kind that the flag does not write.
func checkKind(flag, path string) error {
	kind, known := kindOf(path)
	ours := slices.ContainsFunc(fileKinds, func(k fileKind) bool { return k.writer == flag })
	if !known || flag == kind.writer || kind.shared && !ours {
		return nil
	}
	return badInput("%s %s: this would overwrite %s; name another file, or delete that one first", flag, path, kind.name)
}

// checkReadAs refuses a file that another flag or command reads.
func checkReadAs(what, path string) error {
	if kind, _ := kindOf(path); kind.reader != "" {
		return badInput(`%s: is %s, not %s; give it to "%s"`, path, kind.name, what, kind.reader)
	}
	return nil
}

func kindOf(path string) (kind fileKind, known bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return kind, false
	}
	start := make([]byte, 16)
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.ReadFull(file, start) // What cannot be read is judged by its name.
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for _, kind := range fileKinds {
		if kind.magic != "" && bytes.HasPrefix(start, []byte(kind.magic)) || kind.suffix != "" && strings.EqualFold(filepath.Ext(path), kind.suffix) {
			return kind, true
		}
	}
	return kind, false
}

// checkReadsBack tries whether the model reads what it writes, which it must for
// --out to replace --input: the world as it stands goes into a spare engine.
func (s *Simulation) checkReadsBack(ctx context.Context) error {
	var written bytes.Buffer
	if err := s.writeOut(ctx, &written); err != nil {
		return err
	}
	job := s.definition.job()
	job.Backend = cpu
	return s.in.setUp(ctx, job, func(*actors.Config) {}, func(spare *Simulation) error {
		if err := spare.model.populate(&written, "its output"); err != nil {
			return err
		}
		if read, all := spare.Engine.World().Len(), s.Engine.World().Len(); read != all {
			return fmt.Errorf("its output of %d entities reads as %d", all, read)
		}
		return nil
	})
}
