package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

// A directory tells every listed node of each change, on goroutines of its own.
type directory struct {
	mu       sync.Mutex
	listings []Listing
}

func (d *directory) tell(to Listing) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var addresses []string
	for _, listing := range d.listings {
		addresses = append(addresses, listing.Address)
	}
	to.Found(addresses)
}

func (d *directory) change(edit func([]Listing) []Listing) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, listing := range d.listings { // One that leaves is told too, and late.
		go d.tell(listing)
	}
	d.listings = edit(d.listings)
}

type directoryProvider struct {
	*directory
	address string
	refusal error
}

func (p *directoryProvider) Start(_ context.Context, listing Listing) error {
	if p.address = listing.Address; p.refusal == nil {
		p.change(func(all []Listing) []Listing { return append(all, listing) })
	}
	return p.refusal
}

func (p *directoryProvider) Close(context.Context) error {
	p.change(func(all []Listing) []Listing {
		return slices.DeleteFunc(all, func(l Listing) bool { return l.Address == p.address })
	})
	return nil
}

func TestNodesMeetThroughAProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			network fakeNetwork
			shared  directory
			nodes   []*Node
			closing sync.WaitGroup
		)
		for range 4 {
			nodes = append(nodes, network.start(t, Config{Peers: []string{}, Provider: &directoryProvider{directory: &shared}}))
		}
		for _, node := range nodes {
			got(node.Await(t.Context(), 4))
		}
		for _, node := range nodes {
			closing.Go(func() { succeed(t, node.Close(t.Context())) })
		}
		closing.Wait()
		if synctest.Wait(); len(shared.listings) > 0 {
			t.Errorf("%d nodes are still listed", len(shared.listings))
		}

		_, err := network.tryStart(t, Config{Provider: &directoryProvider{refusal: errors.New("no list today")}})
		failWith(t, err, CodeListen, "no list today")
	})
}
