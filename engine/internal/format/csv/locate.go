package csv

import (
	"bytes"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

// locateAll indexes the whole block, if it is regular and every record is a row.
func (d *decoder) locateAll() bool {
	data := d.block.Data
	if len(data) > 0 && data[len(data)-1] != '\n' {
		if data[len(data)-1] == '\r' {
			return false
		}
		data = append(data, '\n')
	}
	x, width := &d.index, len(d.columns)
	if !x.build(&d.dialect, data) || x.width != width && x.width != width+1 {
		return false
	}
	d.text = data
	if x.width > width {
		// A separator may end every record.
		d.cells = d.indexedCells(width, 0, x.rows, d.cells)
		if slices.ContainsFunc(d.cells, func(c field.Cell) bool { return c.End > c.Start }) {
			return false
		}
	}
	return !d.guessed || !d.mayHaveBlankRow()
}

func (d *decoder) mayHaveBlankRow() bool {
	x := &d.index
	for i := 0; i < x.rows*x.width; i += x.width {
		at := x.starts[i]
		if c := d.text[at]; c > ' ' && c != d.delimiter && (c != d.quote || d.text[at+1] != c) {
			continue
		}
		blank := true
		for k := i; blank && k < i+x.width; k++ {
			blank = d.isBlank(bytes.TrimSuffix(d.text[x.starts[k]:x.starts[k+1]-1], []byte("\r")))
		}
		if blank {
			return true
		}
	}
	return false
}

// indexedCells returns a column's fields in n rows of the index.
func (d *decoder) indexedCells(column, firstRow, n int, scratch []field.Cell) []field.Cell {
	cells := slices.Grow(scratch[:0], n)[:n]
	width := d.index.width
	starts := d.index.starts[firstRow*width+column:]
	for i := range cells {
		cells[i] = field.Cell{Start: starts[i*width], End: starts[i*width+1] - 1}
	}
	if column == width-1 && d.index.returns != 0 {
		for i, cell := range cells {
			if cell.End > cell.Start && d.text[cell.End-1] == '\r' {
				cells[i].End--
			}
		}
	}
	return cells
}

// scanRows locates up to limit rows with the scanner. It returns how many, and
// the fault that stopped it, if any.
func (d *decoder) scanRows(limit int, ledger *account.Ledger) (rows int, err *diag.Error) {
	width := len(d.columns)
	d.scanned = d.scanned[:0]
	for rows < limit && d.scanner.more() {
		var found flaw
		d.scanned, found = d.scanner.record(d.scanned)
		record := d.scanned[rows*width:]
		switch {
		case found != flaw{} || d.isTooLong(record) || d.isTooShort(record):
			// A quote that is never closed would take the rest of the file with it.
			if !d.lenient || d.swallowsLines(found) {
				return rows, d.malformed(record, found)
			}
			format.Record(ledger, account.Malformed, func() *diag.Error { return d.malformed(record, found) })
		case d.guessed && d.scanner.isNullRow(record):
			d.scanned = append(d.scanned[:rows*width], slices.Repeat([]field.Cell{field.Null}, width)...)
			rows++
		case !d.guessed || d.scanner.extent(record) > 0 || d.scanner.hasQuotes(record):
			if len(record) < width && !d.padRows {
				d.nulled = append(d.nulled, badField{row: rows, position: len(record)})
			}
			for range width - len(record) {
				d.scanned = append(d.scanned, field.Null)
			}
			rows++
		}
		d.scanned = d.scanned[:rows*width]
	}
	return rows, nil
}

func (d *decoder) swallowsLines(found flaw) bool {
	return found != flaw{} && bytes.ContainsAny(bytes.TrimSpace(d.block.Data[found.at:d.scanner.at]), "\r\n")
}

// isTooLong forgives a separator at the end, or any number in a guessed table.
func (d *decoder) isTooLong(record []field.Cell) bool {
	width := len(d.columns)
	return len(record) > width && (d.scanner.extent(record) > width || !d.guessed && len(record) > width+1)
}

func (d *decoder) isTooShort(record []field.Cell) bool {
	return len(record) < len(d.columns) && !d.lenient && !d.padRows && (!d.guessed || d.scanner.extent(record) > 0)
}

// rawCells returns a column's fields in the current n rows, with their quotes.
func (d *decoder) rawCells(column, n int, scratch []field.Cell) []field.Cell {
	if d.indexed {
		return d.indexedCells(column, d.nextRow, n, scratch)
	}
	cells := scratch[:0]
	for i := range n {
		cells = append(cells, d.scanned[i*len(d.columns)+column])
	}
	return cells
}

// rawCell returns one field of the current rows, with its quotes.
func (d *decoder) rawCell(column, row int) field.Cell {
	if d.indexed {
		var one [1]field.Cell
		return d.indexedCells(column, d.nextRow+row, 1, one[:0])[0]
	}
	return d.scanned[row*len(d.columns)+column]
}

// unquote points cells at their values. A value that differs from the text
// between its quotes is added to the decoder's text.
func (d *decoder) unquote(cells []field.Cell) {
	if d.indexed && d.index.quoted == 0 {
		return
	}
	if d.indexed && d.index.doubled == 0 {
		text, quote := d.text, d.quote
		for i, cell := range cells {
			if text[cell.Start] == quote && cell != field.Null {
				cells[i] = field.Cell{Start: cell.Start + 1, End: cell.End - 1}
			}
		}
		return
	}
	for i, cell := range cells {
		if cell == field.Null {
			continue
		}
		raw := cell.In(d.text)
		quoted := d.isQuoted(raw)
		if quoted {
			cells[i] = field.Cell{Start: cell.Start + 1, End: cell.End - 1}
		}
		if quoted && contains(cells[i].In(d.text), d.quote) || contains(raw, d.escape) {
			start := len(d.text)
			d.text = d.appendValue(d.text, raw)
			cells[i] = field.Cell{Start: uint32(start), End: uint32(len(d.text))}
		}
	}
}

// markEmpty makes NULL of the fields that have not even quotes.
func markEmpty(cells []field.Cell) {
	for i, cell := range cells {
		if cell.Start == cell.End {
			cells[i] = field.Null
		}
	}
}

// respellReals gives a sheet's real numbers the decimal comma of the texts among them.
func (d *decoder) respellReals(cells []field.Cell) {
	for i, cell := range cells {
		if cell == field.Null || d.isQuoted(cell.In(d.text)) {
			continue
		}
		if point := bytes.IndexByte(cell.In(d.text), '.'); point >= 0 {
			start := len(d.text)
			d.text = append(d.text, cell.In(d.text)...)
			d.text[start+point] = ','
			cells[i] = field.Cell{Start: uint32(start), End: uint32(len(d.text))}
		}
	}
}

// markNulls replaces the cells that hold the text for NULL.
func (d *decoder) markNulls(cells []field.Cell) {
	if !d.hasNullLiteral {
		return
	}
	for i, cell := range cells {
		if int(cell.End)-int(cell.Start) == len(d.nullLiteral) && string(cell.In(d.text)) == d.nullLiteral {
			cells[i] = field.Null
		}
	}
}
