// Package state holds what operators remember between batches: hash tables,
// row stores and ordered sets, kept in slices without pointers so that the
// collector has nothing to scan.
package state

import (
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Table is the one interface to a piece of an operator's state. It presents
// the state as rows, which serves to list it, to snapshot it, and to deal it
// out to other subtasks: a row belongs to the key group of its key columns.
type Table struct {
	Name    string
	Columns []types.Field
	// Keys lists the columns by which the operator's input is partitioned.
	Keys []int
	// Replicated is set if every subtask holds the same rows.
	Replicated bool
	// Size returns the number of entries and the memory they take. It is cheap.
	Size func() (entries, bytes int64)
	// Dump hands every row to emit, which borrows each batch.
	Dump func(emit func(*batch.Batch) error) error
	// Load adds dumped rows to an operator that has had no input yet.
	Load func(*batch.Batch) error
}

// Extend returns s with at least n elements. New ones are zero.
func Extend[T any](s []T, n int) []T {
	if n > len(s) {
		return extend(s, n)
	}
	return s
}

func extend[T any](s []T, n int) []T {
	longer := batch.Resize(s, n)
	if n == len(s)+1 { // the usual case is too small for a call
		longer[n-1] = *new(T)
	} else {
		clear(longer[len(s):])
	}
	return longer
}

// touch writes a zero to each page of a new table. A fresh page that is read before
// it is written would fault twice.
func touch[T any](table []T) {
	const pageBytes = 4096
	var zero T
	for i := 0; i < len(table); i += pageBytes / int(unsafe.Sizeof(zero)) {
		table[i] = zero
	}
}
