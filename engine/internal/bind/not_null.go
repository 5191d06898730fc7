package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// enforceNotNull keeps NULL out of a table's NOT NULL columns. It checks
// whatever the query's types say, because a source may break its own promise.
func (b Binder) enforceNotNull(w Write, rows *plan.Node) (*plan.Node, error) {
	checked := &plan.Project{Exprs: rows.Refs(), Names: rows.Names()}
	var present []*expr.Expr
	for c, column := range w.Table.Written() {
		var err error
		switch value := expr.Column(c, rows.Columns[c].Type.Optional()); {
		case !column.Type.NotNull:
		case b.settings.DropNulls:
			value, err = b.build.Apply(w.Span, "IS NOT NULL", value)
			present = append(present, value)
		default:
			checked.Exprs[c], err = b.build.Call(w.Span, notNull(column, w.Table.Name), []expr.Arg{{Value: value, Span: w.Span}})
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case present != nil:
		return plan.New(w.Span, &plan.Filter{Condition: expr.And(present...)}, rows), nil
	case slices.ContainsFunc(checked.Exprs, func(e *expr.Expr) bool { return e.Op != expr.OpColumn }):
		return plan.New(w.Span, checked, rows), nil
	default:
		return rows, nil
	}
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
