package table

import (
	"errors"
	"io"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

type handle = flow.Handle

// Table is the result of a query, not yet computed. It is immutable.
type Table struct {
	handle
	owner *Environment
}

// tableOf reports at once what could not run in the current mode.
func (e *Environment) tableOf(n *plan.Node, err error) *Table {
	f := e.flowOf(n, err)
	_, f.Err = f.Settle()
	return &Table{handle: f.Handle(), owner: e}
}

// Err returns the mistake in the table's query.
func (t *Table) Err() error { return flow.Of(t).Err }

// Collect runs the query, and returns the rows of the finished table. To read
// its changes, or a table that never finishes, use engine.Preview.
func (t *Table) Collect() ([]engine.Row, error) {
	f := flow.Of(t)
	if err := f.CheckEnds(); err != nil {
		return nil, err
	}
	cursor, err := engine.Preview(f.Env.Host.Foreground(), t, engine.PreviewOptions{})
	if err != nil {
		return nil, err
	}
	var all []engine.Row
	for {
		rows, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
}

// InsertInto adds a sink that writes the rows to a declared table, at the next
// Execute of the environment that the table environment belongs to.
func (t *Table) InsertInto(name string) *engine.Sink {
	f := flow.Of(t)
	if f.Err == nil {
		f.Node, f.Err = t.owner.write(f.Env.Host.Site(), name, f.Node)
	}
	return (*engine.Sink)(f.Env.AddSink(f))
}

func (e *Environment) write(site diag.Span, name string, query *plan.Node) (*plan.Node, error) {
	place := syntax.Place{At: site}
	target, err := e.binder().Target(&syntax.Name{Place: place, Parts: []syntax.Ident{{Place: place, Name: name}}})
	if err != nil {
		return nil, err
	}
	return e.binder().Write(bind.Write{Span: site, Table: target}, query)
}
