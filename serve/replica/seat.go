package replica

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/layout"
)

// seated marks a link that is no connection.
const seated = 1 << 63

// Seat has a member with no connection join in the next tick, unless one with
// that ID is seated already: for a test, [atoll.Verify] or a server's own bot.
// It stays until it is despawned, but does not keep a room open. Any goroutine
// may call it.
func Seat(e *atoll.Engine, id string) error {
	link, key := seatOf(id)
	return atoll.Send(e, command{Kind: joinCommand, Link: link, Name: id, Data: key, Limit: math.MaxUint64})
}

// SendAs queues an input from a member that [Seat] made, if that is still there
// by then. The input is not validated, and one of a type that the room does not
// take fails its tick. Any goroutine may call it.
func SendAs[T any](e *atoll.Engine, id string, input T) error {
	data, err := layout.Encode(nil, &input)
	if err != nil {
		return err
	}
	link, _ := seatOf(id)
	return atoll.Send(e, command{Kind: seatedInputCommand, Link: link, Name: nameOf[T](), Data: data})
}

// seatOf takes the key from the half of the hash that no client's key is from.
func seatOf(id string) (link uint64, key []byte) {
	hash := sha256.Sum256([]byte(id))
	return binary.LittleEndian.Uint64(hash[:]) | seated, hash[len(sessionKey{}):]
}
