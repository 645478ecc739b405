// Package audio mixes the sounds of a world into stereo PCM or WAV.
//
// [Add] gives a world its sounds. Systems push a [Sound] as an event to play it
// once, or give an entity a [Source] to have a sound follow it. They are heard
// from where the [Listener] is.
//
// [Start] runs a mixer as an actor, and [Player.Attach] has a world feed it
// through a link, tick by tick. The nth tick heard begins at sample
// round((n-1) × step × rate), so a run gives the same output every time, whatever
// the shards or the wall clock do. Nothing flows back: a world has the same
// checksum with and without a player.
//
// The parts work alone too. A [Mixer] fills any buffer, such as that of a
// device's callback; [ReadWAV] makes a [Clip]; a [Writer] encodes samples.
//
// Any goroutine may use a Clip or a [Player]. A Mixer or a Writer belongs to
// one goroutine at a time.
package audio
