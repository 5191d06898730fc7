package viewer

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
)

// matching returns the rows with a value that holds the text, in any letter case.
func matching(rows []engine.Row, text string) []engine.Row {
	if text == "" {
		return rows
	}
	wanted := bytes.ToLower([]byte(text))
	var found []engine.Row
	var value []byte
	for _, row := range rows {
		for column := range row.Len() {
			if value = row.AppendText(value[:0], column); bytes.Contains(bytes.ToLower(value), wanted) {
				found = append(found, row)
				break
			}
		}
	}
	return found
}

// order is how rows are sorted.
type order struct {
	column    int
	direction int
}

const descending, unsorted, ascending = -1, 0, 1

// next returns the order after one more press of the key on a column.
func (o order) next(column int) order {
	switch {
	case column != o.column || o.direction == unsorted:
		return order{column, ascending}
	case o.direction == ascending:
		return order{column, descending}
	default:
		return order{}
	}
}

// sorted leaves rows as they are. Equal values keep their order, and NULL is
// last in both directions.
func (o order) sorted(rows []engine.Row) []engine.Row {
	if o.direction == unsorted {
		return rows
	}
	type entry struct {
		key any
		at  int
	}
	entries := make([]entry, 0, len(rows))
	var nulls []engine.Row
	for at, row := range rows {
		if row.IsNull(o.column) {
			nulls = append(nulls, row)
		} else {
			entries = append(entries, entry{sortKey(row, o.column), at})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(o.direction*compare(a.key, b.key), a.at-b.at) })
	sorted := make([]engine.Row, 0, len(rows))
	for _, e := range entries {
		sorted = append(sorted, rows[e.at])
	}
	return append(sorted, nulls...)
}

// sortKey returns a value that compare takes. What has no order of its own is
// ordered by its text.
func sortKey(row engine.Row, column int) any {
	switch value := row.Value(column).(type) {
	case int64, float64, *big.Rat, time.Time, string:
		return value
	case time.Duration:
		return int64(value)
	default:
		return row.Text(column)
	}
}

// compare takes two keys of one column, which therefore have one type.
func compare(a, b any) int {
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(a, b.(float64))
	case *big.Rat:
		return a.Cmp(b.(*big.Rat))
	case time.Time:
		return a.Compare(b.(time.Time))
	default:
		return strings.Compare(a.(string), b.(string))
	}
}
