package state

import (
	"iter"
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
	// coded is the number of rows that there were when dictionaries were last made.
	coded int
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
		if c.coded < c.rows && column.Type.Storage() == types.StoreString {
			codeRepeats(c.vectors[k])
		}
		column.Place(c.vectors[k], ids, rows)
	}
	c.coded = c.rows
}

// codeRepeats gives a long vector a dictionary if it has few values. Whoever groups
// or filters by the rows that are placed from it then has that few to look at.
func codeRepeats(v *batch.Vector) {
	const fewestRows, mostValues = 4 * batch.DefaultRows, batch.DefaultRows
	if v.Len() < fewestRows {
		return
	}
	keys, codes, some := NewKeys([]types.Type{v.Type}), make([]int32, 0, v.Len()), []*batch.Vector{batch.NewVector(v.Type)}
	for rows := range runs(v.Len(), batch.DefaultRows) {
		some[0].Reset(0)
		some[0].Append(v, rows)
		if codes = append(codes, keys.Insert(some, batch.All(len(rows)))...); keys.Len() > mostValues {
			return
		}
	}
	some[0].Reset(0)
	keys.Read(batch.All(keys.Len()), some)
	v.SetCoded(some[0], codes)
}

// Each calls visit with all ids, ascending, at most n at a time.
func (c *Columns) Each(n int, visit func(ids []int32) error) error {
	for ids := range runs(c.rows, n) {
		if err := visit(ids); err != nil {
			return err
		}
	}
	return nil
}

// runs yields the numbers below limit, at most n at a time.
func runs(limit, n int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		run := make([]int32, min(n, limit))
		for first := 0; first < limit; first += n {
			run = run[:min(n, limit-first)]
			for k := range run {
				run[k] = int32(first + k)
			}
			if !yield(run) {
				return
			}
		}
	}
}

// Bytes returns the memory that the rows take.
func (c *Columns) Bytes() int64 { return c.bytes }
