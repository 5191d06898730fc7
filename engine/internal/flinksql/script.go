// Package flinksql writes logical plans as SQL that Apache Flink 2.2 runs with
// the same answer. What Flink cannot do is refused, at its place in the user's text.
package flinksql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Script is one job as Flink SQL. No statement of it ends with a semicolon.
type Script struct {
	// Settings holds Flink's keys, which must be set before the tables are defined.
	Settings map[string]string
	Tables   []Table
	// Statement is a SELECT if IsQuery is set, and else an INSERT or a set of them.
	// A SELECT may give changes even if its plan has only inserts.
	Statement string
	IsQuery   bool
	// Endless is set if the job does not end by itself.
	Endless bool
	// Functions must be registered under their names before the statement runs.
	Functions []Function
	// Paths lists the files and folders that the cluster must see. They are absolute.
	Paths []string
	// Notes tell how the job may behave differently on Flink.
	Notes []string
}

// Table is a temporary table that the statement reads or writes.
type Table struct {
	// Name is quoted if it must be.
	Name string
	// Definition is the CREATE TEMPORARY TABLE. Shown is the same without secrets.
	Definition, Shown string
}

// Function is a Go function that the statement calls. A table function is called
// as a scalar one that gives an ARRAY.
type Function struct {
	Name      string
	Aggregate bool
	// Go is the value that was registered.
	Go     any
	Params []types.Type
	Result types.Type
	Span   diag.Span
}

// IsRelational reports whether no Go record, source or sink takes part in the queries.
func IsRelational(queries ...opt.Query) bool { return goStep(queries) == nil }

func goStep(queries []opt.Query) (found *plan.Node) {
	for _, q := range queries {
		plan.Walk(func(n *plan.Node) {
			if found == nil && isOfGo(n) {
				found = n
			}
		}, q.Root)
	}
	return found
}

func isOfGo(n *plan.Node) bool {
	var declared any
	switch op := n.Op.(type) {
	case *plan.Scan:
		declared = op.Declared
	case *plan.Sink:
		if declared = op.Declared; declared == nil {
			return true
		}
	}
	table, _ := declared.(*catalog.Table)
	return n.HasRecords() || table != nil && table.Go != nil
}

// Generate translates one query, or any number that end in sinks. They must be
// settled, and not rewritten: Flink has an optimizer of its own.
func Generate(settings *config.Config, queries ...opt.Query) (*Script, error) {
	if n := goStep(queries); n != nil {
		return nil, diag.Errorf(n.Span, diag.Unsupported, "this step works on Go values, so the job cannot be written as Flink SQL").
			Hintf("read and write tables that CREATE TABLE declares, or files")
	}
	g := &generator{Script: &Script{Settings: map[string]string{}}, zone: settings.Settings().Zone, names: namespace{}}
	g.build, g.streaming = expr.Builder{Zone: g.zone}, queries[0].Streaming
	var statements []string
	for _, q := range queries {
		if q.Streaming != g.streaming {
			g.refuse(q.Root.Span, "a job on Flink has one runtime mode, but this one mixes a stream with a batch",
				"run the inserts one by one, or SET 'execution.runtime-mode'")
		}
		statements, g.Endless = append(statements, g.statement(q.Root)), g.Endless || q.Root.Unbounded
	}
	if g.Statement = statements[0]; len(statements) > 1 {
		g.Statement = "EXECUTE STATEMENT SET\nBEGIN\n" + strings.Join(statements, ";\n") + ";\nEND"
	}
	for _, source := range g.sources {
		g.defineSource(source)
	}
	if g.settle(settings); g.err != nil {
		return nil, g.err
	}
	return g.Script, nil
}

// generator writes one script. After its first refusal it goes on, but what it
// writes is of no use.
type generator struct {
	*Script
	zone      *time.Location
	build     expr.Builder
	streaming bool
	// names holds those of tables and steps.
	names   namespace
	sources []*source
	err     error
}

func (g *generator) refuse(at diag.Span, cause, remedy string) {
	g.fail(diag.Errorf(at, diag.Unsupported, "%s", cause).Hintf("%s", remedy))
}

func (g *generator) fail(err error) { g.err = cmp.Or(g.err, err) }

func (g *generator) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(g.Notes, note) {
		g.Notes = append(g.Notes, note)
	}
}

// must takes an expression that the generator builds, and whose types it knows to fit.
func (g *generator) must(e *expr.Expr, err error) *expr.Expr {
	if err != nil {
		g.fail(err)
		return expr.Null(types.Boolean)
	}
	return e
}

func (g *generator) apply(function string, args ...*expr.Expr) *expr.Expr {
	return g.must(g.build.Apply(args[0].Span, function, args...))
}

func (g *generator) callsGo(f Function) string {
	if !slices.ContainsFunc(g.Functions, func(known Function) bool { return known.Name == f.Name }) {
		g.Functions = append(g.Functions, f)
	}
	return quoted(f.Name)
}
