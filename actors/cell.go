package actors

import (
	"container/list"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// cacheLine keeps apart what different cores write.
type cacheLine [64]byte

// The bits of cell.signals. Whoever sets awake starts the actor's goroutine.
// The actor clears it only if no other bit is set, so no signal is missed.
const (
	awake         uint32 = 1 << iota
	parked               // a resident goroutine waits on cell.unpark
	signalLinks          // cell.woken has links
	signalControl        // the control queue has letters
	signalSystem         // Proto.Actor has sent system messages
	signalDrain
	signalBackoffOver
	signalLook // nothing but a reason to look at the state again
)

// cell is an actor without its type: mailbox, lifecycle and run loop.
type cell struct {
	// Fixed once the actor is spawned.
	system  *System
	name    string
	pid     *actor.PID
	invoker actor.MessageInvoker
	listed  *list.Element
	create  func() any
	forget  func()
	entry   func() // c.run, bound once so that a wake allocates nothing
	context Context
	cancel  context.CancelCauseFunc
	spin    time.Duration
	unpark  chan struct{} // nil unless resident
	pinned  bool
	ready   chan struct{}
	done    chan struct{}
	aborted atomic.Bool // read before each message

	_       cacheLine
	signals atomic.Uint32
	woken   atomic.Pointer[ring] // a stack of links that got work while asleep
	_       cacheLine

	// The actor's own.
	pending    uint32 // signals taken and not yet dealt with
	phase      phase
	value      any // the started value, or nil
	active     ringQueue
	current    abandoner // the message in a handler
	inHook     bool
	supervisor supervisor
	backoff    time.Duration
	restart    *time.Timer
	callbacks  map[*callback]struct{}
	requests   int
	started    bool
	startErr   error // others may read it once ready is closed

	mu       sync.Mutex
	state    State
	closed   bool // refuses messages and links
	err      error
	control  controlQueue
	protoMsg []any
	links    map[*ring]struct{}
	linkIDs  uint64
	watchers map[*callback]struct{}
	restarts uint64
}

func newCell(s *System, name string, chosen options) *cell {
	c := &cell{
		system:     s,
		name:       name,
		spin:       chosen.spin,
		pinned:     chosen.pinned,
		supervisor: newSupervisor(chosen.supervision),
		ready:      make(chan struct{}),
		done:       make(chan struct{}),
	}
	c.entry = c.run
	c.control.capacity = s.config.ControlCapacity
	life, cancel := context.WithCancelCause(context.Background())
	c.context, c.cancel = Context{life, c}, cancel
	if chosen.resident {
		c.unpark = make(chan struct{}, 1)
	}
	c.signals.Store(awake) // Nobody but launch starts the first goroutine.
	return c
}

func (c *cell) launch() error {
	if err := c.system.add(c); err != nil {
		return err
	}
	go c.entry()
	return nil
}

// signal tells the actor of work, and wakes it if it sleeps.
func (c *cell) signal(bits uint32) (woke bool) {
	switch old := c.signals.Or(bits | awake); {
	case old&awake != 0:
		return false
	case old&parked != 0:
		c.unpark <- struct{}{}
	default:
		go c.entry()
	}
	return true
}

// run is the actor's goroutine. There is at most one at a time.
func (c *cell) run() {
	if c.pinned {
		// Never unlocked: the thread, whose state is the actor's, ends with it.
		runtime.LockOSThread()
	}
	asleep := false
	defer func() {
		if !asleep { // A handler called runtime.Goexit.
			go c.entry()
		}
	}()
	for !asleep {
		asleep = c.work()
	}
}

// work returns true when the actor has gone to sleep, after which it must not
// be touched, and false after a panic.
func (c *cell) work() (asleep bool) {
	defer func() {
		if !asleep {
			c.crashed(recover())
		}
	}()
	for {
		if c.signals.Load() != awake {
			c.pending |= c.signals.Swap(awake)
		}
		if c.step() || c.poll() {
			continue
		}
		if c.sleep() {
			return true
		}
	}
}

// serve gives each queue one turn, and reports whether any had work.
func (c *cell) serve() bool {
	worked := false
	if c.pending&(signalSystem|signalControl|signalLinks) != 0 {
		worked = c.systemTurn()
		worked = c.controlTurn() || worked
		c.activateWoken()
	}
	return c.linkTurns() || worked
}

// sleep gives up the goroutine, unless work has come. A resident actor keeps
// its goroutine, and waits here.
func (c *cell) sleep() bool {
	if c.phase == serving && !c.restLinks() {
		return false
	}
	if c.unpark == nil || c.phase == ended {
		return c.signals.CompareAndSwap(awake, 0)
	}
	if c.signals.CompareAndSwap(awake, parked) {
		<-c.unpark
	}
	return false
}
