// Package table is Flink's table environment: SQL over files, generated rows,
// streams and data sets.
package table

import (
	"cmp"
	"sync"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/diag"
)

// Environment holds tables, views and functions, and runs SQL over them.
type Environment struct {
	env          *flow.Env
	catalog      *catalog.Catalog
	statementSet openSet
	variables    sync.Map
}

// NewEnvironment returns a table environment that belongs to env: env.Execute
// runs the inserts that it defers.
func NewEnvironment(env *stream.Environment) *Environment {
	return &Environment{env: flow.EnvOf(env).Layer(), catalog: catalog.New().WaitingWith(flow.EnvOf(env).Host.Waiting)}
}

// NewBatchEnvironment is like NewEnvironment, but always runs in batch mode.
func NewBatchEnvironment(env *dataset.Environment) *Environment {
	return &Environment{env: flow.EnvOf(env).Layer(), catalog: catalog.New().WaitingWith(flow.EnvOf(env).Host.Waiting)}
}

// Config returns the table environment's own settings, which SET changes too,
// and job parameters. What is not set here is as in the environment that it
// belongs to. If that was made with engine.WithConfig, the two share everything.
func (e *Environment) Config() *engine.Config { return (*engine.Config)(e.env.Config) }

// RegisterDataStream makes the table that FromDataStream gives a temporary view.
func (e *Environment) RegisterDataStream(name string, s stream.Stream) error {
	return e.register(name, flow.Of(s).Columns("RegisterDataStream"))
}

// RegisterDataSet is like RegisterDataStream, for a data set.
func (e *Environment) RegisterDataSet(name string, d dataset.Set) error {
	return e.register(name, flow.Of(d).Columns("RegisterDataSet"))
}

// RegisterTable makes a table a temporary view.
func (e *Environment) RegisterTable(name string, t *Table) error {
	f := flow.Of(t)
	f.Err = e.checkOwn(t)
	return e.register(name, f)
}

func (e *Environment) register(name string, f flow.Flow) error {
	if f.Err != nil {
		return diag.At(e.env.Host.Site(), diag.Invalid, f.Err)
	}
	return e.putTemporary(e.tableName("name", name), catalog.Entry{Plan: f.Node})
}

// putTemporary replaces an earlier entry of the name, so that a cell can run again.
func (e *Environment) putTemporary(name *syntax.Name, entry catalog.Entry) (err error) {
	if name.Last().Name == "" {
		return diag.Errorf(e.env.Host.Site(), diag.Invalid, "a table's name cannot be empty")
	}
	if entry.Path, err = e.catalog.Locate(name); err != nil {
		return err
	}
	entry.Temporary = true
	e.catalog.Put(&entry)
	return nil
}

// SQLQuery returns the table that a query describes. Nothing runs yet.
func (e *Environment) SQLQuery(sql string) *Table {
	statement, err := syntax.Parse(e.env.Host.Locate(sql))
	if err != nil {
		return e.tableOf(nil, err)
	}
	query, ok := statement.(syntax.Query)
	if !ok {
		return e.tableOf(nil, diag.Errorf(statement.Span(), diag.Invalid, "SQLQuery takes only a query").Hintf("use ExecuteSQL"))
	}
	return e.tableOf(e.binder().Query(query))
}

// SQLUpdate defers an INSERT, or a set of them, until the next Execute of the
// environment that this one belongs to. Any other statement but a query takes effect at once.
func (e *Environment) SQLUpdate(sql string) error {
	statement, err := syntax.Parse(e.env.Host.Locate(sql))
	if err != nil {
		return err
	}
	switch statement := statement.(type) {
	case *syntax.Insert, *syntax.StatementSet:
		flows, err := e.flowsOf(statement)
		for _, f := range flows {
			err = cmp.Or(err, e.env.AddSink(f).Err())
		}
		return err
	case syntax.Query:
		return diag.Errorf(statement.Span(), diag.Invalid, "SQLUpdate takes no query").Hintf("use SQLQuery")
	default:
		_, err := e.await(e.execute(statement))
		return err
	}
}

func (e *Environment) binder() bind.Binder {
	b := bind.New(e.catalog, e.env.Config.Settings(), e.param)
	b.Context = e.env.Host.Foreground()
	return b
}

// SetVariable makes ${name} in SQL stand for a value, a table, a stream or a data set,
// as a variable of that name does in a session.
func (e *Environment) SetVariable(name string, value any) { e.variables.Store(name, value) }

// param finds ${name} among the variables, and then the job parameters.
func (e *Environment) param(name string) (any, bool) {
	value, ok := e.env.Host.Variable(name)
	if !ok {
		value, ok = e.variables.Load(name)
	}
	if !ok {
		text, ok := e.env.Config.Params()[name]
		return bind.JobParam(text), ok
	}
	dataflow, ok := value.(engine.Dataflow)
	if !ok {
		return value, true
	}
	f := flow.Of(dataflow)
	if t, isTable := value.(*Table); isTable {
		f.Err = e.checkOwn(t)
	} else if !f.IsTable {
		f = f.Columns("FROM")
	}
	if f.Err != nil {
		return f.Err, true
	}
	return f.Node, true
}

func (e *Environment) flowOf(n *plan.Node, err error) flow.Flow {
	return flow.Flow{Env: e.env, Node: n, Err: err, IsTable: true}
}
