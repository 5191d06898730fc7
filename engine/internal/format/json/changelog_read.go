package json

import (
	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

// changeDecoder passes over a message twice: once to find its rows, since what
// to do with them may be said last, and then to read them.
type changeDecoder struct {
	*decoder
	log *Changelog
	// pending is what the latest message has yet to give.
	pending []change
}

// change is a row of a message, by its offset in the block.
type change struct {
	kind batch.Kind
	row  int
	// patch is an object whose values replace the row's, or 0.
	patch int
}

// message holds what is known of an envelope. The lists hold the offsets of objects.
type message struct {
	start, end    int
	action        string
	before, after []int
	unwanted      bool
}

// NewDecoder returns a decoder of the columns at the given indexes.
func (c *Changelog) NewDecoder(columns []int) format.Decoder {
	return &changeDecoder{decoder: c.Format.NewDecoder(columns).(*decoder), log: c}
}

func (d *changeDecoder) Start(block *format.Block) {
	d.decoder.Start(block)
	d.pending = nil
}

func (d *changeDecoder) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	b.Reset(min(limit, len(d.data)))
	for len(b.Kinds) < limit && err == nil && (len(d.pending) > 0 || d.nextRecord()) {
		if len(d.pending) > 0 {
			err = d.nextChange(b, ledger)
		} else {
			err = d.nextMessage(ledger)
		}
	}
	b.Truncate(len(b.Kinds))
	if err == nil && d.flaw != "" {
		err = d.malformed(d.block).Hintf("mend the file, which may have been cut short")
	}
	return err == nil && b.Size == limit, err
}

func (d *changeDecoder) nextChange(b *batch.Batch, ledger *account.Ledger) error {
	c, i, resume := d.pending[0], len(b.Kinds), d.at
	d.pending, d.misfit.node, d.fatal.node = d.pending[1:], nil, nil
	d.at = c.row
	if d.object(d.root, b.Columns, i); c.patch > 0 {
		d.at = c.patch
		d.patch(b.Columns, i)
	}
	d.at = resume
	if d.fatal.node != nil {
		return d.explain(d.fatal)
	}
	if d.misfit.node != nil {
		format.Record(ledger, account.NullField, func() *diag.Error { return d.explain(d.misfit) })
	}
	b.Kinds = append(b.Kinds, c.kind)
	return nil
}

// patch reads the object at hand into row i, and leaves the columns that it lacks.
func (d *changeDecoder) patch(columns []*batch.Vector, i int) {
	for more := d.open('}'); more; more = d.next('}') {
		if k := d.member(d.root, 0); k >= 0 && d.root.parts[k].vector >= 0 {
			d.value(d.root.parts[k], columns[d.root.parts[k].vector], i)
		} else {
			d.skipValue()
		}
	}
}

// nextMessage reads the envelope at hand, and lists its changes as pending.
func (d *changeDecoder) nextMessage(ledger *account.Ledger) error {
	m := message{start: d.at}
	isObject := d.peek() == '{'
	if isObject {
		d.envelope(&m, d.log.inPayload)
	} else {
		d.skipValue()
	}
	if m.end = d.at; string(d.data[m.start:m.end]) == "null" { // the tombstone after a deletion
		return nil
	}
	if d.flaw != "" || !isObject {
		return d.drop(m.start, ledger)
	}
	var fault *diag.Error
	if d.name == Debezium {
		d.pending, fault = d.debezium(m)
	} else if !m.unwanted {
		d.pending, fault = d.canal(m)
	}
	switch {
	case fault == nil:
	case d.lenient:
		format.Record(ledger, account.Malformed, func() *diag.Error { return fault })
	default:
		return fault.Hintf("%s, or to skip such messages, %s", fault.Hint, d.ignoreErrors())
	}
	return nil
}

