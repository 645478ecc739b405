package atoll

import (
	"context"
	"errors"
	"time"

	"github.com/atoll/atoll/diagnostics"
)

// lastWord is how long an overdue Close lets the world and the actor system
// say which of their actors is stuck, and how long a Close that is overdue from
// the start waits before it calls anything stuck.
const lastWord = 100 * time.Millisecond

// Close refuses further use, ends Run, and waits for the tick under way. If
// inputs are still queued, it runs one last tick for them. Then it ends a
// recording, takes a last checkpoint if there is a journal, and closes the world,
// and the actor system unless that is shared. Calling it again waits for the
// same result.
//
// Close returns when ctx ends, with an error that names what is stuck; the rest
// of the work is done as soon as that lets go. A ctx that has ended already
// counts as a tenth of a second. Inputs that no tick will see, because the world
// has halted, are counted in an error with [CodeInputsLost].
func (e *Engine) Close(ctx context.Context) error {
	e.inputs.Lock()
	if e.closing.Err() == nil {
		e.startClosing()
		go e.shutDown()
	}
	e.inputs.Unlock()

	if ctx.Err() != nil && e.closesSoon() {
		return e.closeErr
	}
	impatient := time.NewTimer(patience)
	defer impatient.Stop()
	for {
		select {
		case <-e.closed:
			return e.closeErr
		case <-impatient.C:
			// An actor system that is closing waits for each of its actors.
			if nested() || e.config.ActorSystem == nil && inActor() {
				return e.errNested()
			}
		case <-ctx.Done():
			return e.abandon(ctx)
		}
	}
}

// shutDown has a goroutine of its own, so that Close can leave it behind.
func (e *Engine) shutDown() {
	e.driver.Lock()
	if !e.turn.claim() {
		<-e.turn.granted
	}

	err := errors.Join(e.deliverLastInputs(), e.closeLogs())
	e.turn.release()
	e.closeErr = errors.Join(err, e.world.Close(e.overdue), e.closeOwnSystem(e.overdue))
	close(e.closed)

	// An overdue world stays open while a system actor still holds its rows.
	if err := e.world.Close(context.Background()); err != nil {
		e.system.Report(e.failure(CodeClosed, `engine "$engine$" closed late, and with an error`).CausedBy(err))
	}
}

func (e *Engine) deliverLastInputs() error {
	unseen := e.world.Monitor().Waiting()
	if unseen == 0 {
		return nil
	}
	err := e.halted()
	if err == nil {
		err = e.tick(e.overdue)
	}
	if err == nil {
		return nil
	}
	lost := e.failure(CodeInputsLost, `engine "$engine$" closed with $inputs$ inputs not applied`,
		diagnostics.With("inputs", unseen)).CausedBy(err)
	e.system.Report(lost)
	return lost
}

// abandon ends every wait that can be ended, and says what is left.
func (e *Engine) abandon(ctx context.Context) error {
	inSystem := e.ticking() && len(e.world.Monitor().Running()) > 0
	stuck := e.errStuck().CausedBy(ctx.Err())
	e.giveUp()
	if !inSystem && e.closesSoon() {
		return e.closeErr
	}
	e.system.Report(stuck)
	return stuck
}

func (e *Engine) closesSoon() bool {
	select {
	case <-e.closed:
		return true
	case <-time.After(lastWord):
		return false
	}
}

func (e *Engine) closeOwnSystem(ctx context.Context) error {
	if e.config.ActorSystem != nil {
		return nil
	}
	return e.system.Close(ctx)
}
