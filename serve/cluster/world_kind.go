package cluster

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/internal/naming"
)

// A Kind says how to run the worlds of one sort. All its hosts must agree on
// Name, Setup, Engine and the store.
type Kind struct {
	// Name tells this kind from others in the cluster and in the store. Default "world".
	Name string `toml:"name"`

	// Setup readies a new engine as for a first run, each time that a world starts
	// on a node. It adds the systems, and calls [OnInput] and [OnAsk].
	Setup func(*atoll.Engine) error `toml:"-"`

	// Engine is the config of each world. It gets the name "KIND/WORLD", a seed made
	// of its own and the world's name, the node's actor system, and a durable
	// journal in the store.
	Engine atoll.Config `toml:"engine"`

	// Dir is the directory that holds the worlds. Default "worlds".
	Dir string `toml:"dir"`

	// Store, if set, is used in place of Dir.
	Store Store `toml:"-"`

	// MaxWorlds bounds the worlds of this kind on this node. Default 4,096.
	MaxWorlds int `toml:"max_worlds"`

	// Idle, if set, stops a world that has had no call and no room for so long.
	Idle time.Duration `toml:"idle"`

	// RoomsURL is where clients reach this node's handler for [Worlds.Rooms], as in
	// "wss://b.example.com/rooms".
	RoomsURL string `toml:"rooms_url"`
}

// Validate reports the first setting that is out of range.
func (k Kind) Validate() error {
	k = k.withDefaults()
	rooms, err := url.Parse(k.RoomsURL)
	switch {
	case !naming.Valid(k.Name):
		return diagnostics.BadSetting("name", fmt.Sprintf("must be %s, not %q", naming.Rule, k.Name))
	case k.MaxWorlds < 0:
		return diagnostics.BadSetting("max_worlds", fmt.Sprintf("must be at least 1, or 0 for the default, not %d", k.MaxWorlds))
	case k.Idle < 0:
		return diagnostics.BadSetting("idle", fmt.Sprintf("must not be negative, as %v is", k.Idle))
	case k.RoomsURL != "" && (err != nil || rooms.Host == "" || rooms.RawQuery != ""):
		return diagnostics.BadSetting("rooms_url", fmt.Sprintf(`must be like "wss://b.example.com/rooms", not %q`, k.RoomsURL))
	case k.Engine.Journal.Dir != "" || k.Engine.Journal.Store != nil:
		return diagnostics.BadSetting("engine.journal.dir", "must not be set: the kind's dir or store holds the journals")
	}
	return nil
}

func (k Kind) withDefaults() Kind {
	k.Name = cmp.Or(k.Name, "world")
	k.MaxWorlds = cmp.Or(k.MaxWorlds, 4096)
	k.Engine.Model = cmp.Or(k.Engine.Model, k.Name)
	if k.Store == nil {
		k.Store = DirStore(cmp.Or(k.Dir, "worlds"))
	}
	return k
}
