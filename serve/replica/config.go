package replica

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// Config sets up a [Handler]. The zero value lets nobody in.
type Config struct {
	// Authenticate says who is asking for a room, or refuses with an error,
	// which the client does not see. The ID becomes [Member.ID], which all in
	// the room see. Many goroutines call it. If it is nil, all are refused.
	Authenticate func(r *http.Request, room string) (id string, err error) `toml:"-"`

	// Origins lists the hosts, other than the handler's own, whose pages may
	// connect, as patterns for [path.Match] such as "*.example.com",
	// "localhost:*" or "https://example.com". Authenticate is not asked about others.
	Origins []string `toml:"origins"`

	// MaxConnections bounds the connections to all rooms. Default 16,384.
	MaxConnections int `toml:"max_connections"`
	// MaxRooms bounds the open rooms. Default 1,024.
	MaxRooms int `toml:"max_rooms"`
	// MaxMembers bounds the members of one room. Default 256.
	MaxMembers int `toml:"max_members"`
	// InputBytes bounds one encoded input. Default 4,096.
	InputBytes int `toml:"input_bytes"`
	// MessageRate is how many messages a second are read from one client, after
	// a burst of as many. Default 256.
	MessageRate int `toml:"message_rate"`
	// BacklogBytes is how much may wait to be written to a client before it
	// misses frames and is resynced. Default 256 KiB.
	BacklogBytes int `toml:"backlog_bytes"`

	// Timeout is how long a client may go without confirming a frame before it
	// is dropped. Default 10 s.
	Timeout time.Duration `toml:"timeout"`
	// Grace is how long a member whose connection broke is kept, so that it can
	// resume. Default 30 s.
	Grace time.Duration `toml:"grace"`
}

// Anyone is a [Config.Authenticate] that lets everybody in, with an empty ID.
func Anyone(*http.Request, string) (string, error) { return "", nil }

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	for _, pattern := range c.Origins {
		if _, err := path.Match(pattern, ""); err != nil {
			return diagnostics.BadSetting("origins", fmt.Sprintf("%q: %v", pattern, err))
		}
	}
	return cmp.Or(
		within("max_connections", c.MaxConnections, 1, 1<<24),
		within("max_rooms", c.MaxRooms, 1, 1<<20),
		within("max_members", c.MaxMembers, 1, 1<<16),
		within("input_bytes", c.InputBytes, 1, 1<<20),
		within("message_rate", c.MessageRate, 10, 1<<20),
		within("backlog_bytes", c.BacklogBytes, 1, 1<<26),
		within("timeout", c.Timeout, time.Second, time.Hour),
		within("grace", c.Grace, time.Millisecond, 24*time.Hour),
	)
}

func within[T int | time.Duration](key string, value, least, most T) error {
	if value != 0 && (value < least || value > most) {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be from %v to %v, or 0 for the default, not %v", least, most, value))
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.MaxConnections = cmp.Or(c.MaxConnections, 1<<14)
	c.MaxRooms = cmp.Or(c.MaxRooms, 1024)
	c.MaxMembers = cmp.Or(c.MaxMembers, 256)
	c.InputBytes = cmp.Or(c.InputBytes, 4096)
	c.MessageRate = cmp.Or(c.MessageRate, 256)
	c.BacklogBytes = cmp.Or(c.BacklogBytes, 256<<10)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	return c
}
