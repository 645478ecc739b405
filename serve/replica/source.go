package replica

import (
	"context"

	"github.com/atoll/atoll"
)

// A Source owns the engines of rooms. A [Handler] calls it from many
// goroutines, but never opens a name again before it has released it.
type Source interface {
	// Open returns the running engine of a room, whose setup function has used
	// this package. An error sends the room's clients to a [*Moved] URL, and any
	// other has them try again. The room ends when its engine halts or closes.
	Open(ctx context.Context, room string) (*atoll.Engine, error)
	// Release says that the room has ended, or that its last member has left.
	Release(ctx context.Context, room string, engine *atoll.Engine) error
}

// Moved is the error by which a [Source] sends clients to another server.
type Moved struct {
	// URL is the room's whole address, as in "wss://b.example.com/rooms/lobby".
	// Clients add their own query unless it has one.
	URL string
}

func (m *Moved) Error() string { return "the room is at " + m.URL }
