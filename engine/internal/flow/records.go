package flow

import (
	"errors"
	"io"
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/connector/printer"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// The steps of this file are those that streams and data sets have in common.

// FromElements returns a flow of values, which must have one type.
func (e *Env) FromElements(elements []any) Flow {
	return Flow{Env: e}.Then(func() (plan.Op, error) {
		if len(elements) == 0 || elements[0] == nil {
			return nil, diag.Errorf(diag.Span{}, diag.Invalid, "FromElements needs a first element to tell the records' type").
				Hintf("pass at least one value, or a typed slice to FromCollection")
		}
		record := reflect.TypeOf(elements[0])
		if at := slices.IndexFunc(elements, func(element any) bool { return reflect.TypeOf(element) != record }); at >= 0 {
			return nil, diag.Errorf(diag.Span{}, diag.Type, "element %d is %s, but the first is %s",
				at+1, gofn.Describe(elements[at]), gofn.Describe(elements[0])).Hintf("give them all one type")
		}
		return scanRecords("FromElements", record, slices.Clone(elements)), nil
	})
}

// FromCollection returns a flow of the elements that a slice or array has now.
func (e *Env) FromCollection(collection any) Flow {
	return Flow{Env: e}.Then(func() (plan.Op, error) {
		list := reflect.ValueOf(collection)
		if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
			return nil, diag.Errorf(diag.Span{}, diag.Type, "FromCollection needs a slice, but got %s", gofn.Describe(collection))
		}
		records := make([]any, list.Len())
		for i := range records {
			records[i] = list.Index(i).Interface()
		}
		return scanRecords("FromCollection", list.Type().Elem(), records), nil
	})
}

func scanRecords(name string, record reflect.Type, records []any) *plan.Scan {
	field := plan.RecordField(record)
	rows := batch.New([]types.Type{field.Type})
	rows.Reset(len(records))
	rows.Columns[0].Records = records
	return plan.NewScan(name, memory.Source{Rows: rows}, []types.Field{field})
}

// ReadTextFile returns a flow of the lines of a file, folder or glob.
func (e *Env) ReadTextFile(path string) Flow {
	lines := Flow{Env: e}.Then(func() (plan.Op, error) {
		columns := []types.Field{{Name: "line", Type: types.String.Required()}}
		return plan.NewScan(syntax.QuoteString(path), filesystem.Lines(path, e.Host.Site()), columns), nil
	})
	return lines.Then(func() (plan.Op, error) { return &plan.Box{}, nil })
}

// Map calls a func(T) U on each record.
func (f Flow) Map(function any) Flow { return f.apply("Map", plan.OneToOne, gofn.Map, function) }

// Filter keeps the records for which a func(T) bool is true.
func (f Flow) Filter(function any) Flow {
	return f.apply("Filter", plan.KeepOrNot, gofn.Filter, function)
}

// FlatMap calls a func(T, func(U)) on each record.
func (f Flow) FlatMap(function any) Flow {
	return f.apply("FlatMap", plan.OneToMany, gofn.FlatMap, function)
}

func (f Flow) apply(step string, shape plan.Shape, check func(string, any, reflect.Type) (*gofn.Func, error), function any) Flow {
	return f.Then(func() (plan.Op, error) {
		checked, err := check(step, function, f.Node.Record())
		return &plan.Apply{Shape: shape, Func: checked}, err
	})
}

// Keyed adds a key to each record.
func (f Flow) Keyed(step string, selectors []any) Flow {
	return f.Then(func() (plan.Op, error) {
		key, err := gofn.NewKey(step, f.Node.Record(), selectors)
		return &plan.Extract{Extractor: key, AsKey: true}, err
	})
}

// Reduce combines the records of each key with a func(T, T) T.
func (f Flow) Reduce(function any) Flow {
	return f.Then(func() (plan.Op, error) {
		reducer, err := gofn.NewReducer("Reduce", function, f.Node.Record())
		return &plan.Reduce{Reducer: reducer, Final: f.Env.Batch}, err
	})
}

// Sum adds up a field over the records of each key.
func (f Flow) Sum(field any) Flow {
	return f.Then(func() (plan.Op, error) {
		reducer, err := gofn.Sum(f.Node.Record(), field)
		return &plan.Reduce{Reducer: reducer, Final: f.Env.Batch}, err
	})
}

// Columns turns records into the rows of a table.
func (f Flow) Columns(step string) Flow {
	return f.Then(func() (plan.Op, error) {
		columns, err := gofn.TableColumns(step, f.Node.Record())
		return &plan.Extract{Extractor: columns}, err
	})
}

// Print adds a sink that prints each record.
func (f Flow) Print() *Sink {
	return f.Env.AddSink(f.Then(func() (plan.Op, error) { return &plan.Sink{Table: "Print", Sink: printer.Records()}, nil }))
}

// WriteAsCSV adds a sink that writes each record's fields to files in a folder.
func (f Flow) WriteAsCSV(path string) *Sink {
	fields := f.Then(func() (plan.Op, error) {
		columns, err := gofn.TextColumns("WriteAsCSV", f.Node.Record())
		return &plan.Extract{Extractor: columns}, err
	})
	return f.Env.AddSink(fields.Then(func() (plan.Op, error) {
		sink, err := filesystem.CSVFolder(path, f.Env.Host.Site(), fields.Node.Fields(), f.Env.Config.Settings().Zone, ",", "\n")
		return &plan.Sink{Table: syntax.QuoteString(path), Sink: sink}, err
	}))
}

// Collect runs the flow, and returns its records.
func (f Flow) Collect() ([]any, error) {
	if err := f.CheckEnds(); err != nil {
		return nil, err
	}
	reading, err := f.Read(f.Env.Host.Foreground(), ReadOptions{})
	if err != nil {
		return nil, err
	}
	var records []any
	for {
		b, err := reading.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		records = append(records, b.Columns[0].Records...)
	}
}
