package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

func TestConfigsThatAreRefused(t *testing.T) {
	secured := TLSConfig{Cert: "a", Key: "b", CA: "c"}
	for text, config := range map[string]Config{
		`"0.0.0.0:7400", which is not loopback`:   {Listen: "0.0.0.0:7400"},
		`":7400", which is not loopback`:          {Listen: ":7400"},
		`"192.0.2.1:7400", which is not loopback`: {Peers: []string{"192.0.2.1:7400"}},
		"must say where others reach":             {Listen: "[::]:7400", TLS: secured},
		`not "localhost"`:                         {Listen: "localhost"},
		`not "127.0.0.1:0"`:                       {Advertise: "127.0.0.1:0"},
		"all of cert, key and ca":                 {TLS: TLSConfig{Cert: "a"}},
		"from 50ms":                               {Timeout: 3},
		"may have 16384 bytes":                    {Meta: map[string]string{"big": strings.Repeat("x", maxMetaBytes)}},
	} {
		failWith(t, config.Validate(), diagnostics.CodeBadSetting, text)
	}
	for _, config := range []Config{{}, {Listen: "[::1]:0"}, {Listen: "192.0.2.1:7400", Insecure: true}, {Listen: "192.0.2.1:7400", TLS: secured}} {
		succeed(t, config.Validate())
	}
}

func TestMembersComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network fakeNetwork
		first := network.start(t, Config{})
		var events []string
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		watched := make(chan struct{})
		go func() {
			defer close(watched)
			for event := range first.Events(ctx) {
				events = append(events, map[bool]string{false: "+", true: "-"}[event.Left]+event.Meta["name"])
			}
		}()
		pass := func(d time.Duration) {
			time.Sleep(d)
			synctest.Wait()
		}
		pass(0)
		b := network.start(t, Config{Meta: map[string]string{"name": "b"}})
		pass(0)
		c := network.start(t, Config{Meta: map[string]string{"name": "c"}})
		got(b.Await(ctx, 3)) // It was told of the first alone.

		network.isolate(c)
		pass(time.Second)
		if len(first.Members()) != 3 {
			t.Error("a node was dropped before its timeout")
		}
		pass(time.Second)
		if len(first.Members()) != 2 || len(c.Members()) != 1 {
			t.Errorf("the two sides have %v and %v", first.Members(), c.Members())
		}
		if !first.outvoted(memberOf(c)) || c.outvoted(memberOf(first)) || first.outvoted(memberOf(b)) {
			t.Error("only the larger side may outvote, and only the other side")
		}
		network.lose(nil)
		got(c.Await(ctx, 3))
		pass(0)

		before := time.Now()
		succeed(t, b.Close(ctx))
		pass(0)
		if cancel(); time.Since(before) > 0 {
			t.Error("leaving waited for a timeout")
		}
		<-watched
		if want := []string{"+", "+b", "+c", "-c", "+c", "-b"}; !slices.Equal(events, want) {
			t.Errorf("got %q, want %q", events, want)
		}
		failWith(t, b.Err(), CodeClosed, "")
	})
}

func TestANewcomerOfAnotherBuildOrClusterIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network fakeNetwork
		first := network.start(t, Config{Build: "v1"})
		time.Sleep(time.Second)
		_, err := network.tryStart(t, Config{Build: "v2"})
		failWith(t, err, CodeRefused, `runs build "v1", and this one "v2"`)
		_, err = network.tryStart(t, Config{Build: "v1", Name: "staging"})
		failWith(t, err, CodeRefused, `is of cluster "atoll", and this one of "staging"`)

		future := network.start(t, Config{Build: "v1", Peers: []string{}})
		future.mu.Lock()
		future.self.Protocol++
		future.announce()
		future.mu.Unlock()
		future.list([]string{first.Address()})
		<-future.Done()
		failWith(t, future.Err(), CodeRefused, "speaks protocol 1, and this one 2")

		network.isolate(first)
		late := network.start(t, Config{Build: "v2"})
		network.lose(nil)
		<-late.Done()
		failWith(t, late.Err(), CodeRefused, "runs build")
		if len(first.Members()) != 1 || first.Err() != nil {
			t.Errorf("the cluster has %v, and the error %v", first.Members(), first.Err())
		}
	})
}

// Whoever gets the port next would be drawn into the cluster, or refused by it.
func TestAFreePortIsLeftAloneOnceItsNodeHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network fakeNetwork
		nodes := network.startAll(t, 3, Config{})
		fixed := network.start(t, Config{Advertise: "127.0.0.1:7400"})
		time.Sleep(time.Second)
		succeed(t, errors.Join(nodes[2].Close(t.Context()), fixed.Close(t.Context())))

		stranger := network.start(t, Config{Advertise: nodes[2].Address(), Peers: []string{}})
		back := network.start(t, Config{Advertise: fixed.Address(), Peers: []string{}})
		time.Sleep(time.Minute)
		if len(stranger.Members()) != 1 || len(back.Members()) != 3 {
			t.Errorf("the stranger has the members %v, and the node that is back %v", stranger.Members(), back.Members())
		}
	})
}
