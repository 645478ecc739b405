// Package debug tells whether costly checks for misuse are compiled in. They
// are under the race detector, and with the build tag atolldebug.
package debug
