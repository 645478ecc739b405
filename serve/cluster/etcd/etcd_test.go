//go:build unix && !race

// Proto.Actor's provider has data races of its own when it stops.

package etcd_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/atoll/atoll/serve/cluster"
	"github.com/atoll/atoll/serve/cluster/etcd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startEtcd starts a server on Unix sockets, so that no port can be taken.
func startEtcd(t *testing.T) (clientv3.Config, *exec.Cmd) {
	program, err := exec.LookPath("etcd")
	if err != nil {
		cache, _ := os.UserCacheDir()
		program, err = exec.LookPath(filepath.Join(cache, "atoll", "etcd", "bin", "etcd"))
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs etcd; run tools/install-etcd.sh")
	}
	const clients, peers = "unix://localhost:1", "unix://localhost:2" // files of those names
	server := exec.CommandContext(t.Context(), must(program, err), "--data-dir=data", "--initial-cluster=default="+peers,
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers)
	server.Dir = t.TempDir()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has killed it.
	return clientv3.Config{Endpoints: []string{"unix://" + server.Dir + "/localhost:1"}, DialTimeout: time.Minute, Logger: zap.NewNop()}, server
}

func TestMembers(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	config, server := startEtcd(t)
	client := must(clientv3.New(config))
	defer client.Close()
	awaitListed := func(count int64) {
		for must(client.Get(ctx, "/atoll/game/", clientv3.WithPrefix())).Count != count {
			time.Sleep(10 * time.Millisecond)
		}
	}
	start := func(name string) *cluster.Node {
		node := must(cluster.Start(ctx, cluster.Config{Name: name, Provider: etcd.New(config), Build: "test"}))
		t.Cleanup(func() {
			brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 100*time.Millisecond)
			defer cancel()
			_ = node.Close(brief) // Its etcd has gone.
		})
		return node
	}
	awaitListed(0)
	a, other, b := start("game"), start("game2"), start("game")
	must(a.Await(ctx, 2))
	must(b.Await(ctx, 2))

	// Nodes whose leases ran out list themselves again, and are found.
	for _, lease := range must(client.Leases(ctx)).Leases {
		_, _ = client.Revoke(ctx, lease.ID) // It may have just expired.
	}
	awaitListed(2)
	c := start("game")
	for _, node := range []*cluster.Node{a, b, c} {
		must(node.Await(ctx, 3))
	}
	if len(other.Members()) != 1 || other.Err() != nil {
		t.Errorf("another cluster has the members %v, and the error %v", other.Members(), other.Err())
	}
	if err := errors.Join(a.Close(ctx), other.Close(ctx)); err != nil {
		t.Error(err)
	}
	awaitListed(2)

	if err := server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	config.DialTimeout = 200 * time.Millisecond
	_, err := cluster.Start(ctx, cluster.Config{Provider: etcd.New(config), Build: "test"})
	if !errors.Is(err, cluster.CodeListen) || !strings.Contains(err.Error(), "localhost:1") {
		t.Errorf("without etcd, got %v", err)
	}
	must(b.Await(ctx, 2)) // Those that have met go on.
}
