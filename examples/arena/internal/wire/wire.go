// Package wire holds what an arena's room and its clients send each other.
package wire

import (
	"fmt"
	"unicode/utf8"

	"github.com/atoll/atoll/linalg"
)

// The page has these too, to predict and to draw.
const (
	Width  = 1200
	Height = 800
	Stride = 11 // how far a move goes
)

const maxName = 16

// What clients see.
type (
	// Position is where a player is.
	Position struct{ linalg.Vec2 }
	// Score is what a player has eaten.
	Score struct{ Points int32 }
	// A Pellet is worth a point.
	Pellet struct{ linalg.Vec2 }
	// A Gem is worth ten.
	Gem struct{ linalg.Vec2 }
)

// Profile is a player's presence.
type Profile struct {
	Name string
	Hue  uint16 // degrees
}

// Validate refuses a name that is too long to show.
func (p Profile) Validate() error {
	if utf8.RuneCountInString(p.Name) > maxName {
		return fmt.Errorf("a name has at most %d characters", maxName)
	}
	return nil
}

// Move is one step in a direction. A length of 100 or more is a whole stride.
type Move struct{ X, Y int8 }

// After returns where a move leads.
func (p Position) After(m Move) Position {
	direction := linalg.Vec2{X: float32(m.X), Y: float32(m.Y)}
	to := p.PlusScaled(direction, Stride/max(direction.Length(), 100))
	return Position{linalg.Vec2{X: min(max(to.X, 0), Width), Y: min(max(to.Y, 0), Height)}}
}
