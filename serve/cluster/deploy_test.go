//go:build unix && !race

package cluster_test

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/atoll/atoll/serve/cluster"
)

const makeCertificates = `
openssl req -x509 -newkey ed25519 -noenc -subj /CN=shop -days 3650 -keyout ca.key -out ca.pem
openssl req -x509 -newkey ed25519 -noenc -subj /CN=node -days 90 -keyout node.key -out node.pem -CA ca.pem -CAkey ca.key \
	-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth
`

func TestTheManualsCertificatesAdmitNodes(t *testing.T) {
	ctx := t.Context()
	if version, _ := exec.CommandContext(ctx, "openssl", "version").Output(); !bytes.HasPrefix(version, []byte("OpenSSL 3")) {
		t.Skip("needs OpenSSL 3")
	}
	t.Chdir(t.TempDir())
	if output, err := exec.CommandContext(ctx, "sh", "-ec", makeCertificates).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	listen, peers := "127.0.0.1:0", []string{}
	for count := 1; count <= 2; count++ {
		node, err := cluster.Start(ctx, cluster.Config{
			Name:   "shop",
			Listen: listen,
			Peers:  peers,
			TLS:    cluster.TLSConfig{Cert: "node.pem", Key: "node.key", CA: "ca.pem"},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer node.Close(ctx)
		if _, err := node.Await(ctx, count); err != nil {
			t.Fatal(err)
		}
		peers = append(peers, node.Address())
	}
}
