package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Insert binds an INSERT, and returns its sink step.
func (b Binder) Insert(statement *syntax.Insert) (*plan.Node, error) {
	if statement.Partition != nil {
		return nil, unsupported(statement.Partition[0], "PARTITION")
	}
	table, err := b.Target(statement.Table)
	if err == nil {
		table, err = withHints(table, statement.Hints)
	}
	if err != nil {
		return nil, err
	}
	query, err := b.query(statement.Query, true)
	if err != nil {
		return nil, err
	}
	return b.Write(Write{Span: statement.Table.Span(), Table: table, Columns: statement.Columns, Overwrite: statement.Overwrite}, query)
}

// Target finds a table that rows can be written to.
func (b Binder) Target(name *syntax.Name) (*catalog.Table, error) {
	entry, err := b.catalog.Resolve(name)
	if err != nil {
		return nil, err
	}
	if entry.Table == nil {
		return nil, diag.Errorf(name.Span(), diag.Invalid, "%s is a view, so it cannot be written", entry.Name).
			Hintf("declare a table with CREATE TABLE")
	}
	return entry.Table, nil
}

// Write says where a query's rows go.
type Write struct {
	Span  diag.Span
	Table *catalog.Table
	// Columns names the columns that the query fills, if not all in order.
	Columns   []*syntax.Name
	Overwrite bool
}

// Write returns the step that writes a query's rows.
func (b Binder) Write(w Write, query *plan.Node) (*plan.Node, error) {
	sink, err := w.Table.Sink(w.Span, b.build.Zone)
	if err != nil {
		return nil, diag.At(w.Span, diag.Invalid, err)
	}
	if w.Overwrite && !sink.Traits().CanOverwrite {
		return nil, diag.Errorf(w.Span, diag.Invalid, "%s cannot be overwritten", w.Table.Name).Hintf("use INSERT INTO")
	}
	columns := w.Table.Physical()
	filled, err := filledColumns(w, columns)
	if err != nil {
		return nil, err
	}
	if len(filled) != len(query.Columns) {
		return nil, diag.Errorf(w.Span, diag.Invalid, "%s takes %d columns, but the query gives %d", w.Table.Name, len(filled), len(query.Columns)).
			Hintf("its columns are %s", listSome(types.NamesOf(columns)))
	}
	items := make([]selectItem, len(columns))
	for c, column := range columns {
		value, name := expr.Null(types.Null), "NULL"
		if from := slices.Index(filled, c); from >= 0 {
			value, name = query.Ref(from), query.Columns[from].Name
		}
		items[c].name = column.Name
		if items[c].value, err = b.assign(value.At(w.Span), name, column, w.Table.Name); err != nil {
			return nil, err
		}
	}
	return plan.New(w.Span, &plan.Sink{Table: w.Table.Name, Sink: sink, Overwrite: w.Overwrite}, project(w.Span, query, items)), nil
}

// filledColumns returns the table's column that each of the query's goes to.
func filledColumns(w Write, columns []types.Field) ([]int, error) {
	if w.Columns == nil {
		return plan.Leading(len(columns)), nil
	}
	var filled []int
	for _, name := range w.Columns {
		if len(name.Parts) > 1 {
			return nil, unsupported(name, "filling a field within a column")
		}
		found := catalog.Match(name.Last().Name, types.NamesOf(columns))
		if len(found) != 1 {
			return nil, noColumn(name.Last(), types.NamesOf(columns), []string{w.Table.Name})
		}
		if slices.Contains(filled, found[0]) {
			return nil, diag.Errorf(name.Span(), diag.Invalid, "column %s is listed twice", name)
		}
		filled = append(filled, found[0])
	}
	return filled, nil
}

// assign converts a value for a table's column. As in Flink, text is neither
// cut nor padded to the column's length.
func (b Binder) assign(value *expr.Expr, name string, column types.Field, table string) (*expr.Expr, error) {
	if value.Type.Kind == types.KindNull && column.Type.NotNull {
		return nil, diag.Errorf(value.Span, diag.Type, "column %s of %s is NOT NULL", column.Name, table).Hintf("give it a value")
	}
	if value.Type.Kind != types.KindNull && !types.Assignable(value.Type, column.Type) {
		return nil, diag.Errorf(value.Span, diag.Type, "column %s of %s is %s, but the query's %s is %s",
			column.Name, table, column.Type, name, value.Type).Hintf("columns are matched by position; reorder them, or CAST this one")
	}
	if !value.Type.IsText() && !value.Type.IsBinary() || value.Type.IsText() != column.Type.IsText() {
		var err error
		if value, err = b.build.Cast(value, column.Type); err != nil {
			return nil, err
		}
	}
	if !column.Type.NotNull {
		return value, nil
	}
	return b.build.Call(value.Span, notNull(column, table), []expr.Arg{{Value: value, Span: value.Span}})
}

// notNull passes a value on, and fails the job if it is NULL.
func notNull(column types.Field, table string) *fn.Scalar {
	kernel := func(in *fn.Input, out *batch.Vector) error {
		if slices.ContainsFunc(in.Rows, func(i int32) bool { return in.Args[0].IsNull(int(i)) }) {
			return diag.Errorf(diag.Span{}, diag.Data, "column %s of %s is NOT NULL, but a row has NULL there", column.Name, table).
				Hintf("filter such rows out, or use COALESCE")
		}
		out.CopyRows(in.Args[0], in.Rows)
		return nil
	}
	return &fn.Scalar{Name: "NOT_NULL", Bind: func(call *fn.Call) (fn.Binding, error) {
		t := call.Args[0].Type
		return fn.Binding{
			Params: []types.Type{t}, Result: t.Required(), SeesNulls: true, MayFail: true,
			NewKernel: func() fn.Kernel { return kernel },
		}, nil
	}}
}
