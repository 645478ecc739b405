package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/etcd"
)

// service is the name under which nodes follow worlds and work on sweeps.
const service = "cli"

// closeTimeout bounds the leaving of a cluster.
const closeTimeout = 10 * time.Second

// With returns the program with the command "node", and the flags of "run" and
// "sweep" that use nodes. Give it a program that has all its models.
func With(p cli.Program) cli.Program {
	host := remote.Attach(&p, func() (any, remote.Join) {
		flags := new(useFlags)
		return flags, flags.join
	})
	p.Commands = append(slices.Clip(p.Commands), nodeCommand(host))
	return p
}

// joinFlags make a process a node.
type joinFlags struct {
	Listen      string        `group:"Nodes" placeholder:"HOST:PORT" help:"Listen for other nodes here; the default is a free port of 127.0.0.1."`
	Advertise   string        `group:"Nodes" placeholder:"HOST:PORT" help:"Where other nodes reach this one, if not at --listen."`
	Peers       []string      `group:"Nodes" placeholder:"HOST:PORT" help:"Join the nodes at these addresses; one that is up is enough."`
	Etcd        []string      `group:"Nodes" placeholder:"URL" help:"Find the other nodes through these etcd servers."`
	Cluster     string        `group:"Nodes" placeholder:"NAME" help:"Tells one cluster from another; the default is atoll."`
	TLSCert     string        `group:"Nodes" name:"tls-cert" placeholder:"FILE" help:"This node's certificate, for mutual TLS."`
	TLSKey      string        `group:"Nodes" name:"tls-key" placeholder:"FILE" help:"The key of that certificate."`
	TLSCA       string        `group:"Nodes" name:"tls-ca" placeholder:"FILE" help:"The authority that has signed the certificates of all nodes."`
	Insecure    bool          `group:"Nodes" help:"Go beyond loopback without TLS. Whoever reaches the port can then use the node."`
	NodeTimeout time.Duration `group:"Nodes" placeholder:"DURATION" help:"How long a node may be silent before it counts as lost, the same on all; the default is 1.5s."`
}

func (f joinFlags) start(ctx context.Context) (*cluster.Node, error) {
	config := cluster.Config{
		Name: f.Cluster, Listen: f.Listen, Advertise: f.Advertise, Peers: f.Peers, Timeout: f.NodeTimeout,
		TLS: cluster.TLSConfig{Cert: f.TLSCert, Key: f.TLSKey, CA: f.TLSCA}, Insecure: f.Insecure,
	}
	if len(f.Etcd) > 0 {
		config.Provider = etcd.New(clientv3.Config{Endpoints: f.Etcd})
	}
	node, err := cluster.Start(ctx, config)
	if record, ok := errors.AsType[*diagnostics.Record](err); ok && record.Code == diagnostics.CodeBadSetting {
		key, _ := diagnostics.Value[string](record, "key")
		problem, _ := diagnostics.Value[string](record, "problem")
		if key == "timeout" {
			key = "node-timeout"
		}
		err = cli.BadInput(errors.Join(fmt.Errorf("--%s: %s", strings.ReplaceAll(key, ".", "-"), asFlags.Replace(problem)), record.Unwrap()))
	}
	return node, err
}

// asFlags words the advice of a [cluster.Config] for the command line.
var asFlags = strings.NewReplacer(
	"set tls.cert, tls.key and tls.ca, or insecure = true", "give --tls-cert, --tls-key and --tls-ca, or --insecure",
	"cert, key and ca", "--tls-cert, --tls-key and --tls-ca")

func leave(ctx context.Context, node *cluster.Node) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	return node.Close(ctx)
}
