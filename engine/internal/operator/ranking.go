package operator

import (
	"cmp"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// ranking keeps the rows of each partition in order, with access by rank. A set
// is the number of a partition. Equal rows are in their order of arrival.
type ranking struct {
	columns     []types.Field
	partition   []int
	order       rowOrder
	retracts    bool
	newestFirst bool

	sets   *state.Keys
	rows   *state.Rows
	ranked rankedIDs
	// By id: the columns that order the rows, the sortPrefix of the first, and what orders equal rows.
	sortColumns []*batch.Vector
	prefixes    []uint64
	arrivals    []int64
	arrived     int64
	// bars holds, by set, the complement of a prefix beyond which no row is wanted, or 0.
	bars []uint64
	// contest has places only if the rank is final, and wants few rows.
	contest contest

	encoder state.Encoder
	key     []*batch.Vector
	// incoming holds the sortPrefix of the batch's rows by position.
	incoming []uint64
}

// rankedIDs is a state.Sorted, or state.Shortlists.
type rankedIDs interface {
	Len(set int32) int64
	At(set int32, rank int64) int32
	Rank(set, id int32) int64
	Add(set, id int32, n int64)
	Each(set int32, visit func(id int32, copies int64))
	Bytes() int64
}

// init is told how many rows of each partition are wanted.
func (r *ranking) init(input *physical.Step, p plan.Partitioning, newestFirst bool, wanted int64) {
	r.columns, r.partition, r.order, r.retracts, r.newestFirst = input.Columns, p.Partition, p.Order, input.Updating, newestFirst
	var keyTypes []types.Type
	for _, c := range p.Partition {
		keyTypes = append(keyTypes, r.columns[c].Type)
	}
	r.sets, r.rows, r.sortColumns = state.NewKeys(keyTypes), state.NewRows(r.retracts), newBatch(r.columns).Columns
	if r.ranked = state.NewSorted(r.compare); !r.retracts && wanted <= state.LongestShortlist {
		r.ranked = state.NewShortlists(r.compare)
	}
}

func (r *ranking) compare(a, b int32) int {
	if r.prefixes[a] != r.prefixes[b] {
		return cmp.Compare(r.prefixes[a], r.prefixes[b])
	}
	return cmp.Or(r.order.compare(r.sortColumns, int(a), r.sortColumns, int(b)), cmp.Compare(r.arrivals[a], r.arrivals[b]))
}

// begin starts on a batch, and returns the set of each of its rows by position.
func (r *ranking) begin(b *batch.Batch) []int32 {
	r.encoder.Encode(b.Columns, b.Rows())
	return r.place(b)
}

// place is begin for a caller that encodes only some of the rows.
func (r *ranking) place(b *batch.Batch) []int32 {
	r.key, r.incoming = b.Pick(r.partition, r.key), r.order.prefixes(b, r.incoming)
	sets := r.sets.Insert(r.key, b.Rows())
	r.bars = state.Extend(r.bars, r.sets.Limit())
	return sets
}

// forgetEmpty ends a batch.
func (r *ranking) forgetEmpty(sets, rows []int32) {
	for _, i := range rows {
		if set := sets[i]; r.size(set) == 0 && r.sets.Has(set) {
			r.sets.Remove(set)
		}
	}
}

func (r *ranking) size(set int32) int64           { return r.ranked.Len(set) }
func (r *ranking) at(set int32, rank int64) int32 { return r.ranked.At(set, rank) }

// rank returns the rank of the last copy of a row.
func (r *ranking) rank(set, id int32) int64 { return r.ranked.Rank(set, id) - 1 }

// find returns the id of the k-th row of the batch, or state.None.
func (r *ranking) find(k int) int32 { return r.rows.Find(r.encoder.Row(k)) }

// precedes reports whether a new row would come before a kept one.
func (r *ranking) precedes(b *batch.Batch, i, id int32) bool {
	if r.incoming[i] != r.prefixes[id] {
		return r.incoming[i] < r.prefixes[id]
	}
	order := r.order.compare(b.Columns, int(i), r.sortColumns, int(id))
	return order < 0 || order == 0 && r.newestFirst
}

// keep adds the k-th row of the batch, at position i, and returns its rank.
func (r *ranking) keep(set int32, k int, b *batch.Batch, i int32) int64 {
	if r.arrived++; r.newestFirst {
		return r.add(set, k, b, i, -r.arrived)
	}
	return r.add(set, k, b, i, r.arrived)
}

func (r *ranking) add(set int32, k int, b *batch.Batch, i int32, arrival int64) int64 {
	id, isNew := r.rows.Add(r.encoder.Row(k))
	if isNew {
		if int(id) >= len(r.arrivals) {
			r.grow()
		}
		r.arrivals[id], r.prefixes[id] = arrival, r.incoming[i]
		for _, key := range r.order {
			r.sortColumns[key.Column].Set(int(id), b.Columns[key.Column], int(i))
		}
	}
	r.ranked.Add(set, id, 1)
	return r.rank(set, id)
}

// grow makes room for more ids, many at a time once there are many.
func (r *ranking) grow() {
	limit := r.rows.Limit() + min(r.rows.Limit()/2, batch.DefaultRows)
	r.arrivals, r.prefixes = state.Extend(r.arrivals, limit), state.Extend(r.prefixes, limit)
	for _, key := range r.order {
		column := r.sortColumns[key.Column]
		column.Grow(limit - column.Len())
	}
}

func (r *ranking) forget(set, id int32) {
	r.unrank(set, id)
	r.rows.Remove(id)
}

func (r *ranking) unrank(set, id int32) {
	r.ranked.Add(set, id, -1)
	r.bars[set] = 0
}

// members appends the ids of a set's distinct rows, in order.
func (r *ranking) members(ids []int32, set int32) []int32 {
	r.ranked.Each(set, func(id int32, _ int64) { ids = append(ids, id) })
	return ids
}

// The rows are dumped in order, so loading them keeps the order of equal ones.
func (r *ranking) tables() []state.Table {
	return []state.Table{{
		Name: "ranked rows", Columns: r.columns, Keys: r.partition,
		Size: func() (int64, int64) {
			return int64(r.rows.Len()), r.sets.Bytes() + r.rows.Bytes() + r.ranked.Bytes() + int64(16*cap(r.arrivals)+8*cap(r.bars)+8*cap(r.contest.best))
		},
		Dump: r.dump,
		Load: func(b *batch.Batch) error {
			sets := r.begin(b)
			for k, i := range b.Rows() {
				r.arrived++
				r.add(sets[i], k, b, i, r.arrived)
			}
			return nil
		},
	}}
}

func (r *ranking) dump(emit func(*batch.Batch) error) error {
	out := newBatch(r.columns)
	return r.sets.Each(batch.DefaultRows, func(sets []int32) error {
		var ids []int32
		for _, set := range sets {
			ids = r.members(ids, set)
		}
		for some := range slices.Chunk(ids, batch.DefaultRows) {
			if err := emit(dumpRows(out, r.rows, some)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *ranking) forgetKeys(_ int, keys *batch.Batch) { r.forgetSets(keys, r.forget) }

// forgetSets empties the partitions of some keys, by calling forget for each row.
func (r *ranking) forgetSets(keys *batch.Batch, forget func(set, id int32)) {
	r.contest.best = nil // their numbers will be given to other sets
	for _, set := range r.sets.Find(keys.Columns, keys.Rows()) {
		if set == state.None {
			continue
		}
		for r.size(set) > 0 {
			forget(set, r.at(set, 0))
		}
		r.sets.Remove(set)
	}
}
