package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/serve/replica"
)

const replicaBytes = "bytes"

func init() {
	measure.Register("replica", measure.Benchmark{
		Name: "delta, 1% of 100k entities changed", Rounds: 1,
		Ours:      replicaFrameSize(false),
		Baselines: []measure.Baseline{{Name: "full state", Work: replicaFrameSize(true), Metric: replicaBytes, Target: measure.CostAtMost(0.03)}},
	})
}

type replicaPosition struct{ linalg.Vec3 }

// replicaFrameSize counts what a client reads from its socket. The system holds
// a Write on every row, so it is the room that has to find the 1%.
func replicaFrameSize(full bool) measure.Work {
	return func(r *measure.Round) {
		ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
		defer cancel()
		engine, err := atoll.New(atoll.Config{})
		r.Check(err)
		defer engine.Close(ctx)
		r.Check(errors.Join(
			replica.Share[replicaPosition](engine),
			ecs.SpawnN(engine.World(), 100_000, replicaPosition{}),
			engine.Add(ecs.Each1("nudge", func(t *ecs.Tick, positions ecs.Write[replicaPosition]) {
				for i := range positions {
					if (uint64(t.Entity(i).Index())+t.Number)%100 == 0 {
						positions[i].X++
					}
				}
			})),
		))
		rooms, err := replica.NewHandler(replica.Config{Authenticate: replica.Anyone}, replicaSource{engine})
		r.Check(err)
		defer rooms.Close(ctx)
		server := httptest.NewServer(rooms)
		defer server.Close()

		go func() { // The join takes a tick.
			for engine.World().Monitor().Waiting() == 0 && ctx.Err() == nil {
				time.Sleep(time.Millisecond)
			}
			_ = engine.Step(ctx) // The client's calls fail if it does.
		}()
		var socket replicaSocket
		client, err := replica.Dial(ctx, server.URL+"/room", replica.ClientConfig{
			HTTPClient: &http.Client{Transport: &http.Transport{DialContext: socket.dial}},
		})
		r.Check(err)
		defer client.Close(ctx)
		if !full {
			socket.read.Store(0)
			r.Check(engine.Step(ctx))
			r.Check(client.Await(ctx, func() bool { return client.Tick() == 2 }))
		}
		r.Report(replicaBytes, float64(socket.read.Load()))
	}
}

// A replicaSource has one engine, which the benchmark steps.
type replicaSource struct{ engine *atoll.Engine }

func (s replicaSource) Open(context.Context, string) (*atoll.Engine, error) { return s.engine, nil }
func (replicaSource) Release(context.Context, string, *atoll.Engine) error  { return nil }

// A replicaSocket counts the bytes that it reads.
type replicaSocket struct {
	net.Conn
	read atomic.Int64
}

func (s *replicaSocket) dial(ctx context.Context, network, address string) (_ net.Conn, err error) {
	s.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
	return s, err
}

func (s *replicaSocket) Read(b []byte) (int, error) {
	n, err := s.Conn.Read(b)
	s.read.Add(int64(n))
	return n, err
}
