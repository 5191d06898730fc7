package gocell

import (
	"go/ast"
	"sync"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/check"
)

// callWatcher passes calls of the engine on to the hooks. It also ends a cell
// at an error that the cell drops: nobody checks errors at a prompt, and a job
// that failed unseen would look like one that ran.
type callWatcher struct {
	options Options

	mu sync.Mutex
	// dropping holds where the calls end that are statements of their own.
	dropping map[callEnd]bool
	current  callEnd
}

type callEnd struct {
	source *diag.Source
	offset int
}

func (w *callWatcher) add(cell *check.Cell) {
	w.mu.Lock()
	defer w.mu.Unlock()
	visit := func(n ast.Node) bool {
		if statement, ok := n.(*ast.ExprStmt); ok {
			span := cell.SpanOf(statement.Pos(), statement.End())
			w.dropping[callEnd{span.Source, span.End}] = true
		}
		return true
	}
	for _, statement := range cell.Statements {
		ast.Inspect(statement, visit)
	}
	for _, function := range cell.Funcs {
		ast.Inspect(function.Decl, visit)
	}
}

func (w *callWatcher) before(site diag.Span) {
	w.mu.Lock()
	w.current = callEnd{site.Source, site.End}
	w.mu.Unlock()
	if w.options.BeforeCall != nil {
		w.options.BeforeCall(site)
	}
}

func (w *callWatcher) after(result any) error {
	w.mu.Lock()
	dropped := w.dropping[w.current]
	w.mu.Unlock()
	if err, failed := result.(error); failed && dropped {
		return err
	}
	if w.options.AfterCall == nil {
		return nil
	}
	return w.options.AfterCall(result)
}

// site returns the end of the last call.
func (w *callWatcher) site() diag.Span {
	w.mu.Lock()
	defer w.mu.Unlock()
	return diag.Span{Source: w.current.source, End: w.current.offset}
}
