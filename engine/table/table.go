package table

import (
	"errors"
	"io"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
)

type handle = flow.Handle

// Table is the result of a query, not yet computed. It is immutable.
//
// Its methods are the Table API. Each takes the text of the SQL clause that it
// is named after, and returns a new table. A mistake is kept in that table, and
// passed along the chain to Err, Collect and Execute.
type Table struct {
	handle
	owner *Environment
	// rows is what the next step reads. It is valid if the handle has a plan,
	// even one that cannot run as it is: the next step may mend that.
	rows bind.Relation
	// overWindows and order are what OverWindow, and OrderBy or Offset, left for
	// the next step.
	overWindows []syntax.NamedWindow
	order       *ordering
}

// tableOf reports at once what could not run in the current mode.
func (e *Environment) tableOf(n *plan.Node, err error) *Table {
	t := e.unsettled(n, err)
	f := flow.Of(t)
	_, f.Err = f.Settle()
	t.handle = f.Handle()
	return t
}

func (e *Environment) unsettled(n *plan.Node, err error) *Table {
	if err != nil {
		return &Table{handle: e.flowOf(nil, err).Handle(), owner: e}
	}
	return &Table{handle: e.flowOf(n, nil).Handle(), owner: e, rows: bind.RelationOf(n)}
}

// Err returns the mistake in the table's query.
func (t *Table) Err() error { return flow.Of(t).Err }

// Columns describes the table's columns. It is empty after a mistake.
func (t *Table) Columns() []engine.Column {
	var columns []engine.Column
	if n := flow.Of(t).Node; n != nil {
		for _, column := range n.Columns {
			columns = append(columns, engine.Column{Name: column.Name, Type: column.Type.String(), Numeric: column.Type.IsNumeric()})
		}
	}
	return columns
}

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
		f.Node, f.Err = t.owner.write(t.owner.tableName("InsertInto", name), f.Node)
	}
	return (*engine.Sink)(f.Env.AddSink(f))
}

func (e *Environment) write(name *syntax.Name, query *plan.Node) (*plan.Node, error) {
	target, err := e.binder().Target(name)
	if err != nil {
		return nil, err
	}
	return e.binder().Write(bind.Write{Span: name.Span(), Table: target}, query)
}
