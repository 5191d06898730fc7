package state

import (
	"slices"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Columns keeps rows that are never removed, a column at a time, so that reading
// them needs no decoding. A row's id is its place in the order of arrival.
type Columns struct {
	vectors []*batch.Vector
	rows    int
	// The strings are copies, or they would keep their neighbours alive.
	arena batch.Arena
	bytes int64
	safe  []int32
}

// NewColumns returns an empty store.
func NewColumns(columns []types.Type) *Columns { return &Columns{vectors: batch.NewVectors(columns)} }

// Len returns the number of rows.
func (c *Columns) Len() int { return c.rows }

// Add keeps some rows of columns.
func (c *Columns) Add(columns []*batch.Vector, rows []int32) {
	for k, v := range c.vectors {
		ends := lengths(nil, v)
		v.Append(columns[k], rows)
		c.own(v, ends)
	}
	c.rows += len(rows)
}

// lengths appends the length of v and of each vector within it.
func lengths(list []int, v *batch.Vector) []int {
	list = append(list, v.Len())
	for _, child := range v.Children {
		list = lengths(list, child)
	}
	return list
}

// own copies and counts what v has beyond its earlier lengths, and returns those left over.
func (c *Columns) own(v *batch.Vector, earlier []int) []int {
	for i := earlier[0]; i < len(v.Strings); i++ {
		text := v.Strings[i]
		v.Strings[i] = c.arena.Copy(unsafe.Slice(unsafe.StringData(text), len(text)))
		c.bytes += int64(len(text))
	}
	// A vector that grows by doubling is three quarters full on average.
	c.bytes += int64((v.Len() - earlier[0]) * 11 * wordsOf(v.Type))
	earlier = earlier[1:]
	for _, child := range v.Children {
		earlier = c.own(child, earlier)
	}
	return earlier
}

// Read appends the rows with the given ids to columns. None gives NULLs.
func (c *Columns) Read(ids []int32, columns []*batch.Vector) {
	// Padding first copies row 0, to keep the loop plain.
	safe, padded := ids, slices.Contains(ids, None)
	if padded {
		c.safe = batch.Resize(c.safe, len(ids))
		for k, id := range ids {
			c.safe[k] = max(id, 0)
		}
		safe = c.safe
	}
	for k, column := range columns {
		if c.rows == 0 {
			column.AppendNulls(len(ids))
			continue
		}
		first := column.Len()
		column.Append(c.vectors[k], safe)
		for n := 0; padded && n < len(ids); n++ {
			if ids[n] == None {
				column.SetNull(first + n)
			}
		}
	}
}

// Place stores, at each of rows of columns, the row whose id is at that position of ids.
func (c *Columns) Place(ids, rows []int32, columns []*batch.Vector) {
	for k, column := range columns {
		column.Place(c.vectors[k], ids, rows)
	}
}

// Each calls visit with all ids, ascending, at most n at a time.
func (c *Columns) Each(n int, visit func(ids []int32) error) error {
	run := make([]int32, min(n, c.rows))
	for first := 0; first < c.rows; first += n {
		run = run[:min(n, c.rows-first)]
		for k := range run {
			run[k] = int32(first + k)
		}
		if err := visit(run); err != nil {
			return err
		}
	}
	return nil
}

// Bytes returns the memory that the rows take.
func (c *Columns) Bytes() int64 { return c.bytes }
