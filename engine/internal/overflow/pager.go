package overflow

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/spill"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
)

// Pager keeps a step's keyed state in Pebble while it is not in the operator. All
// rows of a key are in one place or the other. The store is only scratch space: a
// checkpoint reads the rows out of it, and so is the same on either backend.
//
// An entry is one row. Its key is the length and bytes of the row's key, the
// table's number, and a count that keeps the rows in order.
type Pager struct {
	folder string
	codec  *checkpoint.Codec
	keys   [][]int
	// tables are the operator's that are paged, and cold counts their rows on disk.
	tables []state.Table
	cold   []int64
	// resident holds the keys that have been looked for since the last eviction.
	resident *state.Keys
	encoder  state.Encoder
	count    uint64
	columns  []*batch.Vector
	// asked counts the rows whose keys were looked for since the last eviction, and
	// recalled the bytes that came back for them.
	asked, recalled int

	db *store // nil until it has rows
}

// NewPager returns the pager of a step for which CanPage holds.
func NewPager(step *physical.Step, folder string, codec *checkpoint.Codec) *Pager {
	return &Pager{folder: folder, codec: codec, keys: inputKeys(step)}
}

// Attach takes the tables of an operator that has none of their rows, and returns
// them as they are with the rows on disk.
func (p *Pager) Attach(tables []state.Table) []state.Table {
	p.tables, p.cold = tables, state.Extend(p.cold, len(tables))
	whole := slices.Clone(tables)
	for t, table := range tables {
		whole[t].Size = func() (int64, int64) {
			entries, size := table.Size()
			if t == 0 && p.resident != nil {
				size += p.resident.Bytes()
			}
			return entries + p.cold[t], size
		}
		whole[t].Dump = func(emit func(*batch.Batch) error) error {
			if err := table.Dump(emit); err != nil || p.cold[t] == 0 {
				return err
			}
			return p.dump(t, emit)
		}
		whole[t].Load = func(b *batch.Batch) error { return p.put(t, b) }
	}
	return whole
}

// Evict copies the operator's rows to disk. The operator must then forget them.
func (p *Pager) Evict() error {
	p.resident, p.asked, p.recalled = nil, 0, 0
	for t, table := range p.tables {
		if err := table.Dump(func(b *batch.Batch) error { return p.put(t, b) }); err != nil {
			return err
		}
	}
	return nil
}

// Thrashes reports whether far more has come back than has been worked on.
// Its keys are then large and busy, and another eviction would not last.
func (p *Pager) Thrashes() bool { return p.recalled > 4*entryCost*p.asked }

// Close removes the store.
func (p *Pager) Close() {
	if p.db != nil {
		p.db.remove()
	}
}

func (p *Pager) prefix(buf []byte, k int) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(p.encoder.Row(k)))), p.encoder.Row(k)...)
}

const (
	suffixBytes = 1 + 8
	// entryCost is what it costs to fetch an entry at all, as if in bytes.
	entryCost = 128
)

func (p *Pager) put(t int, b *batch.Batch) (err error) {
	if b.Len() == 0 {
		return nil
	}
	if p.db == nil {
		if p.db, err = openStore(p.folder); err != nil {
			return spill.Failure(p.folder, err)
		}
	}
	entries := p.db.NewBatch()
	defer entries.Close()
	p.encoder.Encode(b.Pick(p.tables[t].Keys, nil), b.Rows())
	var key []byte
	for k := range b.Rows() {
		row, err := p.codec.Encode(b.Columns, b.Rows()[k:k+1])
		if err != nil {
			return err
		}
		p.db.keys.add(p.encoder.Row(k))
		p.count++
		key = binary.BigEndian.AppendUint64(append(p.prefix(key[:0], k), byte(t)), p.count)
		if err := entries.Set(key, row, nil); err != nil {
			return err
		}
	}
	p.cold[t] += int64(b.Len())
	return spill.Failure(p.folder, p.db.commit(entries))
}

// RecallFor is Recall for rows of one of the step's inputs.
func (p *Pager) RecallFor(input int, b *batch.Batch) error {
	p.columns = b.Pick(p.keys[input], p.columns)
	return p.Recall(p.columns, b.Rows())
}

// Recall gives the operator back the rows of some keys.
func (p *Pager) Recall(keys []*batch.Vector, rows []int32) error {
	if p.db == nil {
		return nil
	}
	p.asked += len(rows)
	wanted := p.strangers(keys, rows)
	if len(wanted) == 0 {
		return nil
	}
	found := make([]*batch.Batch, len(p.tables))
	for t, table := range p.tables {
		found[t] = batch.New(types.TypesOf(table.Columns))
	}
	if err := p.take(wanted, found); err != nil {
		return err
	}
	for t, b := range found {
		if p.cold[t] -= int64(b.Size); b.Size > 0 {
			if err := p.tables[t].Load(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// strangers returns, in order, the prefixes of the keys that are not yet resident, and may be on disk.
func (p *Pager) strangers(keys []*batch.Vector, rows []int32) (prefixes [][]byte) {
	if p.resident == nil {
		list := make([]types.Type, len(keys))
		for c, column := range keys {
			list[c] = column.Type
		}
		p.resident = state.NewKeys(list)
	}
	var fresh []int32
	next := int32(p.resident.Limit()) // no key is ever removed, so new ones count up from here
	ids := p.resident.Insert(keys, rows)
	for _, i := range rows {
		if ids[i] == next {
			fresh, next = append(fresh, i), next+1
		}
	}
	p.encoder.Encode(keys, fresh)
	for k := range fresh {
		if p.db.keys.mayHave(p.encoder.Row(k)) {
			prefixes = append(prefixes, p.prefix(nil, k))
		}
	}
	slices.SortFunc(prefixes, bytes.Compare)
	return prefixes
}

// take moves the rows with some prefixes out of the store, into a batch for each table.
func (p *Pager) take(prefixes [][]byte, into []*batch.Batch) error {
	entries, err := p.db.NewIter(nil)
	if err != nil {
		return spill.Failure(p.folder, err)
	}
	taken := p.db.NewBatch()
	defer taken.Close()
	for _, prefix := range prefixes {
		// The bound keeps a search from walking over the deleted rows of other keys.
		entries.SetBounds(prefix, append(slices.Clip(prefix), 0xff))
		for ok := entries.First(); ok && err == nil; ok = entries.Next() {
			p.recalled += entryCost + len(entries.Value())
			err = cmp.Or(p.codec.Decode(entries.Value(), into[entries.Key()[len(prefix)]]), taken.SingleDelete(entries.Key(), nil))
		}
		err = cmp.Or(err, spill.Failure(p.folder, entries.Error()))
	}
	return cmp.Or(err, spill.Failure(p.folder, cmp.Or(entries.Close(), p.db.commit(taken))))
}

func (p *Pager) dump(t int, emit func(*batch.Batch) error) error {
	entries, err := p.db.NewIter(nil)
	if err != nil {
		return spill.Failure(p.folder, err)
	}
	out := batch.New(types.TypesOf(p.tables[t].Columns))
	for ok := entries.First(); ok && err == nil; ok = entries.Next() {
		if key := entries.Key(); key[len(key)-suffixBytes] == byte(t) {
			err = p.codec.Decode(entries.Value(), out)
		}
		if err == nil && out.Size == batch.DefaultRows {
			err = emit(out)
			out.Reset(0)
		}
	}
	if err = cmp.Or(err, spill.Failure(p.folder, entries.Close())); err != nil {
		return err
	}
	return emit(out)
}
