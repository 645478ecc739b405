// Package playground is the game's simulation, and needs neither a GPU nor a sound
// card. How things look and sound is plain components and events, which the
// program in film turns into pictures and a recording.
//
// Read world.go first: it lists the systems, and what there is at the start.
package playground
