package jdbc

import (
	"container/list"
	"context"
	"encoding/binary"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func (s source) NewFinder(columns, keys []int, now clock.Clock) connector.Finder {
	f := &finder{rowReader: rowReader{session: &session{table: s.table}, read: columns}, keys: keys}
	f.found, f.cache = f.newBatch(), &cache{cacheOptions: s.cache, clock: now, entries: map[string]*list.Element{}}
	return f
}

// finder asks in one query for all the keys of a batch that it has not cached.
type finder struct {
	rowReader
	keys  []int
	cache *cache

	found *batch.Batch
}

func (f *finder) Close() { f.close() }

func (f *finder) Find(ctx context.Context, keys []*batch.Vector, rows []int32) (*batch.Batch, []batch.Range, error) {
	f.found.Reset(0)
	encoded := encodeKeys(keys, rows)
	places := map[string]batch.Range{}
	var missing []int32
	for k, key := range encoded {
		if _, seen := places[key]; seen {
			continue
		}
		if cached, ok := f.cache.get(key); ok {
			places[key] = f.keep(cached, cached.Rows())
		} else {
			places[key], missing = batch.Range{}, append(missing, rows[k])
		}
	}
	for some := range slices.Chunk(missing, max(mostArguments/len(keys), 1)) {
		fetched, err := f.fetch(ctx, keys, some)
		if err != nil {
			return nil, nil, err
		}
		// The database may give more, by its collations or by crossing the lists.
		byKey := map[string][]int32{}
		for i, key := range encodeKeys(fetched.Pick(f.keys, nil), fetched.Rows()) {
			byKey[key] = append(byKey[key], int32(i))
		}
		for _, key := range encodeKeys(keys, some) {
			places[key] = f.keep(fetched, byKey[key])
			f.cache.put(key, fetched, byKey[key])
		}
	}
	matches := make([]batch.Range, len(rows))
	for k, key := range encoded {
		matches[k] = places[key]
	}
	return f.found, matches, nil
}

// encodeKeys returns a text for each key, which is the same for equal values.
func encodeKeys(columns []*batch.Vector, rows []int32) []string {
	keys := make([]string, len(rows))
	var buf []byte
	for k, i := range rows {
		buf = buf[:0]
		for _, v := range columns {
			buf = appendKey(buf, v, int(i))
		}
		keys[k] = string(buf)
	}
	return keys
}

func appendKey(buf []byte, v *batch.Vector, i int) []byte {
	if v.Type.Storage() == types.StoreInt && !v.IsNull(i) {
		return binary.BigEndian.AppendUint64(append(buf, 'i'), uint64(v.Ints[i]))
	}
	if v.IsNull(i) {
		return append(buf, 'n')
	}
	text := appendText(nil, argument(v, i))
	return append(binary.AppendUvarint(append(buf, 't'), uint64(len(text))), text...)
}

func (f *finder) keep(from *batch.Batch, rows []int32) batch.Range {
	start := f.found.Size
	f.found.Append(from, rows)
	return batch.Range{Start: int32(start), End: int32(f.found.Size)}
}

func (f *finder) fetch(ctx context.Context, keys []*batch.Vector, rows []int32) (fetched *batch.Batch, _ error) {
	err := f.try(ctx, f.lookupRetries, func() error {
		query := selection{session: f.session}
		for k, key := range keys {
			values := batch.NewVector(key.Type)
			values.Append(key, rows)
			query.narrow(connector.Condition{Column: f.read[f.keys[k]], Test: connector.In, Values: values})
		}
		if query.where == nil {
			c := f.columns[f.read[f.keys[0]]]
			return diag.Errorf(f.Span, diag.Type, "%s cannot look up column %q, of type %s, as %s", f.db, c.name, c.typeName, c.declared).
				Hintf("declare the key with the type that it has there, or as STRING")
		}
		fetched = f.newBatch()
		return f.conn.query(ctx, query.sql(f.read, 0), query.args, func(cells [][]byte) error { return f.add(fetched, cells) })
	})
	return fetched, err
}
