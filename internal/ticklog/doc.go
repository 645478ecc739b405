// Package ticklog writes and reads the log of a world's inputs, tick by tick.
// docs/recovery.md describes the format.
//
// An [Encoder] turns records into bytes and a [Reader] turns them back; each
// belongs to one goroutine. A [Writer] takes records from the goroutine that
// ticks, and hands their bytes to a slow destination on another.
package ticklog
