package avro

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
)

// Reader reads the messages of one schema into some columns, which it finds by
// name. One that the schema lacks is NULL.
type Reader struct {
	read reader
	in   input
	row  batch.Vector
}

// reader reads a value into position i of v.
type reader func(in *input, v *batch.Vector, i int)

// NewReader fails if a column cannot hold its field.
func (s *Schema) NewReader(columns []types.Field) (*Reader, error) {
	read, err := s.reader(s.root, types.Row(columns...).Required(), "")
	return &Reader{read: read}, err
}

// Read reads a message into position i of the columns.
func (r *Reader) Read(message []byte, columns []*batch.Vector, i int) error {
	const spareItems = 1 << 16
	r.in.data, r.in.err, r.in.items, r.row.Children = message, nil, len(message)+spareItems, columns
	if r.read(&r.in, &r.row, i); len(r.in.data) > 0 {
		r.in.fail("%d bytes follow the record", len(r.in.data))
	}
	return r.in.err
}

func (s *Schema) reader(n *node, t types.Type, path string) (reader, error) {
	switch n = s.resolve(n); {
	case n.Type == "union":
		return s.unionReader(n, t, path)
	case n.Type == "null" && t.NotNull:
		return func(in *input, _ *batch.Vector, _ int) {
			in.fail("%s is null, but declared NOT NULL", cmp.Or(path, "the record"))
		}, nil
	case n.Type == "null":
		return func(_ *input, v *batch.Vector, i int) { v.SetNull(i) }, nil
	case n.Type == "record" && t.Kind == types.KindRow:
		return s.recordReader(n, t, path)
	case n.Type == "array" && t.Kind == types.KindArray, n.Type == "map" && isMap(t):
		return s.listReader(n, t, path)
	}
	if read := scalarReader(n, t, path); read != nil {
		return read, nil
	}
	return nil, misfit(n, t, path)
}

// unionReader fails on a branch that does not suit only when a message takes it,
// unless there is no other.
func (s *Schema) unionReader(n *node, t types.Type, path string) (reader, error) {
	branches := make([]reader, len(n.Branches))
	for k := range branches {
		read, err := s.reader(&n.Branches[k], t, path)
		if err != nil && s.withoutNull(n) != n {
			return nil, err
		} else if err != nil {
			read = func(in *input, _ *batch.Vector, _ int) { in.fail("%w", err) }
		}
		branches[k] = read
	}
	return func(in *input, v *batch.Vector, i int) {
		if k, ok := in.choice(len(branches)); ok {
			branches[k](in, v, i)
		}
	}, nil
}

func (s *Schema) recordReader(n *node, t types.Type, path string) (reader, error) {
	readers, targets := make([]reader, len(n.Fields)), make([]int, len(n.Fields))
	var absent []int
	for c, column := range t.Fields {
		name := strings.TrimPrefix(path+"."+column.Name, ".")
		k := fieldNamed(n, column.Name)
		if k < 0 && column.Type.NotNull {
			return nil, fmt.Errorf("%s is NOT NULL, but the schema has no such field", name)
		} else if k < 0 {
			absent = append(absent, c)
			continue
		}
		read, err := s.reader(&n.Fields[k].Type, column.Type, name)
		if err != nil {
			return nil, err
		}
		readers[k], targets[k] = read, c
	}
	return func(in *input, v *batch.Vector, i int) {
		for k, read := range readers {
			if read == nil {
				s.skip(in, &n.Fields[k].Type, 0)
			} else {
				read(in, v.Children[targets[k]], i)
			}
		}
		for _, c := range absent {
			v.Children[c].SetNull(i)
		}
	}, nil
}

func fieldNamed(n *node, name string) int {
	for k := range n.Fields {
		if n.Fields[k].Name == name {
			return k
		}
	}
	return -1
}

func (s *Schema) listReader(n *node, t types.Type, path string) (reader, error) {
	last, readKey := len(t.Fields)-1, scalarReader(&node{Type: "string"}, types.String, path)
	read, err := s.reader(cmp.Or(n.Items, n.Values), t.Fields[last].Type, path+"[]")
	return func(in *input, v *batch.Vector, i int) {
		start := v.Children[0].Len()
		for count := in.block(); count > 0; count = in.block() {
			for k := v.NewList(i, count); count > 0 && in.err == nil; k, count = k+1, count-1 {
				if last > 0 {
					readKey(in, v.Children[0], k)
				}
				read(in, v.Children[last], k)
			}
		}
		v.Lists[i] = batch.Range{Start: int32(start), End: int32(v.Children[0].Len())}
	}, err
}

// scalarReader returns nil if the column cannot hold the field.
func scalarReader(n *node, t types.Type, path string) reader {
	isInteger, isBytes := n.Type == "int" || n.Type == "long", n.Type == "bytes" || n.Type == "fixed"
	switch {
	case n.Type == "boolean" && t.Kind == types.KindBoolean:
		return func(in *input, v *batch.Vector, i int) { v.Bools[i] = in.take(1)[0] != 0 }
	case isInteger && t.Kind == types.KindDouble:
		return func(in *input, v *batch.Vector, i int) { v.Floats[i] = float64(in.long()) }
	case isInteger:
		return integerReader(n, t, path)
	case n.Type == "float" && t.IsApproximate():
		return func(in *input, v *batch.Vector, i int) {
			v.Floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(in.take(4))))
		}
	case n.Type == "double" && t.Kind == types.KindDouble:
		return func(in *input, v *batch.Vector, i int) {
			v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(in.take(8)))
		}
	case n.Type == "enum" && t.IsText():
		return func(in *input, v *batch.Vector, i int) {
			if k, ok := in.choice(len(n.Symbols)); ok {
				v.Strings[i] = n.Symbols[k]
			}
		}
	case isBytes && n.LogicalType == "decimal" && t.Kind == types.KindDecimal:
		return decimalReader(n, t, path)
	case (isBytes || n.Type == "string") && (t.IsBinary() || t.IsText() && n.LogicalType != "decimal"):
		isText := t.IsText()
		return func(in *input, v *batch.Vector, i int) {
			if v.Strings[i] = in.arena.Copy(in.bytesOf(n)); isText && !utf8.ValidString(v.Strings[i]) {
				in.fail("%s is not UTF-8 text", path)
			}
		}
	default:
		return nil
	}
}

func integerReader(n *node, t types.Type, path string) reader {
	from, to, suits := units(n, t)
	if !suits {
		return nil
	}
	spareBits := 0
	if t.IsInteger() {
		spareBits = 64 - t.IntegerBits()
	} else if !t.IsTimestamp() {
		spareBits = 32
	}
	return func(in *input, v *batch.Vector, i int) {
		stored := in.long()
		value, ok := stored, true
		if from != to {
			value, ok = convert(stored, from, to)
		}
		if v.Ints[i] = value; !ok || value<<spareBits>>spareBits != value {
			in.fail("%s is %d, which %s cannot hold", path, stored, t)
		}
	}
}

func decimalReader(n *node, t types.Type, path string) reader {
	return func(in *input, v *batch.Vector, i int) {
		digits := in.bytesOf(n)
		unscaled := new(big.Int).SetBytes(digits)
		if len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
		value, fits := decimal.FromBig(unscaled)
		value, rescaled := decimal.Rescale(value, n.Scale, t.Scale)
		if v.Decimals[i] = value; !fits || !rescaled || !value.Fits(t.Precision) {
			in.fail("%s has more digits than %s can hold", path, t)
		}
	}
}
