// Package timing decides when fixed steps run, and moves values through time.
//
// # Steps
//
// A simulation repeats only if every step has the same length, whatever the
// machine was doing. Real time therefore sets how many steps run, and never
// how long one is. [Config] gives that length, and two types apply it:
//
//   - A [Clock] is an actor that runs the steps: in real time, as fast as
//     possible, or on request. It can be paused, single-stepped and scaled
//     from any goroutine. A server wants this one.
//   - An [Accumulator] is a plain value for a program with a frame loop of its
//     own. It turns each frame into zero or more steps, and gives the fraction
//     left over for a renderer to blend by.
//
// Both catch up after a delay, by at most [Config.MaxSteps] steps, and drop and
// count the rest. Neither allocates in a steady step.
//
// In a test, a [Fake] stands in for real time.
//
// Simulated time is float64 seconds, since a [time.Duration] cannot hold
// 1/144 s.
//
// # Animation
//
// A [Track] gives a value for any time from keys, each of which may be shaped by
// a [Curve]. A [Clip] plays tracks of mixed types together. Neither changes once
// made, so goroutines may share them.
//
// A [Spring], [Phase], [Metronome] or [Timer] is a plain value that one goroutine
// advances at a time, and is fit to be a component. [Smooth] chases a target with
// no state at all.
//
// These read no clock, allocate nothing as they run, and give the same bits on
// every CPU, so they may feed a world's state.
package timing
