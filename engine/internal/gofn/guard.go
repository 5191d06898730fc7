package gofn

import (
	"cmp"
	"context"
	"errors"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

var errGoexit = errors.New("a function of the job called runtime.Goexit")

// WhyExited explains why the calling goroutine is leaving by runtime.Goexit, as
// a function of a cell does when it must stop.
func WhyExited() error { return cmp.Or(gotype.CurrentScope().Err(), errGoexit) }

// Go runs users' code on a new goroutine, and gives its outcome however it ends.
// Code from a cell is stopped when ctx ends. Input says what it was working on.
func Go(ctx context.Context, site diag.Span, step, input string, run func() error) <-chan error {
	outcome := make(chan error, 1)
	go gotype.Interruptible(ctx, func() {
		var err error
		returned := false
		defer func() {
			if value := recover(); value != nil {
				err = Panic(site, step, input, value)
			} else if !returned {
				err = WhyExited()
			}
			outcome <- err
		}()
		err = run()
		if _, explained := errors.AsType[*diag.Error](err); err != nil && !explained {
			err = Failure(site, step, input, err)
		}
		returned = true
	})
	return outcome
}
