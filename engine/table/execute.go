package table

import (
	"errors"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Result is what a statement gave.
type Result struct {
	// Table holds the rows of a query, SHOW or DESCRIBE. It has not run yet.
	Table *Table
	// Text is that of an EXPLAIN or a SHOW CREATE, which Table holds too.
	Text string
	// Plan is that of an EXPLAIN, unless that asked for JSON.
	Plan *engine.Plan
	// Job is the job of an INSERT or a CREATE TABLE AS.
	Job *engine.Job
	// Warnings are mistakes that did not stop the statement, as in Flink.
	Warnings []error

	// undo takes back what the statement did, if its job fails.
	undo func()
}

// ExecuteSQL runs one statement at once, and waits for its job if it has one.
func (e *Environment) ExecuteSQL(sql string) (*Result, error) { return e.await(e.ExecuteSQLAsync(sql)) }

// ExecuteSQLAsync is like ExecuteSQL, but returns once the job has started.
func (e *Environment) ExecuteSQLAsync(sql string) (*Result, error) {
	statement, err := syntax.Parse(e.env.Host.Locate(sql))
	if err != nil {
		return nil, err
	}
	return e.execute(statement)
}

func (e *Environment) await(result *Result, err error) (*Result, error) {
	if err != nil || result.Job == nil {
		return result, err
	}
	e.env.Await((*flow.Job)(result.Job))
	if _, err := result.Job.Wait(); err != nil {
		if result.undo != nil {
			result.undo()
		}
		return nil, err
	}
	return result, nil
}

func (e *Environment) execute(statement syntax.Statement) (*Result, error) {
	if result, handled, err := e.inStatementSet(statement); handled {
		return result, err
	}
	switch s := statement.(type) {
	case syntax.Query:
		return rowsResult(e.tableOf(e.binder().Query(s)))
	case *syntax.Insert, *syntax.StatementSet:
		flows, err := e.flowsOf(s)
		if err != nil {
			return nil, err
		}
		return e.start(flows...)
	case *syntax.CreateTable:
		return e.createTable(s)
	case *syntax.CreateView:
		return &Result{}, e.createView(s)
	case *syntax.CreateNamespace:
		return &Result{}, e.createNamespace(s)
	case *syntax.CreateFunction, *syntax.AlterFunction:
		return nil, diag.Errorf(s.Span(), diag.Unsupported, "functions in Java or Python are not supported").
			Hintf("write it in Go, and pass it to RegisterFunction")
	case *syntax.Alter:
		return e.alter(s)
	case *syntax.Use:
		return &Result{}, e.use(s)
	case *syntax.ShowCreate:
		return e.showCreate(s)
	case *syntax.Drop:
		return &Result{}, e.drop(s)
	case *syntax.Set:
		return e.set(s)
	case *syntax.Reset:
		return e.reset(s)
	case *syntax.Show:
		return e.show(s)
	case *syntax.Describe:
		return e.describe(s)
	case *syntax.Summarize:
		return e.summarize(s)
	case *syntax.Analyze:
		return &Result{}, e.analyze(s)
	case *syntax.Explain:
		return e.explain(s)
	default:
		return nil, unsupported(s)
	}
}

func unsupported(statement syntax.Node) *diag.Error {
	words := strings.Fields(statement.Span().Text())
	return diag.Errorf(statement.Span(), diag.Unsupported, "%s is not supported", strings.Join(words[:min(2, len(words))], " "))
}

func rowsResult(t *Table) (*Result, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	return &Result{Table: t}, nil
}

// flowsOf binds a statement that runs as a job.
func (e *Environment) flowsOf(statement syntax.Statement) ([]flow.Flow, error) {
	var flows []flow.Flow
	switch s := statement.(type) {
	case syntax.Query:
		flows = append(flows, e.flowOf(e.binder().Query(s)))
	case *syntax.Insert:
		flows = append(flows, e.flowOf(e.binder().Insert(s)))
	case *syntax.StatementSet:
		for _, insert := range s.Inserts {
			flows = append(flows, e.flowOf(e.binder().Insert(insert)))
		}
	case *syntax.CreateTable:
		_, sink, err := e.bindTable(s)
		flows = append(flows, e.flowOf(sink, err))
	default:
		return nil, unsupported(s)
	}
	return flows, nil
}

func (e *Environment) start(flows ...flow.Flow) (*Result, error) {
	flows = e.mergeOverwrites(flows)
	queries, targets := make([]opt.Query, len(flows)), make([]string, len(flows))
	for i, f := range flows {
		var err error
		if queries[i], err = f.Settle(); err != nil {
			return nil, err
		}
		targets[i] = f.Node.Op.(*plan.Sink).Table
	}
	job, err := e.env.Start("insert into "+strings.Join(targets, ", "), queries...)
	if err != nil {
		return nil, err
	}
	return &Result{Job: (*engine.Job)(job)}, nil
}

func (e *Environment) set(s *syntax.Set) (*Result, error) {
	if s.Option == nil {
		return e.showSettings(s)
	}
	return settingResult(s.Option.KeySpan, s.Option.ValueSpan, e.env.Config.Set(s.Option.Key, s.Option.Value))
}

func (e *Environment) reset(s *syntax.Reset) (*Result, error) {
	if s.Key == nil {
		e.env.Config.ResetAll()
		return &Result{}, nil
	}
	return settingResult(s.Key.Span(), s.Key.Span(), e.env.Config.Reset(s.Key.Text))
}

// settingResult only warns of an unknown key, so that scripts for Flink run.
func settingResult(key, value diag.Span, err error) (*Result, error) {
	if known, ok := errors.AsType[*diag.Error](err); ok && known.Code == diag.UnknownName {
		return &Result{Warnings: []error{diag.At(key, diag.UnknownName, err)}}, nil
	}
	return &Result{}, diag.At(value, diag.Invalid, err)
}
