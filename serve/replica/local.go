package replica

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/serve/internal/naming"
)

// Local returns a source that makes an engine for each room, sets it up and
// runs it, and closes it on release.
//
// Each engine has the room's name, and a seed made of config's and that name.
// They share one actor system, to which a failed setup is reported. With a
// journal, a room recovers from and logs to the subfolder with its name, in
// which "A" is written "!a".
func Local(config atoll.Config, setup func(*atoll.Engine) error) Source {
	return &local{config: config, setup: setup, epoch: time.Now(), runs: map[*atoll.Engine]chan struct{}{}}
}

type local struct {
	config  atoll.Config
	setup   func(*atoll.Engine) error
	epoch   time.Time
	started atomic.Uint32

	mu     sync.Mutex
	system *actors.System // unless config has one; it lasts while there are users
	users  int
	runs   map[*atoll.Engine]chan struct{} // closed when Run has returned
}

func (l *local) Open(ctx context.Context, room string) (_ *atoll.Engine, err error) {
	config := l.config
	config.Name, config.Seed = room, config.Seed+"/"+room
	if config.Journal.Dir != "" {
		config.Journal.Dir = filepath.Join(config.Journal.Dir, naming.File(room))
	}
	if config.ActorSystem, err = l.useSystem(); err != nil {
		return nil, err
	}
	engine, err := l.start(ctx, config)
	if err != nil {
		config.ActorSystem.Report(failure(CodeUnavailable, "room %q cannot be opened", room).CausedBy(err).From(room))
		return nil, errors.Join(err, l.leaveSystem(ctx))
	}
	ended := make(chan struct{})
	l.mu.Lock()
	l.runs[engine] = ended
	l.mu.Unlock()
	go func() {
		defer close(ended)
		time.Sleep(l.untilPhase())
		// The room learns of a failure from its next view of the world.
		if err := engine.Run(context.WithoutCancel(ctx)); err != nil {
			_ = engine.Close(context.WithoutCancel(ctx)) // Release gets the same result.
		}
	}()
	return engine, nil
}

// untilPhase spreads the ticks of rooms over a step, also of those that open
// together, as after a restart. Multiples of the golden ratio are even at any count.
func (l *local) untilPhase() time.Duration {
	const longest = 0.1 // seconds that a room's first client waits for this
	period := min(l.config.Clock.Seconds()/cmp.Or(l.config.Clock.Scale, 1), longest)
	_, phase := math.Modf(float64(l.started.Add(1)) * math.Phi)
	wait := period - math.Mod(time.Since(l.epoch).Seconds()+phase*period, period)
	return time.Duration(wait * float64(time.Second))
}

func (l *local) validate() error {
	if l.config.Journal.Store != nil {
		return failure(CodeModel, "rooms cannot share one journal store; set Journal.Dir, or write a Source")
	}
	return cmp.Or(l.config.Validate(), l.config.Clock.Validate(), l.config.ECS.Validate(), l.config.Journal.Validate(), l.config.Actors.Validate())
}

func (l *local) start(ctx context.Context, config atoll.Config) (*atoll.Engine, error) {
	if err := l.validate(); err != nil { // A handler cannot see through a Source around this one.
		return nil, err
	}
	engine, err := atoll.New(config)
	if err != nil {
		return nil, err
	}
	if err = guard(func() error { return l.setup(engine) }); err == nil {
		_, err = engine.Recover(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, engine.Close(ctx))
	}
	return engine, nil
}

func (l *local) Release(ctx context.Context, _ string, engine *atoll.Engine) error {
	l.mu.Lock()
	ended := l.runs[engine]
	delete(l.runs, engine)
	l.mu.Unlock()
	err := engine.Close(ctx)
	select {
	case <-ended:
	case <-ctx.Done():
	}
	return errors.Join(err, l.leaveSystem(ctx))
}

func (l *local) useSystem() (_ *actors.System, err error) {
	if l.config.ActorSystem != nil {
		return l.config.ActorSystem, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.users == 0 {
		if l.system, err = actors.NewSystem(l.config.Actors); err != nil {
			return nil, err
		}
	}
	l.users++
	return l.system, nil
}

func (l *local) leaveSystem(ctx context.Context) error {
	if l.config.ActorSystem != nil {
		return nil
	}
	l.mu.Lock()
	l.users--
	system, last := l.system, l.users == 0
	l.mu.Unlock()
	if !last {
		return nil
	}
	return system.Close(ctx)
}
