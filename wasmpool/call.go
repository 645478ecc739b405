package wasmpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/wasmpool/internal/fuel"
)

const (
	// importPrice is the fuel that a call to an import costs.
	importPrice = 16
	// waitPerUnit is the time asleep that costs a unit of fuel.
	waitPerUnit = 10 * time.Nanosecond
)

var errTooDeep = fmt.Errorf("stack overflow: calls nest more than %d deep", maxCallDepth)

// Func is an exported function of one instance.
type Func struct {
	instance  *Instance
	name      string
	signature signature
	slots     int
	raw       api.Function
}

func newFunc(i *Instance, export Extern) (*Func, error) {
	if i.module.program.passedOn[export.Name] {
		return nil, diagnostics.Error(CodeNoExport, "$guest$ only passes on an import as $function$",
			diagnostics.With("guest", i.name), diagnostics.With("function", export.Name))
	}
	s := export.signature
	if !s.numeric() {
		return nil, diagnostics.Error(CodeMisuse, "$function$ is $signature$, and only numbers can cross to the host",
			diagnostics.With("function", export.Name), diagnostics.With("signature", export.Type))
	}
	return &Func{i, export.Name, s, max(len(s.params), len(s.results)), i.raw.ExportedFunction(export.Name)}, nil
}

// Call runs the function. It takes its parameters from the start of stack and
// leaves its results there, each in the low bits of a slot; floats are as
// [math.Float32bits] and [math.Float64bits] give them. A budget of 0 means
// [Config.Fuel]. A call that succeeds allocates nothing.
//
// A failure is a [diagnostics.Record] with [CodeTrap], [CodeOutOfFuel],
// [CodeCanceled] or [CodeClosed], and the guest's stack. It breaks the instance.
func (f *Func) Call(ctx context.Context, budget int64, stack []uint64) error {
	i, c := f.instance, &f.instance.call
	if len(stack) < f.slots || budget < 0 {
		return diagnostics.Error(CodeMisuse, "$function$ needs a stack of $need$ and a budget of 0 or more, not $stack$ and $budget$",
			diagnostics.With("function", f.name), diagnostics.With("need", f.slots),
			diagnostics.With("stack", len(stack)), diagnostics.With("budget", budget))
	}
	if !i.state.CompareAndSwap(0, instanceRunning) {
		if err := i.Err(); err != nil {
			return err
		}
		return diagnostics.Error(CodeMisuse, "$guest$ is in a call already, and takes one at a time", diagnostics.With("guest", i.name))
	}
	defer i.finish()
	if i.failure.Load() != nil {
		return i.Err()
	}
	if budget == 0 {
		budget = i.module.loader.config.Fuel
	}
	c.begin(ctx, budget)
	err := c.interrupted()
	if err == nil {
		err = f.raw.CallWithStack(c, stack)
	}
	if err == nil && i.state.Load()&instanceClosed != 0 {
		err = CodeClosed
	}
	c.used = budget - c.left()
	if len(i.output[stdout].line)+len(i.output[stderr].line) > 0 {
		err = cmp.Or(err, c.run(flushOutput, nil))
	}
	if err != nil {
		return f.fail(err)
	}
	c.Context = nil
	return nil
}

// fail turns an error of wazero's into a record, and breaks the instance.
func (f *Func) fail(err error) error {
	i, c := f.instance, &f.instance.call
	data := []diagnostics.Field{diagnostics.With("guest", i.name), diagnostics.With("function", f.name), diagnostics.With("fuel", c.used)}
	cause := err
	if _, ours := err.(*diagnostics.Record); !ours { //nolint:errorlint // Only wazero's wrapper is taken off.
		cause = cmp.Or(errors.Unwrap(err), err)
	}
	var record *diagnostics.Record
	switch code, _ := cause.(diagnostics.Code); code { //nolint:errorlint // A bare code is the host's own signal.
	case CodeOutOfFuel:
		data = append(data, diagnostics.With("budget", c.budget))
		record = diagnostics.Error(code, "$guest$ spent its $budget$ units of fuel in $function$", data...)
	case CodeCanceled:
		record = diagnostics.Error(code, "$guest$ was stopped in $function$", data...).CausedBy(context.Cause(c.Context))
	case CodeClosed:
		record = diagnostics.Error(code, "$guest$ was closed in $function$", data...)
	default:
		template := "$guest$ trapped in $function$"
		if printed := guestMessage(i.output[stderr].first); printed != "" {
			template, data = template+", having printed \"$stderr$\"", append(data, diagnostics.With("stderr", printed))
		}
		record = diagnostics.Error(CodeTrap, template, data...).CausedBy(cause)
	}
	record.Stack = guestFrames(err.Error())
	i.failure.Store(record)
	c.Context = nil
	return record
}

