package replica

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/actors"
)

// A Source owns the engines of rooms. A [Handler] calls it from many
// goroutines, but never opens a name again before it has released it.
type Source interface {
	// Open returns the running engine of a room, whose setup function has used
	// this package. An error sends the room's clients to a [*Moved] URL, and any
	// other has them try again. The room ends when its engine halts or closes.
	Open(ctx context.Context, room string) (*atoll.Engine, error)
	// Release says that the room has ended, or that its last member has left.
	Release(ctx context.Context, room string, engine *atoll.Engine) error
}

// Moved is the error by which a [Source] sends clients to another server.
type Moved struct {
	// URL is the room's whole address, as in "wss://b.example.com/rooms/lobby".
	// Clients add their own query unless it has one.
	URL string
}

func (m *Moved) Error() string { return "the room is at " + m.URL }

// Local returns a source that makes an engine for each room, sets it up and
// runs it, and closes it on release.
//
// Each engine has the room's name, and a seed made of config's and that name.
// They share one actor system, to which a failed setup is reported. With a
// journal, a room recovers from and logs to the subfolder with its name.
func Local(config atoll.Config, setup func(*atoll.Engine) error) Source {
	return &local{config: config, setup: setup, runs: map[*atoll.Engine]chan struct{}{}}
}

type local struct {
	config atoll.Config
	setup  func(*atoll.Engine) error

	mu     sync.Mutex
	system *actors.System // unless config has one; it lasts while there are users
	users  int
	runs   map[*atoll.Engine]chan struct{} // closed when Run has returned
}

func (l *local) Open(ctx context.Context, room string) (_ *atoll.Engine, err error) {
	config := l.config
	config.Name, config.Seed = room, config.Seed+"/"+room
	if config.Journal.Dir != "" {
		config.Journal.Dir = filepath.Join(config.Journal.Dir, room)
	}
	if config.System, err = l.useSystem(); err != nil {
		return nil, err
	}
	engine, err := l.start(ctx, config)
	if err != nil {
		config.System.Report(failure(CodeUnavailable, "room %q cannot be opened", room).CausedBy(err).From(room))
		return nil, errors.Join(err, l.leaveSystem(ctx))
	}
	ended := make(chan struct{})
	l.mu.Lock()
	l.runs[engine] = ended
	l.mu.Unlock()
	go func() {
		defer close(ended)
		// The room learns of a failure from its next view of the world.
		if err := engine.Run(context.WithoutCancel(ctx)); err != nil {
			_ = engine.Close(context.WithoutCancel(ctx)) // Release gets the same result.
		}
	}()
	return engine, nil
}

func (l *local) start(ctx context.Context, config atoll.Config) (*atoll.Engine, error) {
	if config.Journal.Store != nil {
		return nil, failure(CodeModel, "rooms cannot share one journal store; set Journal.Dir, or write a Source")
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
	if l.config.System != nil {
		return l.config.System, nil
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
	if l.config.System != nil {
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
