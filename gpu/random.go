package gpu

import _ "embed"

//go:embed random.wgsl
var randomSource string

// RandomWGSL returns the streams of package random, bit for bit. Put it after your own
// source, so that errors keep their line numbers:
//
//	random_stream(purpose, entity, tick) -> RandomStream
//	random_u32(&stream), random_below(&stream, n), random_f32(&stream)
//
// A purpose is an array<u32, 4>, as a port gives a random.Purpose. The entity and
// the tick are each a vec2<u32>, with the low word first.
func RandomWGSL() string { return randomSource }
