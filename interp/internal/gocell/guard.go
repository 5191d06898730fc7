package gocell

import (
	"context"
	"errors"
	"time"

	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/interp/internal/gocell/closure"
)

// grace is how long stopped code gets to run its deferred calls. Code that is
// blocked in a compiled function is then left behind, and ends when that returns.
const grace = 100 * time.Millisecond

var errGoexit = errors.New("runtime.Goexit was called")

// Guard calls run, which may call the functions and methods of cells, as a
// preview does and as printing a value may. Such code then behaves as it does
// within Interpreter.Run: cancelling ctx ends it, and its panic, endless
// recursion or os.Exit becomes an error. Guard may return before run has.
func Guard(ctx context.Context, run func() error) error {
	_, err := guard(ctx, func() error { return closure.Catch(run) })
	return err
}

// guard calls run on a goroutine that can be stopped or left behind.
func guard(ctx context.Context, run func() error) (*gotype.Scope, error) {
	started, ended := make(chan *gotype.Scope, 1), make(chan error, 1)
	go func() {
		err := errGoexit
		defer func() { ended <- err }()
		gotype.Interruptible(ctx, func() {
			started <- gotype.CurrentScope()
			err = run()
		})
	}()
	scope := <-started
	select {
	case err := <-ended:
		if scope.Err() == nil {
			return scope, err
		}
	case <-scope.Done():
		select {
		case <-ended: // the reason for stopping is the error
		case <-time.After(grace):
		}
	}
	return scope, scope.Err()
}
