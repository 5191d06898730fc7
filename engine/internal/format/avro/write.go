package avro

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Writer appends the record at position i of some columns to buf.
type Writer func(buf []byte, columns []*batch.Vector, i int) ([]byte, error)

type output struct {
	buf []byte
	err error
}

func (out *output) long(n int64) { out.buf = binary.AppendVarint(out.buf, n) }

func (out *output) text(s string) {
	out.long(int64(len(s)))
	out.buf = append(out.buf, s...)
}

func (out *output) fail(format string, args ...any) {
	out.err = cmp.Or(out.err, fmt.Errorf(format, args...))
}

type writer func(out *output, v *batch.Vector, i int)

// NewWriter fails unless the columns and the fields have the same names, and
// types that suit.
func (s *Schema) NewWriter(columns []types.Field) (Writer, error) {
	write, err := s.writer(s.root, types.Row(columns...), "")
	var out output
	var row batch.Vector
	return func(buf []byte, columns []*batch.Vector, i int) ([]byte, error) {
		out, row.Children = output{buf: buf}, columns
		write(&out, &row, i)
		return out.buf, out.err
	}, err
}

func (s *Schema) writer(n *node, t types.Type, path string) (writer, error) {
	null, branch := int64(-1), int64(-1)
	for k := range n.Branches {
		if n.Branches[k].Type == "null" {
			null = int64(k)
		} else {
			branch = int64(k)
		}
	}
	write, err := s.valueWriter(s.withoutNull(n), t, path)
	return func(out *output, v *batch.Vector, i int) {
		switch isNull := v.IsNull(i); {
		case isNull && null < 0:
			out.fail("%s is NULL, which its Avro type does not allow", path)
		case isNull:
			out.long(null)
		default:
			if branch >= 0 {
				out.long(branch)
			}
			write(out, v, i)
		}
	}, err
}

func (s *Schema) valueWriter(n *node, t types.Type, path string) (writer, error) {
	switch {
	case n.Type == "record" && t.Kind == types.KindRow:
		return s.recordWriter(n, t, path)
	case n.Type == "array" && t.Kind == types.KindArray, n.Type == "map" && isMap(t):
		return s.listWriter(n, t, path)
	}
	if write := scalarWriter(n, t, path); write != nil {
		return write, nil
	}
	return nil, misfit(n, t, path)
}

func (s *Schema) recordWriter(n *node, t types.Type, path string) (_ writer, err error) {
	writers, sources := make([]writer, len(n.Fields)), make([]int, len(n.Fields))
	for c, column := range t.Fields {
		name := strings.TrimPrefix(path+"."+column.Name, ".")
		k := fieldNamed(n, column.Name)
		if k < 0 {
			return nil, fmt.Errorf("the schema has no field %s", name)
		}
		sources[k] = c
		if writers[k], err = s.writer(&n.Fields[k].Type, column.Type, name); err != nil {
			return nil, err
		}
	}
	if k := slices.IndexFunc(writers, func(w writer) bool { return w == nil }); k >= 0 {
		return nil, fmt.Errorf("the table has no column for the field %s", n.Fields[k].Name)
	}
	return func(out *output, v *batch.Vector, i int) {
		for k, write := range writers {
			write(out, v.Children[sources[k]], i)
		}
	}, nil
}

func (s *Schema) listWriter(n *node, t types.Type, path string) (writer, error) {
	last := len(t.Fields) - 1
	write, err := s.writer(cmp.Or(n.Items, n.Values), t.Fields[last].Type, path+"[]")
	return func(out *output, v *batch.Vector, i int) {
		if count := v.Lists[i].Len(); count > 0 {
			out.long(int64(count))
		}
		for _, k := range v.Lists[i].Rows() {
			if last > 0 && v.Children[0].IsNull(int(k)) {
				out.fail("%s has a NULL key", path)
			} else if last > 0 {
				out.text(v.Children[0].Strings[k])
			}
			write(out, v.Children[last], int(k))
		}
		out.long(0)
	}, err
}

// scalarWriter returns nil if the field cannot hold the column.
func scalarWriter(n *node, t types.Type, path string) writer {
	isBytes := n.Type == "bytes" || n.Type == "fixed"
	switch from, to, suits := units(n, t); {
	case (n.Type == "int" || n.Type == "long") && suits:
		return func(out *output, v *batch.Vector, i int) {
			value, ok := convert(v.Ints[i], to, from)
			if out.long(value); !ok || n.Type == "int" && value != int64(int32(value)) {
				out.fail("%s is too large for an Avro %s", path, n.Type)
			}
		}
	case n.Type == "boolean" && t.Kind == types.KindBoolean:
		return func(out *output, v *batch.Vector, i int) {
			if out.buf = append(out.buf, 0); v.Bools[i] {
				out.buf[len(out.buf)-1] = 1
			}
		}
	case n.Type == "float" && t.Kind == types.KindFloat:
		return func(out *output, v *batch.Vector, i int) {
			out.buf = binary.LittleEndian.AppendUint32(out.buf, math.Float32bits(float32(v.Floats[i])))
		}
	case n.Type == "double" && t.IsApproximate():
		return func(out *output, v *batch.Vector, i int) {
			out.buf = binary.LittleEndian.AppendUint64(out.buf, math.Float64bits(v.Floats[i]))
		}
	case n.Type == "enum" && t.IsText():
		return func(out *output, v *batch.Vector, i int) {
			k := slices.Index(n.Symbols, v.Strings[i])
			if out.long(int64(k)); k < 0 {
				out.fail("%s is %.40q, which is no symbol of the enum %s", path, v.Strings[i], n.Name)
			}
		}
	case isBytes && n.LogicalType == "decimal" && t.Kind == types.KindDecimal && n.Scale == t.Scale && n.Precision >= t.Precision:
		return func(out *output, v *batch.Vector, i int) {
			out.bytesOf(n, string(twosComplement(v.Decimals[i].Big(), n.Size)), path)
		}
	case n.Type == "string" && t.IsText(), isBytes && t.IsBinary():
		return func(out *output, v *batch.Vector, i int) { out.bytesOf(n, v.Strings[i], path) }
	default:
		return nil
	}
}

func (out *output) bytesOf(n *node, value, path string) {
	if n.Type != "fixed" {
		out.text(value)
	} else if out.buf = append(out.buf, value...); len(value) != n.Size {
		out.fail("%s has %d bytes, but its Avro type has %d", path, len(value), n.Size)
	}
}

// twosComplement spells n in at least size bytes.
func twosComplement(n *big.Int, size int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, max(size, n.BitLen()/8+1)))
	}
	digits := twosComplement(n.Not(n), size)
	for i := range digits {
		digits[i] = ^digits[i]
	}
	return digits
}
