package diagnostics

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
)

// Code names a kind of record, such as "ecs.panic". A Code is an error, so
// errors.Is(err, code) finds it anywhere in a chain of causes.
type Code string

// Error returns the code as text.
func (c Code) Error() string { return string(c) }

// The codes of the records that this package makes.
const (
	// CodePanic marks a record made by [Recovered].
	CodePanic Code = "panic"
	// CodeBadSetting marks a record made by [BadSetting].
	CodeBadSetting Code = "config.bad_setting"
)

// Field is one named value of a record.
type Field struct {
	Key   string
	Value any
}

// With makes a field. Other goroutines read the value later, so it must not
// change afterwards.
func With[T any](key string, value T) Field { return Field{key, value} }

// Record says what happened, where and because of what. A *Record is an error.
//
// A record never changes: [Record.CausedBy], [Record.From] and [Record.At]
// return an amended copy with the same ID. Any goroutine may read one.
type Record struct {
	// ID is unique in the process, and larger for later records.
	ID   uint64
	Time time.Time
	// Template is the message, with $key$ in place of each field.
	Template string
	Code     Code
	Data     []Field
	// Source names the actor that made the record, if any.
	Source string
	// Stack is the stack of a panic, and otherwise empty.
	Stack string
	// Tick is meaningful if HasTick is set.
	Tick    uint64
	HasTick bool
	Level   Level
	// Omitted counts the records that were cut out between this one and its
	// cause, to keep the chain within 32 records.
	Omitted int

	cause     error
	ancestors int // records in the chain below this one
}

var lastID atomic.Uint64

func newRecord(level Level, code Code, template string, data []Field) *Record {
	return &Record{ID: lastID.Add(1), Time: time.Now(), Level: level, Code: code, Template: template, Data: data}
}

// OK records that something succeeded.
func OK(code Code, template string, data ...Field) *Record {
	return newRecord(LevelOK, code, template, data)
}

// Info records an event worth knowing.
func Info(code Code, template string, data ...Field) *Record {
	return newRecord(LevelInfo, code, template, data)
}

// Warn records trouble that the program works around.
func Warn(code Code, template string, data ...Field) *Record {
	return newRecord(LevelWarn, code, template, data)
}

// Error records a failure.
func Error(code Code, template string, data ...Field) *Record {
	return newRecord(LevelError, code, template, data)
}

// Recovered turns the value of a panic into a record. Call it in the deferred
// function, where the stack still shows the panic. A value that is an error
// becomes the cause.
func Recovered(value any) *Record {
	var r *Record
	if err, ok := value.(error); ok && unwraps(err) {
		r = Error(CodePanic, "panic").CausedBy(err)
	} else {
		r = Error(CodePanic, "panic: $value$", With("value", fmt.Sprint(value)))
	}
	r.Stack = string(debug.Stack())
	return r
}

// unwraps reports whether an error's chain can be walked. That of a nil pointer
// often cannot, and a second panic while recovering would end the process.
func unwraps(err error) (ok bool) {
	defer func() { ok = recover() == nil }()
	Trace(err)
	return true
}

// BadSetting is what a Config's Validate returns. The record has the fields
// "key" and "problem".
func BadSetting(key, problem string) *Record {
	return Error(CodeBadSetting, "$key$: $problem$", With("key", key), With("problem", problem))
}

// From returns a copy of r with the given source.
func (r *Record) From(source string) *Record {
	amended := *r
	amended.Source = source
	return &amended
}

// At returns a copy of r with the given tick.
func (r *Record) At(tick uint64) *Record {
	amended := *r
	amended.Tick, amended.HasTick = tick, true
	return &amended
}

// Value returns the record's field of that key, if it has one of type T.
func Value[T any](r *Record, key string) (T, bool) {
	field, _ := r.field(key)
	value, ok := field.Value.(T)
	return value, ok
}

func (r *Record) field(key string) (Field, bool) {
	for _, field := range r.Data {
		if field.Key == key {
			return field, true
		}
	}
	return Field{}, false
}

// Message returns the template with each $key$ replaced by its field. Any
// other dollar sign stays, and what a field holds is never expanded.
func (r *Record) Message() string {
	var message strings.Builder
	for rest := r.Template; rest != ""; {
		text, after, found := strings.Cut(rest, "$")
		message.WriteString(text)
		key, tail, closed := strings.Cut(after, "$")
		if field, ok := r.field(key); ok && closed {
			fmt.Fprint(&message, field.Value)
			after = tail
		} else if found {
			message.WriteByte('$')
		}
		rest = after
	}
	return message.String()
}

// Error returns the message, followed by those of its causes.
func (r *Record) Error() string {
	if r.cause == nil {
		return r.Message()
	}
	return r.Message() + ": " + fmt.Sprint(r.cause)
}

// Unwrap returns the record's cause, or nil.
func (r *Record) Unwrap() error { return r.cause }

// Is reports whether target is the record's code, or a copy of the record.
func (r *Record) Is(target error) bool {
	if other, ok := target.(*Record); ok {
		return other != nil && other.ID == r.ID
	}
	code, ok := target.(Code)
	return ok && code == r.Code
}

// Parent returns the nearest record among the causes, or nil.
func (r *Record) Parent() *Record {
	parent, _ := errors.AsType[*Record](r.cause)
	return parent
}
