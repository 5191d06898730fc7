package table

import (
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/fn"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Aggregator is an aggregate function, which folds rows into an accumulator of
// any type A. Each of its functions may return an error last. Over no rows, the
// result is that of a new accumulator, or NULL if Result fails on one.
type Aggregator struct {
	// New is a func() A. Without it, an accumulator starts as the zero A.
	New any
	// Add is a func(A, arguments...) A. It skips a row with NULL for a parameter
	// that is not a pointer, a slice or a map.
	Add any
	// Retract is like Add, and takes a row back. Only a stream of updates needs it.
	Retract any
	// Merge is a func(earlier, later A) A. It lets subtasks condense their rows
	// before a shuffle.
	Merge any
	// Result is a func(A) R. Without it, the result is the accumulator.
	Result any
}

// RegisterFunction makes Go code callable from SQL, in any letter case and from
// any database. It is one of:
//
//	func(A, B, ...) R                a scalar function
//	func(A, B, ..., emit func(R))    a table function, for LATERAL TABLE
//	Aggregator                       an aggregate function
//
// Signatures give the SQL types, and a function may return an error last. A NULL
// argument makes the result NULL, or no rows, unless the parameter is a pointer,
// a slice or a map. A nil pointer in a result is NULL.
func (e *Environment) RegisterFunction(name string, f any) error {
	function, err := e.function(name, f)
	if err != nil {
		return diag.At(e.env.Host.Site(), diag.Type, err)
	}
	e.catalog.PutFunction(function)
	return nil
}

func (e *Environment) function(name string, f any) (catalog.Function, error) {
	if given, ok := f.(*Aggregator); ok && given != nil {
		f = *given
	}
	given, isAggregate := f.(Aggregator)
	switch {
	case strings.TrimSpace(name) == "":
		return catalog.Function{}, diag.Errorf(diag.Span{}, diag.Invalid, "a function's name cannot be empty")
	case isAggregate:
		return e.aggregateFunction(name, given)
	case gofn.IsTableFunction(f):
		rows, err := gofn.TableFunction(name, f)
		if err != nil {
			return catalog.Function{}, err
		}
		return catalog.Function{Name: name, Usage: rows.Usage, Doc: rows.Doc, Table: markedAs(f, rows)}, nil
	}
	scalar, err := gofn.Scalar(name, f)
	if err != nil {
		return catalog.Function{}, err
	}
	return catalog.Function{Name: name, Usage: scalar.Usage, Doc: scalar.Doc, Scalar: markedAs(f, scalar)}, nil
}

// markedAs makes each call of a function tell which Go value it runs.
func markedAs(f any, function *fn.Scalar) *fn.Scalar {
	marked := *function
	marked.Bind = func(call *fn.Call) (fn.Binding, error) {
		binding, err := function.Bind(call)
		binding.Go = f
		return binding, err
	}
	return &marked
}

func (e *Environment) aggregateFunction(name string, given Aggregator) (catalog.Function, error) {
	checked, err := gofn.Aggregator(given).Check(name)
	if err != nil {
		return catalog.Function{}, err
	}
	retracts, merges, writes := checked.Abilities()
	bind := func(args agg.Args) (agg.Binding, bool) {
		argTypes := make([]types.Type, len(args.Values))
		for i, value := range args.Values {
			argTypes[i] = value.Type
		}
		params, fits := checked.Params(argTypes)
		binding := agg.Binding{Result: checked.ResultType(), Params: params, NoRetract: !retracts, NoMerge: !merges, Serial: writes, Go: given}
		zone := e.env.Config.Settings().Zone
		return binding.FoldedBy(func() agg.Folder { return checked.NewFolder(zone) }), fits
	}
	return catalog.Function{
		Name: name, Usage: checked.Usage(), Doc: "A Go aggregate function that gives " + checked.ResultType().String() + ".",
		Aggregate: &agg.Function{Name: name, Usage: checked.Usage(), Bind: bind},
	}, nil
}
