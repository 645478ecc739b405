package actors

import (
	"cmp"
	"time"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/diagnostics"
)

// maxKinds is how many pairs of code and source a recordLog counts apart in one
// window. Further pairs share one count.
const maxKinds = 1024

// recordLog writes records to zerolog. In each window it writes the first few
// records of a code and source, and then one line that counts the rest.
type recordLog struct {
	logger zerolog.Logger
	config diagnostics.Config
	opened time.Time // when the window began
	seen   map[recordKind]int
	held   []recordKind // the kinds over their limit, in the order they got there
}

type recordKind struct {
	code   diagnostics.Code
	source string
	level  diagnostics.Level
}

func newRecordLog(logger zerolog.Logger, config diagnostics.Config) *recordLog {
	config.MaxRepeats = cmp.Or(config.MaxRepeats, 5)
	config.RepeatWindow = cmp.Or(config.RepeatWindow, 10*time.Second)
	return &recordLog{logger: logger, config: config, seen: map[recordKind]int{}}
}

// Write logs a record, unless its level is too low or it is one repeat too many.
func (l *recordLog) Write(r *diagnostics.Record) {
	if r.Level < diagnostics.LevelWarn && !l.config.Verbose {
		return
	}
	now := time.Now()
	if now.Sub(l.opened) >= l.config.RepeatWindow {
		l.Flush()
		l.opened = now
	}
	k := recordKind{r.Code, r.Source, r.Level}
	if l.seen[k] == 0 && len(l.seen) >= maxKinds {
		k = recordKind{code: "other", level: r.Level}
	}
	l.seen[k]++
	switch over := l.seen[k] - l.config.MaxRepeats; {
	case over <= 0:
		l.logger.WithLevel(zerologLevel(r.Level)).EmbedObject(r).Msg(r.Error())
	case over == 1:
		l.held = append(l.held, k)
	}
}

// Due returns when to call Flush, and false if no repeats are held back.
func (l *recordLog) Due() (time.Time, bool) {
	return l.opened.Add(l.config.RepeatWindow), len(l.held) > 0
}

// Flush logs how many repeats were held back, and ends the window.
func (l *recordLog) Flush() {
	for _, k := range l.held {
		repeats := l.seen[k] - l.config.MaxRepeats
		l.logger.WithLevel(zerologLevel(k.level)).Str("code", string(k.code)).Str("source", k.source).
			Int("repeats", repeats).Msgf("%d more like this were not logged", repeats)
	}
	clear(l.seen)
	l.held, l.opened = l.held[:0], time.Time{}
}

func zerologLevel(l diagnostics.Level) zerolog.Level {
	switch l {
	case diagnostics.LevelOK, diagnostics.LevelInfo:
		return zerolog.InfoLevel
	case diagnostics.LevelWarn:
		return zerolog.WarnLevel
	default:
		return zerolog.ErrorLevel
	}
}
