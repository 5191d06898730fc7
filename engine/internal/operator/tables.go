package operator

import (
	"iter"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// withNumbers returns columns followed by BIGINT columns of the given names.
func withNumbers(columns []types.Field, names ...string) []types.Field {
	columns = slices.Clip(columns)
	for _, name := range names {
		columns = append(columns, types.Field{Name: name, Type: types.BigInt})
	}
	return columns
}

// appendNumbers appends a value to each of the last columns.
func appendNumbers(columns []*batch.Vector, values ...int64) {
	for k, column := range columns[len(columns)-len(values):] {
		appendRepeated(column, values[k], 1)
	}
}

func number(flag bool) int64 {
	if flag {
		return 1
	}
	return 0
}

// dumpEach emits the row that write appends for each item.
func dumpEach[T any](items iter.Seq[T], columns []types.Field, emit func(*batch.Batch) error, write func(T, []*batch.Vector)) error {
	out := newBatch(columns)
	for item := range items {
		write(item, out.Columns)
		if out.Size++; out.Size < batch.DefaultRows {
			continue
		}
		if err := emit(out); err != nil {
			return err
		}
		out.Reset(0)
	}
	if out.Size == 0 {
		return nil
	}
	return emit(out)
}

// keyed numbers the values of some columns of an input.
type keyed struct {
	*state.Keys
	columns []int
	fields  []types.Field
	picked  []*batch.Vector
}

func newKeyed(input []types.Field, columns []int) keyed {
	k := keyed{columns: columns}
	for _, c := range columns {
		k.fields = append(k.fields, input[c])
	}
	k.Keys = state.NewKeys(types.TypesOf(k.fields))
	return k
}

// of returns the key of each of rows by position, adding those that are new.
func (k *keyed) of(b *batch.Batch, rows []int32) []int32 {
	k.picked = b.Pick(k.columns, k.picked)
	return k.Insert(k.picked, rows)
}

// ofDumped is like of, for rows that start with the key.
func (k *keyed) ofDumped(b *batch.Batch) []int32 {
	return k.Insert(b.Columns[:len(k.columns)], b.Rows())
}

// write appends a key to the first columns.
func (k *keyed) write(key int32, columns []*batch.Vector) {
	k.Read([]int32{key}, columns[:len(k.columns)])
}

func (k *keyed) all(yield func(int32) bool) {
	for key := range int32(k.Limit()) {
		if k.Has(key) && !yield(key) {
			return
		}
	}
}

// listed yields the ids of each key's list in turn.
func (k *keyed) listed(lists *state.Lists) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for key := range k.all {
			for id := lists.First(key); id != state.None; id = lists.Next(id) {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// timeColumn reads a column of timestamps in milliseconds.
type timeColumn struct {
	column        int
	ticksPerMilli int64
}

func newTimeColumn(input []types.Field, column int) timeColumn {
	return timeColumn{column, input[column].Type.TicksPerSecond() / 1000}
}

func (t timeColumn) at(b *batch.Batch, i int32) int64 {
	return toMillis(b.Columns[t.column].Ints[i], t.ticksPerMilli)
}
