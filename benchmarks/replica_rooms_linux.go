package main

// The arena under load. This binary runs itself as a server, held to two cores,
// and as bots on the cores that are left.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sys/unix"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/examples/arena/game"
	"github.com/atoll/atoll/serve/replica"
	"github.com/atoll/atoll/timing"
)

const (
	replicaRole = "BENCHMARK_REPLICA_ROLE"
	// replicaProfile may name a file for a CPU profile of the server.
	replicaProfile = "BENCHMARK_REPLICA_PROFILE"

	replicaBotsEach = 10
	replicaCores    = 2
	replicaTick     = time.Second / game.Rate

	replicaLate     = "ms late, p99 tick"
	replicaDuration = "ms in systems, p99 tick"
	replicaAck      = "ms to acknowledge, p99 input"
	replicaFrames   = "frames/s/bot"
	replicaMemory   = "KB of heap and stacks/connection"
	replicaResident = "KB resident/connection"
	replicaCPU      = "server cores"
)

func init() {
	if role, ok := map[string]func(replicaPipe) error{"server": replicaServer, "bots": replicaBots}[os.Getenv(replicaRole)]; ok {
		if err := role(replicaPipe{json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)}); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
	for _, load := range []replicaLoad{{Rooms: 50, Moves: 20}, {Rooms: 200, Moves: 4}, {Rooms: 500, Moves: 4}, {Rooms: 500, Moves: 20}} {
		measure.Register("replica", measure.Benchmark{
			Name: fmt.Sprintf("%d bots in %d rooms, %d inputs/s each", load.Rooms*replicaBotsEach, load.Rooms, load.Moves),
			Ours: load.run, Rounds: 1,
			// A tick is on time if it starts within half a step.
			Limits: []measure.Limit{
				measure.AtMost(replicaLate, 25), measure.AtMost(replicaDuration, 5), measure.AtMost(replicaAck, 100),
				measure.AtLeast(replicaFrames, 19.8), measure.AtMost(replicaCPU, replicaCores),
				measure.AtMost(replicaMemory, 64), measure.AtMost(replicaResident, 128),
			},
		})
	}
}

// A replicaPipe carries JSON between the benchmark and a child, which ends when
// the pipe closes.
type replicaPipe struct {
	*json.Decoder
	*json.Encoder
}

// A replicaLoad is rooms at 20 Hz, whose bots each make so many moves a second.
type replicaLoad struct {
	Rooms, Moves int
	Address      string
}

func (load replicaLoad) run(r *measure.Round) {
	var all, server, bots unix.CPUSet
	r.Check(unix.SchedGetaffinity(0, &all))
	for cpu := 0; server.Count()+bots.Count() < all.Count(); cpu++ {
		if all.IsSet(cpu) && server.Count() < replicaCores {
			server.Set(cpu)
		} else if all.IsSet(cpu) {
			bots.Set(cpu)
		}
	}
	if bots.Count() < replicaCores && load.Rooms > 50 && r.Quick() {
		r.Skip("needs 4 cores, or else the bots take the server's")
	}
	if bots.Count() == 0 {
		bots = all
	}
	window := 10 * time.Second
	if r.Quick() {
		window = 4 * time.Second
	}

	toServer, stopServer := replicaStart(r, "server", &server)
	defer stopServer()
	toBots, stopBots := replicaStart(r, "bots", &bots)
	defer stopBots()
	r.Check(toServer.Decode(&load.Address))
	r.Check(toBots.Encode(load))
	r.Check(toBots.Decode(new(string)))
	time.Sleep(2 * time.Second) // for buffers to grow, and the clocks to catch up

	r.Check(errors.Join(toServer.Encode(window), toBots.Encode(window)))
	figures := map[string]float64{}
	r.Check(errors.Join(toBots.Decode(&figures), toServer.Decode(&figures)))
	r.Check(errors.Join(toServer.Encode("weigh"), toServer.Decode(&figures)))
	for metric, value := range figures {
		r.Report(metric, value)
	}
}

// replicaStart runs a child on some CPUs, which it inherits from this thread.
func replicaStart(r *measure.Round, role string, cpus *unix.CPUSet) (replicaPipe, func()) {
	self, err := os.Executable()
	r.Check(err)
	ctx, kill := context.WithTimeout(context.Background(), 3*time.Minute)
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stderr = append(os.Environ(), replicaRole+"="+role, fmt.Sprint("GOMAXPROCS=", cpus.Count())), os.Stderr
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	runtime.LockOSThread()
	var own unix.CPUSet
	err = errors.Join(inErr, outErr, unix.SchedGetaffinity(0, &own), unix.SchedSetaffinity(0, cpus), child.Start(), unix.SchedSetaffinity(0, &own))
	runtime.UnlockOSThread()
	stop := func() {
		kill()
		_ = child.Wait() // It was killed.
	}
	if err != nil {
		stop()
	}
	r.Check(err)
	return replicaPipe{json.NewDecoder(out), json.NewEncoder(in)}, stop
}

// A replicaTimes times a room's ticks. A tick's offset is when it began, less
// when it was due on a clock that started at an unknown time. The least offset
// ever stands for a punctual tick.
type replicaTimes struct {
	mu                 sync.Mutex
	watched            bool
	punctual           time.Duration
	offsets, durations []time.Duration
}

