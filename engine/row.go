package engine

import (
	"math/big"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// ChangeKind is the change that a row makes to a table.
type ChangeKind uint8

// The changes. An update is two rows: the old one, then the new one.
const (
	Insert       = ChangeKind(batch.Insert)       // +I
	UpdateBefore = ChangeKind(batch.UpdateBefore) // -U
	UpdateAfter  = ChangeKind(batch.UpdateAfter)  // +U
	Delete       = ChangeKind(batch.Delete)       // -D
)

// Retracts reports whether the row takes back an earlier one.
func (k ChangeKind) Retracts() bool { return batch.Kind(k).Retracts() }

func (k ChangeKind) String() string { return batch.Kind(k).String() }

// Row is an immutable row of a result. It shares its memory with the rows that
// came with it; see Clone.
type Row flow.Row

func (r Row) schema() *flow.Schema { return flow.Row(r).Schema() }

// column returns a column's values, and the row's position in them.
func (r Row) column(column int) (*batch.Vector, int) {
	b, at := flow.Row(r).Place()
	return b.Columns[column], at
}

// Kind returns the row's change.
func (r Row) Kind() ChangeKind {
	b, at := flow.Row(r).Place()
	return ChangeKind(b.Kind(int32(at)))
}

// Len returns the number of columns.
func (r Row) Len() int { return len(r.schema().Fields) }

// IsNull reports whether a column is NULL.
func (r Row) IsNull(column int) bool {
	values, at := r.column(column)
	return values.IsNull(at)
}

// Value returns a column as a Go value:
//
//	NULL                        nil
//	BOOLEAN                     bool
//	integers                    int64
//	FLOAT, DOUBLE               float64
//	DECIMAL                     *big.Rat
//	text, bytes                 string, []byte
//	DATE, TIMESTAMP             time.Time, in UTC
//	TIMESTAMP_LTZ               time.Time, in the session's zone
//	TIME, day-time intervals    time.Duration
//	year-month intervals        int64, in months
//	ARRAY                       []any
//	ROW                         map[string]any
//	MAP, MULTISET               map[string]any, by the text of each key
func (r Row) Value(column int) any {
	values, at := r.column(column)
	return goValue(r.schema().Fields[column].Type, values, at, r.schema().Zone)
}

// Field is like Value, but finds the column by name.
func (r Row) Field(name string) (value any, ok bool) {
	column := slices.IndexFunc(r.schema().Fields, func(f types.Field) bool { return f.Name == name })
	if column < 0 {
		return nil, false
	}
	return r.Value(column), true
}

// Text returns a column as Flink's SQL client prints it.
func (r Row) Text(column int) string { return string(r.AppendText(nil, column)) }

// AppendText appends the Text of a column to buf.
func (r Row) AppendText(buf []byte, column int) []byte {
	values, at := r.column(column)
	return text.Style{Zone: r.schema().Zone}.Append(buf, &r.schema().Fields[column].Type, values, at)
}

// Clone returns a copy that holds on to no other row, for keeping a few of many.
func (r Row) Clone() Row {
	b, at := flow.Row(r).Place()
	only := *b
	only.Selection = []int32{int32(at)}
	return Row(r.schema().Row(only.Clone().Detach(), 0))
}

// String formats the row as Flink does: +I[to, 2].
func (r Row) String() string {
	buf := append([]byte(r.Kind().String()), '[')
	for column := range r.Len() {
		if column > 0 {
			buf = append(buf, ", "...)
		}
		buf = r.AppendText(buf, column)
	}
	return string(append(buf, ']'))
}

func goValue(t types.Type, v *batch.Vector, i int, zone *time.Location) any {
	if v.IsNull(i) {
		return nil
	}
	switch t.Storage() {
	case types.StoreBool:
		return v.Bools[i]
	case types.StoreInt:
		return goInt(t, v.Ints[i], zone)
	case types.StoreFloat:
		return v.Floats[i]
	case types.StoreDecimal:
		return new(big.Rat).SetFrac(v.Decimals[i].Big(), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil))
	case types.StoreString:
		if t.IsBinary() {
			return []byte(v.Strings[i])
		}
		return v.Strings[i]
	default:
		return goNested(t, v, i, zone)
	}
}

func goInt(t types.Type, n int64, zone *time.Location) any {
	switch t.Kind {
	case types.KindDate:
		return time.Unix(n*24*60*60, 0).UTC()
	case types.KindTimestamp:
		return datetime.ToTime(t, n)
	case types.KindTimestampLTZ:
		return datetime.ToTime(t, n).In(zone)
	case types.KindTime, types.KindIntervalMillis:
		return time.Duration(n) * time.Millisecond
	default:
		return n
	}
}

func goNested(t types.Type, v *batch.Vector, i int, zone *time.Location) any {
	part := func(child int, at int32) any { return goValue(t.Fields[child].Type, v.Children[child], int(at), zone) }
	entries := map[string]any{}
	switch t.Kind {
	case types.KindArray:
		elements := make([]any, v.Lists[i].Len())
		for k, at := range v.Lists[i].Rows() {
			elements[k] = part(0, at)
		}
		return elements
	case types.KindRow:
		for child, field := range t.Fields {
			entries[field.Name] = part(child, int32(i))
		}
	default:
		for _, at := range v.Lists[i].Rows() {
			entries[string(text.Append(nil, v.Children[0], int(at), zone))] = part(1, at)
		}
	}
	return entries
}
