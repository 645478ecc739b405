package playground

import (
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/linalg"
)

// The clips among the [Assets].
const (
	Knock = "knock.wav"
	Bell  = "bell.wav"
)

const (
	// A contact is silent below one of these speeds, and no louder above the other.
	softest, hardest = 1, 8
	// earshot is the distance from which a sound fades.
	earshot = 10
)

type impacts struct {
	Contacts ecs.Events[physics.Contact]
	Shapes   ecs.Lookup[physics.Shape]
	Sounds   ecs.Emitter[audio.Sound]
}

// knock makes a sound where two things meet: louder for speed, lower for size.
func knock() ecs.System {
	return ecs.Once("knock", func(_ *ecs.Tick, q *impacts) {
		for _, contact := range q.Contacts {
			if contact.Speed < softest { // A parting has no speed.
				continue
			}
			shape, _ := q.Shapes.Get(contact.B)
			q.Sounds.Push(audio.Sound{
				Clip:      Knock,
				Decibels:  8.7 * linalg.Log(min(contact.Speed/hardest, 1)), // in proportion to the speed
				Semitones: 17.3 * linalg.Log(0.27/shape.Size.X),            // an octave for twice the size
				Position:  contact.Point,
				Near:      earshot,
			})
		}
	})
}