func (times *replicaTimes) setup(e *atoll.Engine) error {
	epoch, began, dropped := time.Now(), time.Duration(0), uint64(0)
	times.punctual = time.Hour
	return errors.Join(
		e.Add(ecs.Serial("begin", func(*ecs.Tick, *ecs.World) { began = time.Since(epoch) })),
		game.Setup(e),
		e.Add(ecs.Serial("end", func(t *ecs.Tick, _ *ecs.World) {
			times.mu.Lock()
			defer times.mu.Unlock()
			// A step that the clock drops within the window makes all later ticks late.
			if !times.watched {
				dropped = e.Clock().Status().Dropped
			}
			offset := began - time.Duration(t.Number+dropped)*replicaTick
			if times.punctual = min(times.punctual, offset); times.watched {
				times.offsets, times.durations = append(times.offsets, offset), append(times.durations, time.Since(epoch)-began)
			}
		})),
	)
}

func replicaServer(pipe replicaPipe) error {
	var rooms sync.Map      // a set of *replicaTimes
	silent := zerolog.Nop() // A server that is overloaded would warn for each room.
	config := atoll.Config{Clock: timing.Config{Rate: game.Rate}, Actors: actors.Config{Logger: &silent}}
	handler, err := replica.NewHandler(replica.Config{Authenticate: replica.Anyone},
		replica.Local(config, func(e *atoll.Engine) error {
			times := new(replicaTimes)
			rooms.Store(times, nil)
			return times.setup(e)
		}))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { log.Fatal(http.Serve(listener, handler)) }()
	idle := replicaHeld()
	var window time.Duration
	empty, err := replicaResidentBytes()
	if err := errors.Join(err, pipe.Encode(listener.Addr().String()), pipe.Decode(&window)); err != nil {
		return err
	}

	for room := range rooms.Range {
		times := room.(*replicaTimes)
		times.mu.Lock()
		times.watched = true
		times.mu.Unlock()
	}
	before, after, err := replicaWatch(window)
	if err != nil {
		return err
	}
	resident, err := replicaResidentBytes()
	if err != nil {
		return err
	}
	var late, durations []time.Duration
	for room := range rooms.Range {
		times := room.(*replicaTimes)
		times.mu.Lock()
		for _, offset := range times.offsets {
			late = append(late, offset-times.punctual)
		}
		durations = append(durations, times.durations...)
		times.offsets, times.durations = nil, nil
		times.mu.Unlock()
	}
	connections := float64(handler.Stats().Connections)
	figures := map[string]float64{
		replicaLate: replicaP99(late), replicaDuration: replicaP99(durations),
		replicaCPU:      float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()) / float64(window),
		replicaResident: (resident - empty) / 1000 / connections,
	}
	if err := errors.Join(pipe.Encode(figures), pipe.Decode(new(string))); err != nil {
		return err
	}
	// The bots are done. On cores that are full, a forced collection takes minutes.
	for _, engine := range handler.Engines() {
		engine.Clock().Pause()
	}
	return pipe.finish(map[string]float64{replicaMemory: (replicaHeld() - idle) / 1000 / connections})
}

// replicaWatch waits, and returns what the process had used before and after.
func replicaWatch(window time.Duration) (before, after unix.Rusage, err error) {
	if path := os.Getenv(replicaProfile); path != "" {
		file, err := os.Create(path)
		if err != nil {
			return before, after, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return before, after, err
		}
		defer pprof.StopCPUProfile()
	}
	err = unix.Getrusage(unix.RUSAGE_SELF, &before)
	time.Sleep(window)
	err = errors.Join(err, unix.Getrusage(unix.RUSAGE_SELF, &after))
	return before, after, err
}

func replicaResidentBytes() (float64, error) {
	var size, pages int
	text, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(text), &size, &pages)
	}
	return float64(pages * os.Getpagesize()), err
}

func replicaHeld() float64 {
	heap := measure.LiveBytes()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return heap + float64(stats.StackInuse)
}

func replicaBots(pipe replicaPipe) error {
	var load replicaLoad
	if err := pipe.Decode(&load); err != nil {
		return err
	}
	urls := make([]string, load.Rooms)
	for i := range urls {
		urls[i] = fmt.Sprintf("ws://%s/%d", load.Address, i)
	}
	swarm, err := game.Dial(context.Background(), game.SwarmConfig{URLs: urls, Bots: replicaBotsEach, Moves: load.Moves})
	var window time.Duration
	if err != nil {
		return err
	}
	if err := errors.Join(pipe.Encode("joined"), pipe.Decode(&window)); err != nil {
		return err
	}
	// Probes start at fixed times, so that a stall does not thin them out.
	const interval = 7 * time.Millisecond
	waits, errs := make([]time.Duration, window/interval), make([]error, window/interval)
	start, frames := time.Now(), swarm.Frames()
	patience, cancel := context.WithTimeout(context.Background(), window+3*time.Second)
	defer cancel()
	var probes sync.WaitGroup
	for i := range waits {
		time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		probes.Go(func() {
			if waits[i], errs[i] = swarm.Probe(patience); patience.Err() != nil {
				errs[i] = nil // It counts as having taken this long, far past the target.
			}
		})
	}
	rate := float64(swarm.Frames()-frames) / time.Since(start).Seconds() / float64(len(urls)*replicaBotsEach)
	if probes.Wait(); errors.Join(errs...) != nil {
		return errors.Join(errs...)
	}
	return pipe.finish(map[string]float64{replicaFrames: rate, replicaAck: replicaP99(waits)})
}

// finish sends a child's figures, and keeps it at work until the other has too.
func (p replicaPipe) finish(figures map[string]float64) error {
	if err := p.Encode(figures); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

func replicaP99(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)*99/100].Seconds() * 1000
}
