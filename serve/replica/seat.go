package replica

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
)

// seated marks a link that is no connection.
const seated = 1 << 63

// Seat has a member with no connection join in the next tick, unless one with
// that ID is seated already: for a test, [atoll.Verify] or a server's own bot.
// It stays until it is despawned, but does not keep a room open. Any goroutine
// may call it.
func Seat(e *atoll.Engine, id string) error {
	link, key := seatOf(id)
	return atoll.Send(e, command{Kind: joinCommand, Link: link, ID: id, Key: key, Limit: math.MaxUint64}.numbered())
}

// SendAs queues an input from a member that [Seat] made, if that is still there
// by then. The input is not validated, and belongs to the world from then on.
// Any goroutine may call it.
func SendAs[T any](e *atoll.Engine, id string, input T) error {
	link, _ := seatOf(id)
	err := atoll.Send(e, seal(sender{Link: link}, input))
	if errors.Is(err, ecs.CodeSchedule) {
		return failure(CodeModel, "the room takes no input %T; add it with replica.OnInput", input)
	}
	return err
}

// seatOf takes the key from the half of the hash that no client's key is from.
func seatOf(id string) (link uint64, key sessionKey) {
	hash := sha256.Sum256([]byte(id))
	return binary.LittleEndian.Uint64(hash[:]) | seated, sessionKey(hash[len(key):])
}