func (d *changeDecoder) envelope(m *message, wrapped bool) {
	actionKey, beforeKey, afterKey := "op", "before", "after"
	if d.name == Canal {
		actionKey, beforeKey, afterKey = "type", "old", "data"
	}
	matched := 0
	for more := d.open('}'); more; more = d.next('}') {
		switch key, first := string(d.key()), d.peek(); {
		case wrapped && key == "payload" && first == '{':
			d.envelope(m, false)
		case wrapped:
			d.skipValue()
		case key == actionKey && first == '"':
			m.action = string(d.text())
		case key == beforeKey:
			m.before = d.rowOffsets()
		case key == afterKey:
			m.after = d.rowOffsets()
		case d.log.only[key] != nil && first == '"':
			if d.log.only[key].Match(d.text()) {
				matched++
			}
		default:
			d.skipValue()
		}
	}
	m.unwanted = matched < len(d.log.only)
}

// rowOffsets passes Debezium's row, or Canal's array of rows. It returns nil for
// anything else.
func (d *changeDecoder) rowOffsets() []int {
	first, start := d.peek(), d.at
	if d.name == Debezium || first != '[' {
		if d.skipValue(); d.name == Debezium && first == '{' {
			return []int{start}
		}
		return nil
	}
	offsets, allObjects := []int{}, true
	for more := d.open(']'); more; more = d.next(']') {
		allObjects = d.peek() == '{' && allObjects
		offsets = append(offsets, d.at)
		d.skipValue()
	}
	if !allObjects {
		return nil
	}
	return offsets
}

func (d *changeDecoder) debezium(m message) ([]change, *diag.Error) {
	inserts := m.action == "c" || m.action == "r"
	switch {
	case m.action == "":
		return nil, d.block.Errorf(m.start, m.end, `this message has no "op"`).
			Hintf(`set '%s.schema-include' to 'true' exactly if messages are wrapped in "payload"`, Debezium)
	case !inserts && m.action != "u" && m.action != "d":
		return nil, d.block.Errorf(m.start, m.end, `"op" is %s, not "c", "r", "u" or "d"`, format.Quote(m.action)).Hintf("mend the message")
	case !inserts && m.before == nil:
		return nil, d.block.Errorf(m.start, m.end, `this change lacks the old row in "before"`).
			Hintf("in PostgreSQL, give the table REPLICA IDENTITY FULL")
	case m.action == "d":
		return []change{{kind: batch.Delete, row: m.before[0]}}, nil
	case m.after == nil:
		return nil, d.block.Errorf(m.start, m.end, `this change lacks the new row in "after"`).Hintf("mend the message")
	case inserts:
		return []change{{kind: batch.Insert, row: m.after[0]}}, nil
	default:
		return []change{{kind: batch.UpdateBefore, row: m.before[0]}, {kind: batch.UpdateAfter, row: m.after[0]}}, nil
	}
}

func (d *changeDecoder) canal(m message) (changes []change, _ *diag.Error) {
	switch {
	case m.action == "CREATE": // a change of the schema
		return nil, nil
	case m.action != "INSERT" && m.action != "UPDATE" && m.action != "DELETE":
		return nil, d.block.Errorf(m.start, m.end, `"type" is %s, not INSERT, UPDATE or DELETE`, format.Quote(m.action)).Hintf("mend the message")
	case m.after == nil:
		return nil, d.block.Errorf(m.start, m.end, `this message lacks an array of rows in "data"`).Hintf("mend the message")
	case m.action == "UPDATE" && len(m.before) < len(m.after):
		return nil, d.block.Errorf(m.start, m.end, `this update lacks an entry in "old" for each row`).Hintf("mend the message")
	}
	for k, row := range m.after {
		switch m.action {
		case "INSERT":
			changes = append(changes, change{kind: batch.Insert, row: row})
		case "DELETE":
			changes = append(changes, change{kind: batch.Delete, row: row})
		default:
			changes = append(changes, change{batch.UpdateBefore, row, m.before[k]}, change{kind: batch.UpdateAfter, row: row})
		}
	}
	return changes, nil
}
