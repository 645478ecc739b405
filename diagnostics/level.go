package diagnostics

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Level is how serious a record is.
type Level uint8

// The levels, from least to most serious.
const (
	LevelOK Level = iota
	LevelInfo
	LevelWarn
	LevelError
)

var levelNames = []string{"ok", "info", "warn", "error"}

// String returns "ok", "info", "warn" or "error".
func (l Level) String() string {
	if l > LevelError {
		return fmt.Sprintf("level(%d)", uint8(l))
	}
	return levelNames[l]
}

// MarshalText returns the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name, in any letter case.
func (l *Level) UnmarshalText(text []byte) error {
	index := slices.Index(levelNames, strings.ToLower(string(text)))
	if index < 0 {
		return Error(CodeBadSetting, "$text$ is not a level; use ok, info, warn or error", With("text", strconv.Quote(string(text))))
	}
	*l = Level(index)
	return nil
}
