package cluster

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
)

const (
	maxMembers   = 64
	maxMetaBytes = 16 << 10
)

// Config sets up a [Node]. The zero value is a cluster of one, on a free port of
// the loopback interface.
type Config struct {
	// Name tells one cluster from another. Default "atoll".
	Name string `toml:"name"`

	// Listen is the host and port to listen on. Default "127.0.0.1:0". Any host
	// but loopback needs TLS or Insecure.
	Listen string `toml:"listen"`

	// Advertise is the host and port at which others reach this node. By default
	// it is the address listened on.
	Advertise string `toml:"advertise"`

	// Peers are the addresses of other nodes, and may include this one's. One
	// that is up is enough: nodes tell each other of the rest.
	Peers []string `toml:"peers"`

	// Provider, if set, finds peers as they come and go. Package etcd has one.
	// The node starts it and closes it.
	Provider Provider `toml:"-"`

	// TLS has nodes prove themselves to each other.
	TLS TLSConfig `toml:"tls"`

	// Insecure allows addresses beyond loopback without TLS. Whoever reaches the
	// port can then read and change every world.
	Insecure bool `toml:"insecure"`

	// Timeout is how long a node may be silent before it counts as gone. All
	// nodes must have the same. Default 1.5 s.
	Timeout time.Duration `toml:"timeout"`

	// Build must be the same on all nodes. Default: a hash of the executable.
	Build string `toml:"build"`

	// Meta is shown to all nodes, as [Member.Meta].
	Meta map[string]string `toml:"-"`

	// Actors, if set, gets the node's diagnostics and runs its worlds, and Close
	// leaves it running. By default the node has one of its own.
	Actors *actors.System `toml:"-"`
}

// TLSConfig names PEM files. A node admits any peer whose certificate CA has
// signed, so the authority must be the cluster's own.
type TLSConfig struct {
	// Cert is the node's certificate, for server and client use and for its
	// advertised host. It and Key are read again for each connection.
	Cert string `toml:"cert"`
	Key  string `toml:"key"`
	CA   string `toml:"ca"`
}

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	c = c.withDefaults()
	if c.TLS != (TLSConfig{}) && (c.TLS.Cert == "" || c.TLS.Key == "" || c.TLS.CA == "") {
		return diagnostics.BadSetting("tls", "needs all of cert, key and ca")
	}
	if c.Timeout < 50*time.Millisecond || c.Timeout > time.Hour {
		return diagnostics.BadSetting("timeout", fmt.Sprintf("must be from 50ms to 1h, not %v", c.Timeout))
	}
	if len(c.Peers) > maxMembers {
		return diagnostics.BadSetting("peers", fmt.Sprintf("may list %d nodes, not %d", maxMembers, len(c.Peers)))
	}
	if size := len(c.Name) + len(c.Build) + metaSize(c.Meta); size > maxMetaBytes {
		return diagnostics.BadSetting("meta", fmt.Sprintf("may have %d bytes with name and build, not %d", maxMetaBytes, size))
	}
	err := c.checkAddress("listen", c.Listen)
	if c.Advertise != "" {
		err = cmp.Or(err, c.checkAddress("advertise", c.Advertise))
	} else if host, _, _ := net.SplitHostPort(c.Listen); err == nil && isWildcard(host) {
		return diagnostics.BadSetting("advertise", fmt.Sprintf("must say where others reach a node that listens on %q", c.Listen))
	}
	for _, peer := range c.Peers {
		err = cmp.Or(err, c.checkAddress("peers", peer))
	}
	return err
}

func (c Config) checkAddress(key, address string) error {
	host, port, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(port, 10, 16)
	switch {
	case err != nil || badPort != nil || key != "listen" && (number == 0 || isWildcard(host)):
		return diagnostics.BadSetting(key, fmt.Sprintf(`needs a host and a port, as in "10.0.0.1:7400", not %q`, address))
	case c.TLS == TLSConfig{} && !c.Insecure && host != "localhost" && !net.ParseIP(host).IsLoopback():
		return diagnostics.BadSetting(key, fmt.Sprintf("has %q, which is not loopback; set tls.cert, tls.key and tls.ca, or insecure = true", address))
	}
	return nil
}

func isWildcard(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

func metaSize(meta map[string]string) (size int) {
	for key, value := range meta {
		size += len(key) + len(value)
	}
	return size
}

func (c Config) withDefaults() Config {
	c.Name = cmp.Or(c.Name, "atoll")
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:0")
	c.Timeout = cmp.Or(c.Timeout, 1500*time.Millisecond)
	return c
}

var executableHash = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%016x", hash.Sum64()), err
})
