// Package guests has moved to internal/guests.
package guests

import "github.com/atoll/atoll/internal/guests"

var C, Move, Appraise = guests.C, guests.Move, guests.Appraise

type (
	Position = guests.Position
	Velocity = guests.Velocity
	Order    = guests.Order
	Price    = guests.Price
)
