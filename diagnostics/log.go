package diagnostics

import (
	"fmt"
	"time"

	"github.com/rs/zerolog"
)

// maxKinds is how many pairs of code and source a Log counts apart in one
// window. Further pairs share one count.
const maxKinds = 1024

// Log writes records to zerolog. In each window it writes the first few
// records of a code and source, and then one line that counts the rest.
//
// A Log is used by one goroutine at a time.
type Log struct {
	logger zerolog.Logger
	config Config
	opened time.Time // when the window began
	seen   map[kind]int
	held   []kind // the kinds over their limit, in the order they got there
}

type kind struct {
	code   Code
	source string
	level  Level
}

// NewLog makes a log that writes to logger.
func NewLog(logger zerolog.Logger, config Config) (*Log, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return &Log{logger: logger, config: config.withDefaults(), seen: map[kind]int{}}, nil
}

// Write logs a record, unless its level is too low or it is one repeat too many.
func (l *Log) Write(r *Record) {
	if r.Level < LevelWarn && !l.config.Verbose {
		return
	}
	now := time.Now()
	if now.Sub(l.opened) >= l.config.RepeatWindow {
		l.Flush()
		l.opened = now
	}
	k := kind{r.Code, r.Source, r.Level}
	if l.seen[k] == 0 && len(l.seen) >= maxKinds {
		k = kind{code: "other", level: r.Level}
	}
	l.seen[k]++
	switch over := l.seen[k] - l.config.RepeatLimit; {
	case over <= 0:
		l.logger.WithLevel(r.Level.zerolog()).EmbedObject(r).Msg(r.Error())
	case over == 1:
		l.held = append(l.held, k)
	}
}

// Due returns when to call Flush, and false if no repeats are held back.
func (l *Log) Due() (time.Time, bool) {
	return l.opened.Add(l.config.RepeatWindow), len(l.held) > 0
}

// Flush logs how many repeats were held back, and ends the window.
func (l *Log) Flush() {
	for _, k := range l.held {
		repeats := l.seen[k] - l.config.RepeatLimit
		l.logger.WithLevel(k.level.zerolog()).Str("code", string(k.code)).Str("source", k.source).
			Int("repeats", repeats).Msgf("%d more like this were not logged", repeats)
	}
	clear(l.seen)
	l.held, l.opened = l.held[:0], time.Time{}
}

func (l Level) zerolog() zerolog.Level {
	switch l {
	case LevelOK, LevelInfo:
		return zerolog.InfoLevel
	case LevelWarn:
		return zerolog.WarnLevel
	default:
		return zerolog.ErrorLevel
	}
}

// MarshalZerologObject adds the record's code, source, tick and data to a log
// line, with its causes from the root on and the stack of the first panic.
func (r *Record) MarshalZerologObject(line *zerolog.Event) {
	r.describe(line)
	chain := Trace(r)
	if causes := chain[:len(chain)-1]; len(causes) > 0 {
		list := zerolog.Arr()
		for _, cause := range causes {
			list.Dict(cause.describe(zerolog.Dict()).Str("message", cause.Message()))
		}
		line.Array("causes", list)
	}
	for _, link := range chain {
		if link.Stack != "" {
			line.Str("stack", link.Stack)
			break
		}
	}
}

func (r *Record) describe(line *zerolog.Event) *zerolog.Event {
	line.Uint64("id", r.ID).Str("code", string(r.Code))
	if r.Source != "" {
		line.Str("source", r.Source)
	}
	if r.HasTick {
		line.Uint64("tick", r.Tick)
	}
	if len(r.Data) == 0 {
		return line
	}
	data := zerolog.Dict()
	for _, field := range r.Data {
		switch field.Value.(type) {
		case string, bool, int, int32, int64, uint, uint32, uint64, float32, float64:
			data.Fields([]any{field.Key, field.Value})
		default:
			data.Str(field.Key, fmt.Sprint(field.Value))
		}
	}
	return line.Dict("data", data)
}
