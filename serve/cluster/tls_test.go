//go:build !race

package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/atoll/atoll/diagnostics"
)

// newAuthority returns the files of a new authority, and of a certificate of it for loopback.
func newAuthority(t *testing.T) TLSConfig {
	dir := t.TempDir()
	save := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		succeed(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	newKey := func() ed25519.PrivateKey { return ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:32]) }
	rootKey, key, expiry := newKey(), newKey(), time.Now().Add(time.Hour)
	root := &x509.Certificate{NotAfter: expiry, IsCA: true, BasicConstraintsValid: true}
	root.Subject.CommonName = rand.Text()
	leaf := &x509.Certificate{NotAfter: expiry, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	leaf.Subject.CommonName = "node"
	return TLSConfig{
		CA:   save("ca.pem", "CERTIFICATE", got(x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey))),
		Cert: save("node.pem", "CERTIFICATE", got(x509.CreateCertificate(rand.Reader, leaf, root, key.Public(), rootKey))),
		Key:  save("node.key", "PRIVATE KEY", got(x509.MarshalPKCS8PrivateKey(key))),
	}
}

func TestAPeerWithoutACertificateGetsNothing(t *testing.T) {
	ours, theirs := newAuthority(t), newAuthority(t)
	a, b := remotePair(t, Config{TLS: ours})
	near, far := connect(t, a, b)
	warnings := got(a.Actors().Diagnostics().Subscribe(diagnostics.LevelWarn, 1000))
	defer warnings.Close()
	awaitWarning := func(text string) {
		for record := range warnings.Records() {
			if record.Code == CodeRefused && strings.Contains(record.Error(), text) {
				return
			}
		}
	}

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(got(os.ReadFile(ours.CA)))
	conn := got(tls.Dial("tcp", a.Address(), &tls.Config{RootCAs: trusted, NextProtos: []string{"h2"}}))
	defer conn.Close()
	if data, err := io.ReadAll(conn); len(data) > 0 || err == nil {
		t.Errorf("a client without a certificate read %q, and the error %v", data, err)
	}
	awaitWarning("provide a certificate")

	theirs.CA = ours.CA
	for text, security := range map[string]TLSConfig{"does not look like a TLS handshake": {}, "unknown authority": theirs} {
		stranger := got(startForTest(t, Config{TLS: security, Peers: []string{a.Address()}, Timeout: 50 * time.Millisecond}, listenRemote))
		if awaitWarning(text); len(stranger.Members()) != 1 || len(a.Members()) != 2 {
			t.Errorf("the stranger has the members %v, and the cluster %v", stranger.Members(), a.Members())
		}
	}
	exchange(t, near, far, 1000)

	ours.CA = ours.Key
	_, err := Start(t.Context(), Config{TLS: ours})
	failWith(t, err, diagnostics.CodeBadSetting, "gives no PEM certificate")
}

func TestANodeOutlivesAnotherProtoActorProgram(t *testing.T) {
	a, b := remotePair(t, Config{})
	conn := got(grpc.NewClient(a.Address(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	client := remote.NewRemotingClient(conn)
	if _, err := client.ListProcesses(t.Context(), &remote.ListProcessesRequest{}); status.Code(err) != codes.Unimplemented {
		t.Errorf("listing processes gave %v", err)
	}
	stream := got(client.Receive(t.Context()))
	succeed(t, stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
		TypeNames: []string{"shop.Order"}, Targets: []*actor.PID{actor.NewPID(a.Address(), inboxName)}, Envelopes: []*remote.MessageEnvelope{{}},
	}}}))
	if _, err := stream.Recv(); status.Code(err) != codes.InvalidArgument {
		t.Errorf("a message of an unknown type gave %v", err)
	}
	near, far := connect(t, a, b)
	exchange(t, near, far, 1)

	_, err := Start(t.Context(), Config{Listen: a.Address(), Build: "test"})
	failWith(t, err, CodeListen, a.Address())
}

func TestClosedNodesLeaveNoGoroutines(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Run("pair", func(t *testing.T) {
		a, b := remotePair(t, Config{})
		connect(t, a, b)
	})
	// Proto.Actor sleeps for two seconds after a connection that was given up.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for goleak.Find(before) != nil && ctx.Err() == nil {
	}
	goleak.VerifyNone(t, before)
}
