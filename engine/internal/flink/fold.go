package flink

import (
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

// Table is what a query's changes have left. The zero Table is empty.
type Table struct {
	// rows has an empty Change where one was taken back.
	rows []Change
	// places holds those of the copies of each row.
	places map[string][]int
	gone   int
}

// Apply fails if a change takes back a row that the table does not have.
func (t *Table) Apply(changes []Change) error {
	if t.places == nil {
		t.places = map[string][]int{}
	}
	for _, change := range changes {
		key := change.key()
		copies := t.places[key]
		switch last := len(copies) - 1; {
		case !change.retracts():
			t.places[key], t.rows = append(copies, len(t.rows)), append(t.rows, Change{"INSERT", change.Fields})
		case last < 0:
			return fault(diag.Data, "Flink took back a row that it had not given: %.200s", key).
				Hintf("a query whose values differ each time has no finished table; read its changes, or use batch mode")
		default:
			t.rows[copies[last]], t.places[key] = Change{}, copies[:last]
			if t.gone++; last == 0 {
				delete(t.places, key)
			}
		}
	}
	if t.gone <= len(t.rows)/2 {
		return nil
	}
	rows := t.Rows()
	*t = Table{}
	return t.Apply(rows)
}

// Rows returns the rows as inserts, in the order in which they came.
func (t *Table) Rows() []Change {
	return slices.DeleteFunc(slices.Clone(t.rows), func(c Change) bool { return c.Kind == "" })
}

func (c Change) key() string {
	var key []byte
	for _, field := range c.Fields {
		key = append(append(key, field...), ' ')
	}
	return string(key)
}
