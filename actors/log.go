package actors

import (
	"sync/atomic"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// logBacklog is how many records may wait for a slow log writer.
const logBacklog = 4096

// logger is the diagnostics actor. It writes the log, so that a slow writer
// holds up nobody else.
type logger struct {
	log     *recordLog
	flush   *Timer
	skipped atomic.Uint64 // records that found the backlog full
}

func (s *System) startLog() error {
	s.logger = &logger{log: newRecordLog(*s.config.Logger, s.config.Diagnostics)}
	ref := newRef(s, "diagnostics", func() *logger { return s.logger }, options{supervision: Supervision{OnPanic: Resume}})
	s.logActor = ref.cell
	s.logActor.control.capacity = logBacklog
	return s.logActor.launch()
}

// Report publishes a record on the bus and queues it for the log. It never
// blocks. After Close a record still reaches the bus, but not the log.
func (s *System) Report(r *diagnostics.Record) {
	if r == nil {
		return
	}
	s.bus.Publish(r)
	if r.Level < diagnostics.LevelWarn && !s.config.Diagnostics.Verbose {
		return
	}
	if s.logActor.enqueue(logLetter{r}) == refusedFull {
		s.logger.skipped.Add(1)
	}
}

// report is how an actor reports its own failures. Those of the log stay on
// the bus: logging them would fail again.
func (c *cell) report(r *diagnostics.Record) {
	if c == c.system.logActor {
		c.system.bus.Publish(r)
		return
	}
	c.system.Report(r)
}

type logLetter struct{ record *diagnostics.Record }

func (l logLetter) deliver(c *Context) { c.cell.system.logger.write(c, l.record) }
func (logLetter) abandon(error)        {}

func (l *logger) write(c *Context, r *diagnostics.Record) {
	l.log.Write(r)
	l.noteSkipped()
	if l.flush == nil {
		l.flushWhenDue(c)
	}
}

func (l *logger) flushWhenDue(c *Context) {
	l.flush = nil
	due, held := l.log.Due()
	if wait := time.Until(due); held && wait > 0 {
		l.flush, _ = c.After(wait, l.flushWhenDue) // The only timer cannot be one too many.
	} else if held {
		l.log.Flush()
	}
}

func (l *logger) noteSkipped() {
	if n := l.skipped.Swap(0); n > 0 {
		l.log.Write(diagnostics.Warn(CodeDropped, "the log fell behind and skipped $count$ records",
			diagnostics.With("count", n)).From("diagnostics"))
	}
}

// Stop writes the counts that are still held back.
func (l *logger) Stop(*Context) {
	l.noteSkipped()
	l.log.Flush()
}
