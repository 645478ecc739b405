//go:build atolldebug || race

package debug

// Enabled reports whether checks for misuse are compiled in.
const Enabled = true
