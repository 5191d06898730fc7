package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/connector/saved"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

const readStateUsage = "read_state('savepoint') to list its state, or read_state('savepoint', 'step', 'state') for the rows"

// readState reads a savepoint or a checkpoint.
func (b Binder) readState(call *syntax.Call) (scope, error) {
	var given []string
	for i, arg := range call.Args {
		value, err := b.in("FROM", scope{}).expr(arg)
		if err != nil {
			return scope{}, err
		}
		if value.Op != expr.OpLiteral || !value.Type.IsText() || value.Value.IsNull(0) || argName(call, i).Name != "" || i > 2 {
			return scope{}, diag.Errorf(arg.Span(), diag.Invalid, "read_state has no use for this argument").Hintf("write %s", readStateUsage)
		}
		given = append(given, value.Value.Strings[0])
	}
	if len(given) == 0 {
		return scope{}, diag.Errorf(call.Span(), diag.Invalid, "read_state needs a path").Hintf("write %s", readStateUsage)
	}
	snapshot, err := checkpoint.Open(userpath.Expand(given[0]))
	if err != nil {
		return scope{}, diag.At(call.Args[0].Span(), diag.IO, err)
	}
	scan := listState(snapshot)
	if len(given) > 1 {
		if scan, err = stateRows(snapshot, given[1], append(given, "")[2]); err != nil {
			return scope{}, diag.At(call.Args[len(given)-1].Span(), diag.UnknownName, err)
		}
	}
	return scopeOf(plan.New(call.Span(), scan), ""), nil
}

// splitsTable is the state of a source.
const splitsTable = "splits"

func tablesOf(step *checkpoint.Step) (names []string) {
	if len(step.Splits) > 0 {
		names = append(names, splitsTable)
	}
	for _, part := range step.Parts {
		if !slices.Contains(names, part.Table) {
			names = append(names, part.Table)
		}
	}
	return names
}

func scanOfValues(name string, columns []types.Field, rows [][]any) *plan.Scan {
	values := &batch.Batch{Size: len(rows)}
	for c, column := range columns {
		var list []any
		for _, row := range rows {
			list = append(list, row[c])
		}
		values.Columns = append(values.Columns, batch.Of(column.Type, list...))
	}
	return plan.NewScan(name, memory.Source{Rows: values}, columns)
}

func listState(snapshot *checkpoint.Snapshot) *plan.Scan {
	var rows [][]any
	for _, step := range snapshot.Steps {
		for _, table := range tablesOf(step) {
			count, bytes := int64(len(step.Splits)), int64(0)
			for _, part := range step.Parts {
				if part.Table == table {
					count, bytes = count+part.Rows, bytes+part.Bytes
				}
			}
			rows = append(rows, []any{step.ID, table, count, bytes})
		}
	}
	return scanOfValues(syntax.QuoteString(snapshot.Path), []types.Field{
		{Name: "step", Type: types.String}, {Name: "state", Type: types.String}, {Name: "entries", Type: types.BigInt}, {Name: "bytes", Type: types.BigInt},
	}, rows)
}

// stateRows takes an empty name for the step's first table.
func stateRows(snapshot *checkpoint.Snapshot, id, table string) (*plan.Scan, error) {
	var ids []string
	for _, step := range snapshot.Steps {
		if len(tablesOf(step)) > 0 {
			ids = append(ids, step.ID)
		}
	}
	if !slices.Contains(ids, id) {
		return nil, diag.Errorf(diag.Span{}, diag.UnknownName, "%s has no state of a step %q", snapshot.Path, id).Hintf("it has that of %q", ids).Suggest(id, ids)
	}
	step := snapshot.Step(id)
	tables := tablesOf(step)
	switch {
	case table == "" && len(tables) == 1:
		table = tables[0]
	case !slices.Contains(tables, table):
		return nil, diag.Errorf(diag.Span{}, diag.UnknownName, "name one of the step's states: '%s'", strings.Join(tables, "', '"))
	}
	name := fmt.Sprintf("%s of %s", table, id)
	if len(step.Splits) > 0 {
		return splitRows(name, step.Splits), nil
	}
	source := saved.Source{Snapshot: snapshot, Parts: slices.DeleteFunc(slices.Clone(step.Parts), func(p checkpoint.Part) bool { return p.Table != table })}
	for _, column := range source.Parts[0].Columns {
		spelled, err := syntax.ParseType((&diag.Source{Name: snapshot.Path, Text: column.Type}).Whole())
		if err != nil {
			return nil, err
		}
		t, err := Type(spelled)
		if err != nil {
			return nil, err
		}
		for slices.Contains(types.NamesOf(source.Columns), column.Name) {
			column.Name += "0"
		}
		source.Columns = append(source.Columns, types.Field{Name: column.Name, Type: t})
	}
	return plan.NewScan(name, source, source.Columns), nil
}

func splitRows(name string, splits []checkpoint.Split) *plan.Scan {
	rows := make([][]any, len(splits))
	for i, split := range splits {
		if rows[i] = []any{split.Name, split.Done, split.Position, split.Rows, nil}; split.Watermark != batch.NoWatermark {
			rows[i][4] = split.Watermark
		}
	}
	return scanOfValues(name, []types.Field{
		{Name: "split", Type: types.String}, {Name: "done", Type: types.Boolean}, {Name: "position", Type: types.String},
		{Name: "rows_since", Type: types.BigInt}, {Name: "watermark", Type: types.Timestamp(3)},
	}, rows)
}
