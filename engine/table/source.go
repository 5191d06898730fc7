package table

import (
	"maps"
	"slices"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Source describes a table that is read: by Go functions, or else by the
// connector that Options names.
type Source struct {
	// Read is a func(emit func(T)), which may return an error. The fields of T
	// are the columns. Each job calls it afresh; it runs as the function of a
	// stream.Source does.
	Read any
	// Splits is a func() []S that lists parts which can be read at once. With it,
	// Read is a func(split S, emit func(T)).
	Splits any
	// Unbounded says that Read need not return.
	Unbounded bool
	// Rows is about how many rows Read gives, for the optimizer, or 0 if unknown.
	Rows int64

	// Schema is what stands in the parentheses of CREATE TABLE. With Read it is
	// optional: it adds computed columns, a watermark or a key, and may give a
	// field another type to be cast to.
	Schema string
	// Options are those of the WITH clause.
	Options map[string]string
}

// RegisterTableSource makes a source a temporary table, in place of any of its name.
func (e *Environment) RegisterTableSource(name string, s Source) error {
	path := e.tableName("RegisterTableSource", name)
	table, err := e.sourceTable(e.step("Schema"), path, s)
	if err != nil {
		return err
	}
	return e.putTemporary(path, catalog.Entry{Table: table})
}

// FromTableSource returns the rows of a source that has no name.
func (e *Environment) FromTableSource(s Source) *Table {
	step := e.step("Schema")
	site := step.place
	table, err := e.sourceTable(step, plainName(site, "the source"), s)
	if err != nil {
		return e.tableOf(nil, err)
	}
	return e.tableOf(e.binder().Scan(site.At, table))
}

func plainName(place syntax.Place, name string) *syntax.Name {
	return &syntax.Name{Place: place, Parts: []syntax.Ident{{Place: place, Name: name}}}
}

func (e *Environment) sourceTable(s *step, name *syntax.Name, given Source) (*catalog.Table, error) {
	var fromGo *catalog.GoTable
	switch {
	case given.Read != nil && len(given.Options) == 0:
		var err error
		fromGo, err = e.goSource(s.place.At, given)
		s.fail(err)
	case given.Read != nil || given.Splits != nil || given.Unbounded || given.Rows != 0 || len(given.Options) == 0:
		s.fail(diag.Errorf(diag.Span{}, diag.Invalid, "a Source needs either Read or Options").
			Hintf("Splits, Unbounded and Rows go with Read; Options name a connector"))
	}
	return s.declare(name, given.Schema, given.Options, fromGo)
}

func (e *Environment) goSource(site diag.Span, given Source) (*catalog.GoTable, error) {
	records := e.env.FromSource("Read", flow.UserSource{Splits: given.Splits, Read: given.Read, Unbounded: given.Unbounded})
	if records.Err != nil {
		return nil, records.Err
	}
	columns, err := gofn.TableColumns("Read", records.Node.Record())
	if err != nil {
		return nil, err
	}
	rows := source.Columns{Site: site, Extractor: columns, Record: records.Node.Columns[0].Type}
	plan.Walk(func(n *plan.Node) {
		if scan, ok := n.Op.(*plan.Scan); ok {
			rows.Source = scan.Source
		}
	}, records.Node)
	if given.Rows > 0 {
		return &catalog.GoTable{Columns: columns.Columns, Source: countedSource{rows, given.Rows}}, nil
	}
	return &catalog.GoTable{Columns: columns.Columns, Source: rows}, nil
}

type countedSource struct {
	source.Columns
	rows int64
}

// RowCount implements connector.Counter.
func (s countedSource) RowCount() int64 { return s.rows }

// declare ends a step with the table that CREATE TABLE would make of its parts.
func (s *step) declare(name *syntax.Name, schema string, options map[string]string, fromGo *catalog.GoTable) (*catalog.Table, error) {
	site := s.place.At
	statement := &syntax.CreateTable{Place: s.place, Name: name}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		statement.Options = append(statement.Options, syntax.Option{Key: key, Value: options[key], KeySpan: site, ValueSpan: site})
	}
	if schema != "" {
		statement.Schema = parse(s, schema, syntax.ParseSchema)
	} else if fromGo == nil {
		s.fail(diag.Errorf(site, diag.Invalid, "a table with Options needs a Schema").Hintf(`write one such as "id INT, name STRING"`))
	}
	if s.err != nil {
		return nil, s.err
	}
	table, err := s.binder.GoTable(statement, fromGo)
	if err != nil {
		return nil, err
	}
	return table, table.Check(s.owner.env.Config.Settings().Zone)
}
