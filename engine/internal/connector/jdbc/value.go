package jdbc

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// appendText spells an argument, or a value of SQLite.
func appendText(buf []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return append(buf, value...)
	case []byte:
		return append(buf, value...)
	case int64:
		return strconv.AppendInt(buf, value, 10)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return strconv.AppendFloat(buf, value, 'f', 0, 64)
		}
		return strconv.AppendFloat(buf, value, 'g', -1, 64)
	default:
		return fmt.Append(buf, value)
	}
}

// argument returns the value at position i as a conn takes it. An instant is
// given in UTC.
func argument(v *batch.Vector, i int) any {
	switch t := &v.Type; {
	case v.IsNull(i):
		return nil
	case t.IsText():
		return v.Strings[i]
	case t.IsInteger():
		return v.Ints[i]
	case t.IsBinary():
		return append([]byte{}, v.Strings[i]...)
	case t.IsApproximate():
		return v.Floats[i]
	case t.IsTimestamp():
		return string(datetime.AppendTimestamp(nil, *t, v.Ints[i], time.UTC))
	case t.Kind == types.KindBoolean:
		return v.Bools[i]
	case t.Kind == types.KindDecimal:
		return string(v.Decimals[i].Append(nil, t.Scale))
	case t.Kind == types.KindDate:
		return string(datetime.AppendDate(nil, v.Ints[i]))
	case t.Kind == types.KindTime:
		return string(datetime.AppendTime(nil, v.Ints[i], 3))
	default:
		var elements []any
		for _, k := range v.Lists[i].Rows() {
			elements = append(elements, argument(v.Children[0], int(k)))
		}
		return arrayText(elements)
	}
}

// rowReader turns the cells of a result into rows.
type rowReader struct {
	*session
	// read lists the table's columns that the result has.
	read  []int
	arena batch.Arena
}

func (r *rowReader) newBatch() *batch.Batch {
	b := &batch.Batch{}
	for _, c := range r.read {
		b.Columns = append(b.Columns, batch.NewVector(r.Columns[c].Type))
	}
	return b
}

// add appends a row to b.
func (r *rowReader) add(b *batch.Batch, cells [][]byte) error {
	for k, v := range b.Columns {
		if r.store(v, v.Grow(1), cells[k]) {
			continue
		}
		shown := "NULL"
		if cells[k] != nil {
			shown = fmt.Sprintf("%.40q", cells[k])
		}
		hint := "declare the column with a wider type, or as STRING"
		if v.Type.Kind == types.KindDate {
			hint = "in CREATE TABLE, declare the column as TIMESTAMP to keep a time of day, or as STRING"
		}
		return diag.Errorf(r.Span, diag.Data, "column %q of table %q in %s holds %s, which %s cannot hold",
			r.columns[r.read[k]].name, r.remote, r.db, shown, v.Type.Summary()).Hintf("%s", hint)
	}
	b.Size++
	return nil
}

func (r *rowReader) store(v *batch.Vector, i int, cell []byte) (ok bool) {
	switch t := &v.Type; {
	case cell == nil:
		v.SetNull(i)
		return !t.NotNull
	case t.IsText():
		v.Strings[i] = r.arena.Copy(cell)
		return utf8.Valid(cell)
	case t.IsBinary():
		cell, ok = r.db.bytes(cell)
		v.Strings[i] = r.arena.Copy(cell)
		return ok
	case t.Kind == types.KindArray:
		elements, ok := arrayElements(cell)
		first := v.NewList(i, len(elements))
		for k, element := range elements {
			ok = ok && r.store(v.Children[0], first+k, element)
		}
		return ok
	default:
		return parseScalar(v, i, string(cell))
	}
}

func parseScalar(v *batch.Vector, i int, text string) (ok bool) {
	var err error
	switch t := &v.Type; {
	case t.IsInteger():
		if whole, fraction, _ := strings.Cut(text, "."); strings.Trim(fraction, "0") == "" {
			text = whole
		}
		v.Ints[i], err = strconv.ParseInt(text, 10, t.IntegerBits())
	case t.Kind == types.KindFloat:
		v.Floats[i], err = strconv.ParseFloat(text, 32)
	case t.Kind == types.KindDouble:
		v.Floats[i], err = strconv.ParseFloat(text, 64)
	case t.Kind == types.KindBoolean:
		v.Bools[i], err = strconv.ParseBool(text)
	case t.Kind == types.KindDecimal:
		v.Decimals[i], ok = decimal.Parse(text, t.Precision, t.Scale)
		return ok
	case t.Kind == types.KindTime:
		nanos, rest, ok := datetime.CutTime(text)
		v.Ints[i] = nanos / 1e6
		return ok && rest == ""
	default:
		return parseMoment(v, i, text)
	}
	return err == nil
}

// parseMoment reads a date or a timestamp. One without an offset counts as UTC.
func parseMoment(v *batch.Vector, i int, text string) bool {
	when, rest, ok := datetime.CutTimestamp(strings.Replace(text, "T", " ", 1))
	if seconds, after, hasOffset := datetime.CutOffset(strings.TrimPrefix(rest, " ")); hasOffset {
		when, rest = when.Add(-time.Duration(seconds)*time.Second), after
	}
	if !ok || rest != "" {
		return false
	}
	if v.Type.Kind == types.KindDate {
		v.Ints[i] = datetime.FloorDiv(when.Unix(), 24*60*60)
		return when.Equal(when.Truncate(24 * time.Hour)) // SQLite lets a DATE hold a time
	}
	v.Ints[i], ok = datetime.FromTime(v.Type, when)
	return ok
}