// guestFrames takes the stack from the end of an error of wazero's, and leaves
// out what fuel added. A guest may choose the text before it.
func guestFrames(message string) string {
	const heading = "\nwasm stack trace:\n"
	at := strings.LastIndex(message, heading)
	if at < 0 {
		return ""
	}
	var frames []string
	for line := range strings.Lines(message[at+len(heading):]) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "atoll:") {
			if !strings.HasPrefix(line, "...") {
				line = strings.TrimPrefix(line, ".")
			}
			frames = append(frames, line)
		}
	}
	return strings.Join(frames, "\n")
}

// Context returns the context of the call in progress. It is for imports.
func (i *Instance) Context() context.Context { return i.call.Context }

// FuelUsed returns the fuel that the last call spent, which is the same on
// every machine. It can pass the budget by the price of the last step.
func (i *Instance) FuelUsed() int64 { return i.call.used }

// Spend takes fuel from the call in progress, and ends the call if none is left.
// It is for imports whose work grows with their arguments. It does not return
// if the call ends, so an import must release its locks with defer.
func (i *Instance) Spend(units int64) {
	c := &i.call
	c.reserve -= min(max(units, 0), max(c.left(), 0))
	c.Yield()
}

// callState is the call in progress. It is also the context that wazero is
// given, which leads imports back to the instance without an allocation. Its
// methods end the call by a panic, which wazero turns into an error.
type callState struct {
	context.Context
	instance *Instance
	atHand   api.MutableGlobal // the slice of fuel that the guest counts down
	reserve  int64             // the rest
	depth    api.MutableGlobal // how many more calls may nest
	budget   int64
	used     int64
	timer    *time.Timer
}

func (c *callState) begin(ctx context.Context, budget int64) {
	c.Context, c.budget = ctx, budget
	c.instance.output[stderr].first = c.instance.output[stderr].first[:0]
	c.depth.Set(maxCallDepth)
	c.hand(budget)
}

func (c *callState) hand(left int64) {
	slice := min(left, fuel.Slice)
	c.atHand.Set(uint64(slice))
	c.reserve = left - slice
}

func (c *callState) left() int64 { return c.reserve + int64(int32(c.atHand.Get())) }

func (c *callState) interrupted() error {
	switch {
	case c.instance.state.Load()&instanceClosed != 0:
		return CodeClosed
	case c.Err() != nil:
		return CodeCanceled
	default:
		return nil
	}
}

// Yield ends the call if it must end, and otherwise hands out more fuel.
func (c *callState) Yield() {
	left := c.left()
	if left <= 0 {
		panic(CodeOutOfFuel)
	}
	if int32(c.depth.Get()) < 0 {
		panic(errTooDeep)
	}
	if err := c.interrupted(); err != nil {
		panic(err)
	}
	c.hand(left)
}

// sleep waits for woken, for at most timeout unless that is negative, and pays
// for the time. The caller yields afterwards, as the call may have to end.
func (c *callState) sleep(woken <-chan struct{}, timeout time.Duration) {
	limit := time.Duration(min(c.left(), Unlimited/int64(waitPerUnit))) * waitPerUnit
	if timeout >= 0 {
		limit = min(limit, timeout)
	}
	if c.timer == nil {
		c.timer = time.NewTimer(limit)
	}
	start := time.Now()
	c.timer.Reset(limit)
	select {
	case <-woken:
	case <-c.timer.C:
	case <-c.Done():
	case <-c.instance.closing:
	}
	c.timer.Stop()
	c.reserve -= int64(min(time.Since(start), limit) / waitPerUnit)
}

// serve runs one of the instance's imports.
func (c *callState) serve(index int, stack []uint64) {
	c.instance.Spend(importPrice)
	if err := c.run(c.instance.imports[index].call, stack); err != nil {
		panic(err)
	}
}

// run calls users' code, and turns its panic into an error.
func (c *callState) run(call func(*Instance, []uint64) error, stack []uint64) (err error) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case diagnostics.Code:
			err = value
		default:
			err = diagnostics.Recovered(value)
		}
	}()
	if err = call(c.instance, stack); err != nil {
		if interrupted := c.interrupted(); interrupted != nil {
			return interrupted
		}
	}
	return err
}

// callOf finds the call in which a guest has reached the host.
func (l *Loader) callOf(ctx context.Context, caller api.Module) *callState {
	if c, ok := ctx.(*callState); ok && c.instance.raw == caller {
		return c
	}
	l.mu.Lock() // The call came through Instance.Raw.
	defer l.mu.Unlock()
	for i, raw := range l.instances {
		if raw == caller {
			i.call.begin(ctx, Unlimited)
			return &i.call
		}
	}
	panic(CodeClosed)
}
