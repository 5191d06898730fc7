package csv

import (
	"bytes"
	"slices"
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
	targets   []target
	wantsText bool

	block *format.Block
	// text is the block's data, followed by values that had to be unescaped.
	text  []byte
	valid bool // the block is known to be UTF-8

	// The rows come from index, starting at nextRow, or else from scanner,
	// which puts the current ones in scanned.
	indexed bool
	index   index
	nextRow int
	scanner scanner
	scanned []field.Cell

	cells []field.Cell // of the column in hand
	// nulled lists the fields of the current rows that were given up as NULL.
	nulled []badField
}

// target is a column to decode.
type target struct {
	position int // among the fields of a record
	// parsers has one for a scalar, and one for each part of an ARRAY or ROW.
	parsers []*field.Parser
}

// badField is a field that holds no value of its column.
type badField struct {
	row, position int
	// parser refused text. It is nil if there is no text.
	parser *field.Parser
	text   []byte
}

// NewDecoder returns a decoder of the columns at the given indexes.
func (f *Format) NewDecoder(columns []int) format.Decoder {
	d := &decoder{Format: f}
	for _, position := range columns {
		column, t := f.columns[position], target{position: position}
		if field.IsScalar(column.Type) {
			t.parsers = append(t.parsers, field.NewParser(column))
		}
		for _, part := range column.Parts {
			t.parsers = append(t.parsers, field.NewParser(part))
		}
		d.targets, d.wantsText = append(d.targets, t), d.wantsText || column.Type.IsText()
	}
	return d
}

func (d *decoder) Start(block *format.Block) {
	d.block, d.text, d.nextRow = block, block.Data, 0
	d.scanner = scanner{dialect: d.dialect, data: block.Data}
	d.indexed = d.locateAll()
	d.valid = d.wantsText && (d.indexed && d.index.ascii || utf8.Valid(block.Data))
}

func (d *decoder) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (more bool, err error) {
	var rows int
	var fault *diag.Error
	d.nulled = d.nulled[:0]
	if d.indexed {
		rows = min(limit, d.index.rows-d.nextRow)
	} else {
		rows, fault = d.scanRows(limit, ledger)
	}
	b.Reset(rows)
	for k, t := range d.targets {
		if bad, ok := d.convert(t, b.Columns[k], rows); !ok {
			rows, fault = bad.row, d.unreadable(bad)
		}
	}
	d.recordNulled(rows, ledger)
	if fault != nil {
		b.Truncate(rows)
		return false, fault
	}
	if !d.indexed {
		return d.scanner.more(), nil
	}
	d.nextRow += rows
	return d.nextRow < d.index.rows, nil
}

// convert fills the first rows of v, or returns the field that stopped it.
func (d *decoder) convert(t target, v *batch.Vector, rows int) (badField, bool) {
	d.cells = d.rawCells(t.position, rows, d.cells)
	if d.guessed {
		markEmpty(d.cells)
	}
	if d.sheet && v.Type.IsNumeric() && d.columns[t.position].Spelling.Numbers.DecimalComma {
		d.respellReals(d.cells)
	}
	d.unquote(d.cells)
	d.markNulls(d.cells)
	d.text = slices.Grow(d.text, format.Slack/2)

	bad, ok := badField{row: rows}, true
	if field.IsScalar(v.Type) {
		for from := 0; ok && from < rows; {
			row, outcome := t.parsers[0].Fill(d.text, d.valid, d.cells, v, from)
			if outcome != field.Stored {
				bad = badField{row, t.position, t.parsers[0], d.cells[row].In(d.text)}
				ok = d.forgive(bad, outcome, v, row)
			}
			from = row + 1
		}
	} else {
		for row := 0; ok && row < rows; row++ {
			bad, ok = d.convertNested(t, v, row)
		}
	}
	if d.columns[t.position].Type.NotNull && v.MayHaveNulls() {
		for row := 0; row < rows && (ok || row < bad.row); row++ {
			if v.IsNull(row) {
				return badField{row: row, position: t.position}, false
			}
		}
	}
	return bad, ok
}

// forgive stores NULL for a bad field at position i of v, if the table allows that.
func (d *decoder) forgive(bad badField, outcome field.Outcome, v *batch.Vector, i int) bool {
	if !d.lenient && outcome != field.Overflowed {
		return false
	}
	v.SetNull(i)
	d.nulled = append(d.nulled, bad)
	return true
}

// convertNested reads an ARRAY or ROW, whose parts share a field.
func (d *decoder) convertNested(t target, v *batch.Vector, row int) (badField, bool) {
	if d.cells[row] == field.Null {
		v.SetNull(row)
		return badField{}, true
	}
	text, separator := d.cells[row].In(d.text), []byte(d.arraySeparator)
	count := 0
	if len(text) > 0 {
		count = bytes.Count(text, separator) + 1
	}
	parts, first, isRow := len(v.Children), row, v.Type.Kind == types.KindRow
	if !isRow {
		parts, first = count, v.NewList(row, count)
	} else if count != parts && !d.lenient {
		return badField{row, t.position, field.NewParser(d.columns[t.position]), text}, false
	}
	for k := range parts {
		child, i := 0, first+k
		if isRow {
			child, i = k, row
		}
		var part []byte
		part, text, _ = bytes.Cut(text, separator)
		if k >= count || d.hasNullLiteral && string(part) == d.nullLiteral {
			v.Children[child].SetNull(i)
		} else if outcome := t.parsers[child].Parse(part, v.Children[child], i); outcome != field.Stored {
			if bad := (badField{row, t.position, t.parsers[child], part}); !d.forgive(bad, outcome, v.Children[child], i) {
				return bad, false
			}
		}
	}
	return badField{}, true
}

// recordNulled enters each of the first rows that lost a field in the ledger, once.
func (d *decoder) recordNulled(rows int, ledger *account.Ledger) {
	slices.SortStableFunc(d.nulled, func(a, b badField) int { return a.row - b.row })
	for i, bad := range d.nulled {
		if bad.row < rows && (i == 0 || bad.row != d.nulled[i-1].row) {
			format.Record(ledger, account.NullField, func() *diag.Error { return d.unreadable(bad) })
		}
	}
}
