package table

import (
	"cmp"
	"reflect"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/dataset"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/diag"
)

var kindType = reflect.TypeFor[engine.ChangeKind]()

// FromDataStream returns the table of a stream's records. A struct's fields
// become its columns; any other record becomes one column, named "value". If the
// stream has timestamps, they are a last column, rowtime, with its watermarks.
func (e *Environment) FromDataStream(s stream.Stream) *Table {
	return e.tableOfRecords(flow.Of(s).Columns("FromDataStream"))
}

// FromDataSet is like FromDataStream, for a data set.
func (e *Environment) FromDataSet(d dataset.Set) *Table {
	return e.tableOfRecords(flow.Of(d).Columns("FromDataSet"))
}

// FromChangelogStream is like FromDataStream, but each record is a change, of the
// kind in its field of type engine.ChangeKind. Without a key, an update must come
// as UpdateBefore and UpdateAfter. With the names of the key's fields, a record
// replaces or deletes the row that has its key.
func (e *Environment) FromChangelogStream(s stream.Stream, key ...string) *Table {
	return e.tableOfRecords(flow.Of(s).Changes("FromChangelogStream", kindType, key))
}

func (e *Environment) tableOfRecords(f flow.Flow) *Table {
	return e.tableOf(f.Node, diag.At(e.env.Host.Site(), diag.Invalid, f.Err))
}

// ToAppendStream returns the rows of a table that only inserts, as records of the
// type of example. That is engine.Row, or a struct. Its fields are filled from the
// columns of their names, or of their "sql" tags, whatever the letter case; if
// none has one, by position. A column that may be NULL needs a pointer.
//
// The table's event time becomes the records' timestamps, with its watermarks.
func (e *Environment) ToAppendStream(t *Table, example any) *stream.DataStream {
	return flow.As[stream.DataStream](e.recordsOf(t, flow.Conversion{Step: "ToAppendStream", Example: example}))
}

// ToChangelogStream is like ToAppendStream, but gives every change of any table. A
// struct needs a field of type engine.ChangeKind.
func (e *Environment) ToChangelogStream(t *Table, example any) *stream.DataStream {
	return flow.As[stream.DataStream](e.recordsOf(t, flow.Conversion{Step: "ToChangelogStream", Example: example, Changes: true}))
}

// ToDataSet is like ToAppendStream, for an environment from NewBatchEnvironment.
func (e *Environment) ToDataSet(t *Table, example any) *dataset.DataSet {
	return flow.As[dataset.DataSet](e.recordsOf(t, flow.Conversion{Step: "ToDataSet", Example: example, Final: true}))
}

func (e *Environment) recordsOf(t *Table, c flow.Conversion) flow.Flow {
	f := flow.Flow{Env: e.env, Node: flow.Of(t).Node, IsTable: true, Err: cmp.Or(e.checkOwn(t), t.Err())}
	if f.Err == nil && c.Final != e.env.Batch {
		hint := "use ToDataSet"
		if c.Final {
			hint = "use ToAppendStream, or make one with table.NewBatchEnvironment(benv)"
		}
		f.Err = diag.Errorf(e.env.Host.Site(), diag.Invalid, "%s does not fit the environment that this table environment belongs to", c.Step).Hintf("%s", hint)
	}
	c.Row, c.Kind = reflect.TypeFor[engine.Row](), kindType
	return f.Records(c)
}
