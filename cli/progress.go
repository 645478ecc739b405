package cli

import (
	"io"
	"math"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows a bar on a terminal, and nothing anywhere else. It drops the
// errors of drawing, which are no reason to stop a run.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(w io.Writer, total uint64, unit string) progress {
	if file, ok := w.(*os.File); !ok || total == 0 || !term.IsTerminal(int(file.Fd())) {
		return progress{}
	}
	return progress{progressbar.NewOptions64(int64(min(total, math.MaxInt64)),
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionShowIts(),
		progressbar.OptionSetItsString(unit),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) shown() bool { return p.bar != nil }

func (p progress) advance() {
	if p.shown() {
		_ = p.bar.Add(1)
	}
}

func (p progress) clear() {
	if p.shown() {
		_ = p.bar.Clear()
	}
}
