package csv

import (
	"bytes"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// Header returns what each written file starts with. A table that skips a first
// line must write one, or it would lose a row.
func (f *Format) Header() []byte {
	if !f.header {
		return nil
	}
	var buf []byte
	for c, column := range f.columns {
		if c > 0 {
			buf = append(buf, f.delimiter)
		}
		buf = f.protect(append(buf, column.Name...), len(buf))
	}
	return append(buf, '\n')
}

// Append adds a line for each row of b to buf.
func (f *Format) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	for _, row := range b.Rows() {
		for c, v := range b.Columns {
			if c > 0 {
				buf = append(buf, f.delimiter)
			}
			buf = f.appendField(buf, v, int(row))
		}
		buf = append(buf, '\n')
	}
	return buf, nil
}

func (f *Format) appendField(buf []byte, v *batch.Vector, i int) []byte {
	start := len(buf)
	buf = f.appendText(buf, v, i)
	isBare := v.IsNull(i) || v.Type.IsNumeric() || v.Type.Kind == types.KindBoolean
	if isBare && bytes.IndexByte(buf[start:], f.delimiter) < 0 {
		return buf
	}
	return f.protect(buf, start)
}

func (f *Format) appendText(buf []byte, v *batch.Vector, i int) []byte {
	switch {
	case v.IsNull(i) || v.Type.Kind == types.KindNull:
		return append(buf, f.nullLiteral...)
	case v.Type.Kind == types.KindRow:
		for c, child := range v.Children {
			buf = f.appendPart(buf, c, child, i)
		}
		return buf
	case v.Type.Kind == types.KindArray:
		for k, element := range v.Lists[i].Rows() {
			buf = f.appendPart(buf, k, v.Children[0], int(element))
		}
		return buf
	}
	return f.writer.Append(buf, v, i)
}

func (f *Format) appendPart(buf []byte, k int, v *batch.Vector, i int) []byte {
	if k > 0 {
		buf = append(buf, f.arraySeparator...)
	}
	return f.appendText(buf, v, i)
}

// protect quotes buf[start:] whenever Flink would: if it is long, or has any
// character that sorts no higher than the delimiter or the quote.
func (f *Format) protect(buf []byte, start int) []byte {
	const longestBare = 24
	if f.quote == 0 {
		return buf
	}
	escape := f.escape
	if escape == 0 {
		escape = '\\'
	}
	highest, length := max(f.delimiter, f.quote, '\r'), 0
	for _, r := range string(buf[start:]) {
		if length++; r > 0xffff {
			length++ // Java counts two
		}
		if r <= rune(highest) || r == rune(escape) || r == '#' && length == 1 || length > longestBare {
			return enclose(buf, start, f.quote, f.escape)
		}
	}
	return buf
}

// enclose puts buf[start:] in quotes, and doubles each quote and escape in it.
func enclose(buf []byte, start int, quote, escape byte) []byte {
	end := len(buf)
	buf = append(buf, quote)
	if value := buf[start:end]; !contains(value, quote) && !contains(value, escape) {
		copy(buf[start+1:], value)
		buf[start] = quote
		return append(buf, quote)
	}
	for _, c := range buf[start:end] {
		if c == quote || c == escape && c != 0 {
			buf = append(buf, c)
		}
		buf = append(buf, c)
	}
	return append(append(buf[:start], buf[end:]...), quote)
}

// PlainOutput writes values as they are shown, for people and other programs.
type PlainOutput struct {
	zone                         *time.Location
	fieldDelimiter, rowDelimiter string
}

// Header returns nothing.
func (*PlainOutput) Header() []byte { return nil }

// Append adds a record for each row of b to buf. NULL is an empty field.
func (p *PlainOutput) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	for _, row := range b.Rows() {
		for c, v := range b.Columns {
			if c > 0 {
				buf = append(buf, p.fieldDelimiter...)
			}
			buf = p.appendField(buf, v, int(row))
		}
		buf = append(buf, p.rowDelimiter...)
	}
	return buf, nil
}

func (p *PlainOutput) appendField(buf []byte, v *batch.Vector, i int) []byte {
	switch {
	case v.IsNull(i):
		return buf
	case v.Type.Kind == types.KindBoolean:
		return strconv.AppendBool(buf, v.Bools[i])
	}
	start := len(buf)
	buf = text.Append(buf, v, i, p.zone)
	value := buf[start:]
	if bytes.ContainsAny(value, "\"\r\n") || bytes.Contains(value, []byte(p.fieldDelimiter)) || bytes.Contains(value, []byte(p.rowDelimiter)) {
		return enclose(buf, start, '"', 0)
	}
	return buf
}
