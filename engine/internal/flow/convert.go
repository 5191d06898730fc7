package flow

import (
	"reflect"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Columns turns records into the rows of a table. Timestamps become a last column.
func (f Flow) Columns(step string) Flow { return f.columns(step, nil, nil) }

// Changes is like Columns, but the field of type kind holds each row's change.
// With keys, a record replaces or deletes the last one of its key.
func (f Flow) Changes(step string, kind reflect.Type, keys []string) Flow {
	return f.columns(step, kind, keys)
}

func (f Flow) columns(step string, kind reflect.Type, keys []string) Flow {
	meaning := &plan.Interpret{Kind: plan.None}
	table := f.Then(func() (plan.Op, error) {
		columns, err := gofn.TableColumns(step, f.Node.Record())
		if err != nil {
			return nil, err
		}
		if meaning.Kind = slices.Index(columns.GoTypes, kind); kind != nil && (meaning.Kind == plan.None || len(columns.GoTypes) == 1) {
			return nil, errNoKindField(step, f.Node.Record())
		}
		if f.Node.Timed() {
			meaning.Time = "rowtime"
			for slices.Contains(types.NamesOf(columns.Columns), meaning.Time) {
				meaning.Time += "0"
			}
		}
		return &plan.Extract{Extractor: columns}, nil
	})
	if table.IsTable = true; meaning.Kind != plan.None || meaning.Time != "" {
		table = table.Then(func() (plan.Op, error) { return meaning, nil })
	}
	if len(keys) == 0 {
		return table
	}
	return table.Then(func() (plan.Op, error) {
		normalize, names := &plan.Normalize{}, table.Node.Names()
		for _, key := range keys {
			if !slices.Contains(names, key) {
				return nil, diag.Errorf(diag.Span{}, diag.UnknownName, "no field %q in %s", key, gotype.Name(f.Node.Record())).Suggest(key, names)
			}
			normalize.Keys = append(normalize.Keys, slices.Index(names, key))
		}
		return normalize, nil
	})
}

func errNoKindField(step string, record reflect.Type) error {
	return mistake("add one to the struct, beside those for the columns", "%s needs a field of type engine.ChangeKind, and %s has none", step, gotype.Name(record))
}

// Conversion says what records a table's rows become.
type Conversion struct {
	Step    string
	Example any
	// Changes is set if the records tell changes apart, and Final if the table must
	// run in batch mode.
	Changes, Final bool
	// Row and Kind are the public types of a Row and of a change kind.
	Row, Kind reflect.Type
}

// Records turns the rows of a table into records of the environment that its own
// belongs to.
func (f Flow) Records(c Conversion) Flow {
	build := &plan.Build{Step: c.Step, Record: reflect.TypeOf(c.Example)}
	f.Err = f.attempt(func() error {
		q, err := f.settleFor(c)
		if err != nil {
			return err
		}
		build.Time, build.Streaming = slices.IndexFunc(q.Root.Columns, plan.Column.IsEventTime), q.Streaming
		if c.Final {
			build.Time = plan.None
		}
		if q.Root, err = f.prepare(c, build, q.Root); err != nil {
			return err
		}
		q.KeepsTime = build.Time != plan.None
		optimizer := &opt.Optimizer{Settings: f.Env.Config.Settings(), Resumable: q.Streaming || !c.Final}
		f.Node = optimizer.Rewrite(q)[0].Root
		return nil
	})
	f.Env, f.IsTable = f.Env.Owner(), false
	return f.Then(func() (plan.Op, error) { return build, nil })
}

func (f Flow) settleFor(c Conversion) (opt.Query, error) {
	if c.Example == nil {
		return opt.Query{}, mistake("pass a value such as Bid{} or engine.Row{}", "%s needs an example of its records, to tell their type", c.Step)
	}
	if c.Final {
		return opt.Settle(f.Node, config.Batch)
	}
	q, err := f.Settle()
	if err == nil && q.Updating() && !c.Changes {
		err = mistake("use ToChangelogStream, or aggregate in windows", "%s takes only inserts, but this table updates its rows", c.Step)
	}
	return q, err
}

// prepare sets build.Make, and returns the table that that takes.
func (f Flow) prepare(c Conversion, build *plan.Build, table *plan.Node) (*plan.Node, error) {
	zone := f.Env.Config.Settings().Zone
	if build.Record == c.Row {
		build.Make = makeRows(&Schema{Fields: table.Fields(), Zone: zone}, c.Row)
		return table, nil
	}
	builder, err := gofn.NewBuilder(c.Step, build.Record, zone, "sql")
	if err != nil {
		return nil, err
	}
	kindAt, fields := plan.None, builder.Columns
	if c.Changes {
		if kindAt = builder.FieldOfType(c.Kind); kindAt == plan.None {
			return nil, errNoKindField(c.Step, build.Record)
		}
		fields = slices.Delete(slices.Clone(fields), kindAt, kindAt+1)
	}
	values, err := fieldValues(fields, table, expr.Builder{Zone: zone})
	if err != nil {
		return nil, err
	}
	if build.Time != plan.None {
		values, build.Time = append(values, table.Ref(build.Time)), len(values)
	}
	build.Make = func(b *batch.Batch, records []any) (int32, error) {
		columns := b.Columns[:len(fields):len(fields)]
		if kindAt != plan.None {
			kinds := batch.NewVector(builder.Columns[kindAt].Type)
			kinds.Reset(b.Size)
			for _, i := range b.Rows() {
				kinds.Ints[i] = int64(b.Kind(i))
			}
			columns = slices.Insert(columns, kindAt, kinds)
		}
		return builder.Build(columns, b.Rows(), records)
	}
	return table.Computing(values...), nil
}

func makeRows(schema *Schema, public reflect.Type) func(*batch.Batch, []any) (int32, error) {
	return func(b *batch.Batch, records []any) (int32, error) {
		own := b.Clone()
		for k, i := range b.Rows() {
			records[i] = reflect.ValueOf(schema.Row(own, k)).Convert(public).Interface()
		}
		return 0, nil
	}
}

// fieldValues returns the column of each field, cast to its type. Columns go by
// position if no field names one and their number fits.
func fieldValues(fields []types.Field, table *plan.Node, exprs expr.Builder) ([]*expr.Expr, error) {
	names := table.Names()
	byPosition := len(fields) == len(names) && !slices.ContainsFunc(fields, func(f types.Field) bool { return gofn.MatchColumn(f.Name, names) >= 0 })
	values := make([]*expr.Expr, len(fields))
	for i, field := range fields {
		at := gofn.MatchColumn(field.Name, names)
		if byPosition {
			at = i
		}
		if at < 0 {
			return nil, diag.Errorf(diag.Span{}, diag.UnknownName, "the table has no column for the field %s", field.Name).
				Hintf("it has %s; rename one with AS", strings.Join(names, ", ")).Suggest(field.Name, names)
		}
		want, column := field.Type.Optional(), table.Columns[at]
		if !gofn.Accepts(want, column.Type) {
			return nil, mistake("CAST the column, or change the field's type", "the field %s takes %s, but the column %s is %s", field.Name, want, column.Name, column.Type)
		}
		var err error
		if values[i], err = exprs.Cast(table.Ref(at), want); err != nil {
			return nil, err
		}
	}
	return values, nil
}
