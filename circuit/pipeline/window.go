package pipeline

import (
	"cmp"
	"fmt"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// WindowConfig divides event time, which is the time that messages carry. Windows
// start at multiples of Slide from the Unix epoch.
type WindowConfig struct {
	// Size is the length of a window. It is required.
	Size time.Duration `toml:"size"`
	// Slide is the time from one window's start to the next's. Default Size,
	// for tumbling windows. If it is shorter, a message lies in several.
	Slide time.Duration `toml:"slide"`
	// Grace is how far out of order messages may come. A window closes when a
	// message arrives whose time is this far past the window's end.
	Grace time.Duration `toml:"grace"`
	// Idle, unless 0, lets event time go on in a quiet stream: by this much,
	// whenever so long has passed without a message.
	Idle time.Duration `toml:"idle"`
	// Late is the rule for a message of a window that has closed.
	Late LatePolicy `toml:"late"`
	// Patience is how long a [Join] without Idle holds one stream back while the
	// other sends nothing. Default 10 s.
	Patience time.Duration `toml:"patience"`
}

// LatePolicy is what becomes of a message whose window has closed. Under any rule, a
// message still counts in those of its sliding windows that are open.
type LatePolicy string

const (
	// LateDeadLetter is the default. It makes a message with no open window a dead
	// letter with [CodeLate].
	LateDeadLetter LatePolicy = "dead_letter"
	// LateDrop counts it and lets it go.
	LateDrop LatePolicy = "drop"
	// LateEmit sends, for each closed window, a late [Pane] of that message alone.
	LateEmit LatePolicy = "emit"
)

const longestWindow = 10 * 366 * 24 * time.Hour

// Validate returns a [diagnostics.BadSetting] for the first setting out of range.
func (w WindowConfig) Validate() error {
	err := cmp.Or(within("size", w.Size, longestWindow), within("slide", w.Slide, w.Size),
		within("grace", w.Grace, longestWindow), within("idle", w.Idle, longestWait), within("patience", w.Patience, longestWait))
	switch {
	case w.Size == 0:
		return diagnostics.BadSetting("size", `is required, such as "1m"`)
	case err != nil:
		return err
	case w.Slide > 0 && (w.Size-1)/w.Slide >= maxOverlap:
		return diagnostics.BadSetting("slide", fmt.Sprintf("must be at least 1/%d of the size", maxOverlap))
	case w.Late != "" && w.Late != LateDeadLetter && w.Late != LateDrop && w.Late != LateEmit:
		return diagnostics.BadSetting("late", fmt.Sprintf("must be %q, %q or %q, not %q", LateDeadLetter, LateDrop, LateEmit, w.Late))
	}
	return nil
}

// Pane is the result for one key in one window.
type Pane[K comparable, S any] struct {
	Key K
	// The window includes Start and excludes End. Both are in UTC.
	Start, End time.Time
	// Count is how many messages were folded into Value.
	Count int
	Value S
	// Late marks an addition, under [LateEmit], to a window that has closed.
	Late bool
}

// Window folds the messages of each key and window, from a zero S. When a
// window closes or the stream ends, it sends the panes: windows in order of
// time, and keys in the order they first came.
//
// Event time is the latest time seen, so a single time far in the future makes
// all that follow late: refuse such messages in an earlier stage.
func Window[T any, K comparable, S any](stream Stream[T], name string, windows WindowConfig,
	stamp func(T) (K, time.Time), fold func(S, T) S,
) Stream[Pane[K, S]] {
	return newWindowStage(stream, name, windowing[T, K, S]{WindowConfig: windows, stamp: stamp, fold: fold, feeds: []int{len(stream.wires().feeds)}})
}
