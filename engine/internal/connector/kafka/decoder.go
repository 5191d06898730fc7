package kafka

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// decoder puts rows together from the keys, values and metadata of records.
type decoder struct {
	*table
	// columns lists those of the table that are wanted, metadata included.
	columns      []int
	keys, values side
	// picks holds, for each row, the index of its record, key and value. The last
	// two are absent if the message has none.
	records, keyRows, valueRows []int32
	arena                       batch.Arena
}

const absent = -1

// side decodes the keys or the values.
type side struct {
	// columns lists those of the table that rows has.
	columns []int
	decode  message.Decoder // nil if nothing is wanted of the keys
	data    [][]byte
	rows    message.Rows
}

func newDecoder(ctx context.Context, t *table, columns []int) *decoder {
	d := &decoder{table: t, columns: columns, values: t.newSide(ctx, t.value, columns)}
	// As in Flink, the value counts for a column that both have. A deletion has none.
	fromKey := slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return !t.upserts && slices.Contains(t.value.columns, c) })
	if slices.ContainsFunc(fromKey, func(c int) bool { return slices.Contains(t.key.columns, c) }) {
		d.keys = t.newSide(ctx, t.key, fromKey)
	}
	return d
}

func (t *table) newSide(ctx context.Context, p part, wanted []int) (s side) {
	var places []int
	for place, c := range p.columns {
		if slices.Contains(wanted, c) {
			places, s.columns = append(places, place), append(s.columns, c)
		}
	}
	s.decode, s.rows.Batch = p.format.NewDecoder(ctx, places), batch.New(types.TypesOf(message.Pick(t.Columns, s.columns)))
	return s
}

// read decodes the messages that are not nil, or if all is set, those too. It
// returns the records before any fault.
func (s *side) read(records []*kgo.Record, isKey, all bool, ledger *account.Ledger) ([]*kgo.Record, error) {
	var places []int32
	s.data = s.data[:0]
	for i, r := range records {
		data := r.Value
		if isKey {
			data = r.Key
		}
		if data != nil || all {
			s.data, places = append(s.data, data), append(places, int32(i))
		}
	}
	s.rows.Reset()
	err := s.decode(message.Run{Data: s.data, Name: func(i int) string { return nameOf(records[places[i]], isKey) }}, &s.rows, ledger)
	for k, origin := range s.rows.Origins {
		s.rows.Origins[k] = places[origin]
	}
	if clear(s.data); err != nil {
		records = records[:places[s.rows.Done]]
	}
	return records, err
}

// nameOf spells a message's place as topic/partition@offset.
func nameOf(r *kgo.Record, isKey bool) string {
	name := r.Topic + "/" + strconv.Itoa(int(r.Partition)) + "@" + strconv.FormatInt(r.Offset, 10)
	if isKey {
		return "the key of " + name
	}
	return name
}

// decode resets b, and fills it with the rows before any fault.
func (d *decoder) decode(records []*kgo.Record, b *batch.Batch, ledger *account.Ledger) error {
	var keyErr error
	if d.keys.decode != nil {
		records, keyErr = d.keys.read(records, true, false, ledger)
	}
	records, valueErr := d.values.read(records, false, !d.upserts, ledger)
	b.Reset(0)
	pairErr := d.pair(records, b)
	b.Size = len(d.records)
	for k, c := range d.columns {
		v, inValue, inKey := b.Columns[k], slices.Index(d.values.columns, c), slices.Index(d.keys.columns, c)
		switch {
		case c >= len(d.Columns):
			d.fillMetadata(v, d.Metadata[c-len(d.Columns)].Name, records)
		case inKey >= 0:
			gather(v, d.keys.rows.Columns[inKey], d.keyRows)
		default:
			gather(v, d.values.rows.Columns[inValue], d.valueRows)
		}
	}
	return cmp.Or(pairErr, valueErr, keyErr)
}

// pair lists the rows, and gives b their kinds.
func (d *decoder) pair(records []*kgo.Record, b *batch.Batch) error {
	d.records, d.keyRows, d.valueRows = d.records[:0], d.keyRows[:0], d.valueRows[:0]
	keys, values := d.keys.rows.Origins, d.values.rows.Origins
	needsKey := slices.ContainsFunc(d.keys.columns, func(c int) bool { return d.Columns[c].Type.NotNull })
	key, value := 0, 0
	for i, r := range records {
		keyRow := int32(absent)
		for ; key < len(keys) && int(keys[key]) == i; key++ {
			keyRow = int32(key)
		}
		switch {
		case keyRow == absent && r.Key != nil && d.keys.decode != nil: // its format has dropped it, and said so
			for value < len(values) && int(values[value]) == i {
				value++
			}
			continue
		case keyRow == absent && needsKey:
			return diag.Errorf(d.Span, diag.Data, "%s has no key, but the columns of the key are NOT NULL", nameOf(r, false))
		case d.upserts && r.Value == nil:
			d.add(i, keyRow, absent)
			b.Kinds = append(b.Kinds, batch.Delete)
		}
		for ; value < len(values) && int(values[value]) == i; value++ {
			if d.add(i, keyRow, int32(value)); d.upserts {
				b.Kinds = append(b.Kinds, batch.UpdateAfter)
			} else if len(d.values.rows.Kinds) > 0 {
				b.Kinds = append(b.Kinds, d.values.rows.Kinds[value])
			}
		}
	}
	return nil
}

func (d *decoder) add(record int, key, value int32) {
	d.records, d.keyRows, d.valueRows = append(d.records, int32(record)), append(d.keyRows, key), append(d.valueRows, value)
}

// gather appends the given rows of from to v, and NULL for those that are absent.
func gather(v, from *batch.Vector, rows []int32) {
	for {
		present, rest, hasAbsent := cutAtAbsent(rows)
		if v.Append(from, present); !hasAbsent {
			return
		}
		v.AppendNulls(1)
		rows = rest
	}
}

func cutAtAbsent(rows []int32) (before, after []int32, found bool) {
	if at := slices.Index(rows, absent); at >= 0 {
		return rows[:at], rows[at+1:], true
	}
	return rows, nil, false
}
