package table

import (
	"sync"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// openSet collects the inserts between BEGIN STATEMENT SET and END.
type openSet struct {
	mu    sync.Mutex
	open  bool
	flows []flow.Flow
}

// inStatementSet runs a statement that opens a set or comes while one is open,
// and reports whether it was one.
func (e *Environment) inStatementSet(statement syntax.Statement) (result *Result, handled bool, err error) {
	set := &e.statementSet
	set.mu.Lock()
	defer set.mu.Unlock()
	_, begins := statement.(*syntax.BeginStatementSet)
	_, ends := statement.(*syntax.EndStatementSet)
	insert, inserts := statement.(*syntax.Insert)
	switch {
	case !set.open && begins:
		set.open = true
	case !set.open && ends:
		err = diag.Errorf(statement.Span(), diag.Invalid, "END has no statement set to end").Hintf("start one with BEGIN STATEMENT SET")
	case !set.open:
		return nil, false, nil
	case inserts:
		// A mistake stays in the set, so that END does not run a part of it.
		f := e.flowOf(e.binder().Insert(insert))
		_, err = f.Settle()
		set.flows = append(set.flows, f)
	case ends:
		flows := set.flows
		if set.open, set.flows = false, nil; len(flows) > 0 {
			result, err = e.start(flows...)
			return result, true, err
		}
	default:
		err = diag.Errorf(statement.Span(), diag.Invalid, "a statement set is open, and takes only INSERT").Hintf("run it with END first")
	}
	return &Result{}, true, err
}
