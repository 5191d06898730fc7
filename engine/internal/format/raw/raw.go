// Package raw reads and writes a table of one column, a row to a line.
package raw

import (
	"bytes"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/internal/diag"
)

// Format is lines of text or bytes that end with LF or CRLF.
type Format struct{}

// Declared returns the format of a table made by CREATE TABLE.
func Declared(t connector.Table) (Format, error) {
	if len(t.Columns) != 1 || !t.Columns[0].Type.IsText() && !t.Columns[0].Type.IsBinary() {
		return Format{}, diag.Errorf(t.Span, diag.Unsupported, "the raw format needs exactly one column, of type STRING or BYTES").
			Hintf("take the line apart in computed columns, or use the csv or json format")
	}
	return Format{}, nil
}

// Preamble returns 0.
func (Format) Preamble(*format.Block) (int, error) { return 0, nil }

// Cut measures the whole lines in b.
func (Format) Cut(b *format.Block) int { return bytes.LastIndexByte(b.Data, '\n') + 1 }

// NewDecoder returns a decoder of the one column, or of none.
func (Format) NewDecoder([]int) format.Decoder { return new(decoder) }

// Header returns nothing.
func (Format) Header() []byte { return nil }

// Append adds a line for each row of b to buf. NULL is an empty line.
func (Format) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	v := b.Columns[0]
	for _, row := range b.Rows() {
		if !v.IsNull(int(row)) {
			buf = append(buf, v.Strings[row]...)
		}
		buf = append(buf, '\n')
	}
	return buf, nil
}

type decoder struct {
	block *format.Block
	at    int
	valid bool // the block is UTF-8
	arena batch.Arena
}

func (d *decoder) Start(block *format.Block) {
	d.block, d.at, d.valid = block, 0, utf8.Valid(block.Data)
}

func (d *decoder) Decode(b *batch.Batch, limit int, _ *account.Ledger) (more bool, err error) {
	data, rows := d.block.Data, 0
	limit = min(limit, len(data)-d.at)
	b.Reset(limit)
	for ; rows < limit && d.at < len(data); rows++ {
		line, _, _ := bytes.Cut(data[d.at:], []byte("\n"))
		if len(b.Columns) > 0 {
			if !d.valid && b.Columns[0].Type.IsText() && !utf8.Valid(line) {
				b.Truncate(rows)
				return false, d.notText(line)
			}
			b.Columns[0].Strings[rows] = d.arena.Copy(bytes.TrimSuffix(line, []byte("\r")))
		}
		d.at = min(d.at+len(line)+1, len(data))
	}
	b.Truncate(rows)
	return d.at < len(data), nil
}

func (d *decoder) notText(line []byte) error {
	at := d.at
	for {
		r, size := utf8.DecodeRune(line)
		if r == utf8.RuneError && size == 1 {
			return d.block.Errorf(at, at+1, "the byte %#x is not UTF-8 text", line[0]).Hintf("save the file as UTF-8")
		}
		line, at = line[size:], at+size
	}
}
