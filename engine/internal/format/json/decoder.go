package json

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

type decoder struct {
	*Format
	records
	root         *node
	readsDecimal bool
	// valid is set if the block is UTF-8.
	valid bool
	// objects counts the objects read, to give each a serial number.
	objects int
	// misfit is the first value of the current record that was not stored, and
	// fatal the first that ends the scan.
	misfit, fatal misfit
	scratch       []byte

	// layout is nil until one is learnt. The general decoder takes paused more records,
	// and pause says for how many that last went on.
	layout        *layout
	paused, pause int
}

// NewDecoder returns a decoder of the columns at the given indexes.
func (f *Format) NewDecoder(columns []int) format.Decoder {
	return &decoder{Format: f, root: newRoot(f.columns, columns), readsDecimal: f.Respells(columns)}
}

// Respells reports whether reading some columns together changes how a number is
// spelt in a STRING, as it does in Flink if one is a DECIMAL.
func (f *Format) Respells(columns []int) bool {
	return !f.guessed && slices.ContainsFunc(columns, func(c int) bool { return hasDecimal(f.columns[c]) })
}

func hasDecimal(c field.Column) bool {
	return c.Type.Kind == types.KindDecimal || slices.ContainsFunc(c.Parts, hasDecimal)
}

func (d *decoder) Start(block *format.Block) {
	d.records = d.Format.records(block, d.unescaped)
	d.valid = utf8.Valid(block.Data)
}

func (d *decoder) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	b.Reset(min(limit, len(d.data)))
	rows := 0
	for rows < limit && err == nil && d.nextRecord() {
		if n := d.readRun(b, rows, min(limit, b.Size)); n > 0 {
			rows += n
			continue
		}
		var kept bool
		if kept, err = d.record(b, rows, ledger); kept {
			rows++
		}
	}
	b.Truncate(rows)
	if err == nil && d.flaw != "" {
		err = d.malformed(d.block).Hintf("mend the file, which may have been cut short")
	}
	return err == nil && rows == limit, err
}

// record reads the value at hand into a row, and reports whether it made one.
func (d *decoder) record(b *batch.Batch, row int, ledger *account.Ledger) (kept bool, err error) {
	start := d.at
	d.misfit.node, d.fatal.node = nil, nil
	isObject := d.peek() == '{'
	if isObject {
		d.object(d.root, b.Columns, row)
	} else {
		d.skipValue()
	}
	switch {
	case d.flaw != "" || !isObject:
		return false, d.drop(start, ledger)
	case d.fatal.node != nil:
		return false, d.explain(d.fatal)
	case d.misfit.node != nil:
		format.Record(ledger, account.NullField, func() *diag.Error { return d.explain(d.misfit) })
	}
	return true, nil
}

// drop passes over the malformed record at start, or returns it as an error.
func (d *decoder) drop(start int, ledger *account.Ledger) error {
	stopped := d.scanner
	fault := func() *diag.Error {
		if stopped.flaw == "" {
			return d.block.Errorf(start, stopped.at, "a record must be a JSON object, not %s", kindOf(d.data[start]))
		}
		return d.malformedRecord(&stopped, start)
	}
	if !d.lenient {
		return fault().Hintf("mend the record, or to skip such records, %s", d.ignoreErrors())
	}
	if (d.flaw != "" || !d.inArray) && !d.recover(start) {
		return fault().Hintf("mend the record: the rest of the array cannot be found")
	}
	format.Record(ledger, account.Malformed, fault)
	return nil
}

// object reads the object at hand into position i of a ROW's vectors.
func (d *decoder) object(n *node, vectors []*batch.Vector, i int) {
	d.objects++
	start, serial, found, expected := d.at, d.objects, 0, 0
	for more := d.open('}'); more; more = d.next('}') {
		k := d.member(n, expected)
		if k < 0 || n.parts[k].vector < 0 {
			d.skipValue()
		} else {
			part := n.parts[k]
			if part.seenIn != serial {
				part.seenIn = serial
				found++
			}
			d.value(part, vectors[part.vector], i)
		}
		if k >= 0 {
			expected = k + 1
		}
	}
	for k := 0; found < n.wanted && k < len(n.parts); k++ {
		if part := n.parts[k]; part.vector >= 0 && part.seenIn != serial {
			vectors[part.vector].SetNull(i)
			if d.failOnMissing || part.Type.NotNull {
				d.report(misfit{part, missing, start, start + 1}, true)
			}
		}
	}
}

// member reads a key, and returns the index of its field or -1. Keys mostly come
// in the order of the fields, so it tries the expected one first.
func (d *decoder) member(n *node, expected int) int {
	d.peek()
	if expected < len(n.parts) && strings.HasPrefix(field.View(d.data[d.at:]), n.parts[expected].written) {
		d.at += len(n.parts[expected].written)
		return expected
	}
	start := d.at
	if k, ok := n.byName[string(d.key())]; ok && d.flaw == "" {
		return k
	}
	if d.guessed && d.flaw == "" {
		d.report(misfit{n, unknownKey, start, d.at - 1}, !d.lenient)
	}
	return -1
}

func (d *decoder) report(m misfit, fatal bool) {
	if d.misfit.node == nil {
		d.misfit = m
	}
	if fatal && d.fatal.node == nil {
		d.fatal = m
	}
}
