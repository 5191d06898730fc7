package json

import (
	"fmt"
	"math"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Header returns nothing.
func (*Format) Header() []byte { return nil }

// Append adds a line for each row of b to buf.
func (f *Format) Append(buf []byte, b *batch.Batch) ([]byte, error) {
	e := encoder{Format: f, buf: buf}
	for _, row := range b.Rows() {
		e.object(f.columns, b.Columns, int(row))
		e.buf = append(e.buf, '\n')
	}
	return e.buf, e.err
}

type encoder struct {
	*Format
	buf []byte
	err error
}

func (e *encoder) object(columns []field.Column, vectors []*batch.Vector, i int) {
	e.buf = append(e.buf, '{')
	for c, v := range vectors {
		if !e.omitNulls || !v.IsNull(i) {
			e.key(columns[c].Name)
			e.value(&columns[c], v, i)
		}
	}
	e.buf = append(e.buf, '}')
}

func (e *encoder) key(name string) {
	if e.buf[len(e.buf)-1] != '{' {
		e.buf = append(e.buf, ',')
	}
	e.buf = append(appendString(e.buf, name), ':')
}

func (e *encoder) value(c *field.Column, v *batch.Vector, i int) {
	switch t := &v.Type; {
	case v.IsNull(i) || t.Kind == types.KindNull:
		e.buf = append(e.buf, "null"...)
	case t.IsText():
		e.buf = appendString(e.buf, v.Strings[i])
	case t.Kind == types.KindRow:
		e.object(c.Parts, v.Children, i)
	case t.Kind == types.KindArray:
		e.array(c, v, i)
	case t.Kind == types.KindMap || t.Kind == types.KindMultiset:
		e.entries(c, v, i)
	case t.IsApproximate() && (math.IsNaN(v.Floats[i]) || math.IsInf(v.Floats[i], 0)),
		!t.IsNumeric() && !t.IsInterval() && t.Kind != types.KindBoolean:
		e.buf = append(e.writer.Append(append(e.buf, '"'), v, i), '"')
	default:
		e.buf = e.writer.Append(e.buf, v, i)
	}
}

func (e *encoder) array(c *field.Column, v *batch.Vector, i int) {
	e.buf = append(e.buf, '[')
	for k, element := range v.Lists[i].Rows() {
		if k > 0 {
			e.buf = append(e.buf, ',')
		}
		e.value(&c.Parts[0], v.Children[0], int(element))
	}
	e.buf = append(e.buf, ']')
}

func (e *encoder) entries(c *field.Column, v *batch.Vector, i int) {
	e.buf = append(e.buf, '{')
	keys := v.Children[0]
	for _, entry := range v.Lists[i].Rows() {
		switch {
		case !keys.IsNull(int(entry)):
			e.key(keys.Strings[entry])
		case e.nullKeyMode == "LITERAL":
			e.key(e.nullKeyLiteral)
		case e.nullKeyMode == "FAIL":
			e.err = diag.Errorf(diag.Span{}, diag.Data, "cannot write %q as JSON: it has a NULL key", c.Name).
				Hintf("set '%s.map-null-key.mode' to 'DROP' or 'LITERAL'", e.name)
			continue
		default:
			continue
		}
		e.value(&c.Parts[1], v.Children[1], int(entry))
	}
	e.buf = append(e.buf, '}')
}

func appendString(buf []byte, s string) []byte {
	buf = append(buf, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		buf, start = append(buf, s[start:i]...), i+1
		if k := strings.IndexByte("\"\\\b\f\n\r\t", c); k >= 0 {
			buf = append(buf, '\\', `"\bfnrt`[k])
		} else {
			buf = fmt.Appendf(buf, `\u%04X`, c)
		}
	}
	return append(append(buf, s[start:]...), '"')
}
