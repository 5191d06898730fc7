package message

import (
	"context"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// raw makes a message the value of one column. Nil is NULL.
type raw struct {
	column types.Field
	// size is the length of a number, or 0.
	size         int
	littleEndian bool
}

func declaredRaw(t connector.Table, o *connector.Options) (Format, error) {
	o.Choice("raw.charset", "UTF-8")
	f := raw{littleEndian: o.Choice("raw.endianness", "big-endian", "little-endian") == "little-endian"}
	if len(t.Columns) == 1 {
		f.column = t.Columns[0]
		f.size = map[types.Kind]int{
			types.KindBoolean: 1, types.KindTinyInt: 1, types.KindSmallInt: 2, types.KindInt: 4, types.KindBigInt: 8, types.KindFloat: 4, types.KindDouble: 8,
		}[f.column.Type.Kind]
	}
	if f.size == 0 && !f.column.Type.IsText() && !f.column.Type.IsBinary() {
		return nil, diag.Errorf(t.Span, diag.Invalid, "the raw format needs exactly one column, of text, bytes, BOOLEAN, an integer, FLOAT or DOUBLE").
			Hintf("take it apart in computed columns, or use another format")
	}
	return f, nil
}

func (raw) Updating() bool { return false }

func (f raw) NewDecoder(context.Context, []int) Decoder {
	var arena batch.Arena
	return func(run Run, rows *Rows, _ *account.Ledger) error {
		rows.Batch.Reset(len(run.Data))
		rows.Origins, rows.Done = append(rows.Origins, batch.All(len(run.Data))...), len(run.Data)
		for i := 0; i < len(run.Data) && len(rows.Columns) > 0; i++ {
			if flaw := f.store(run.Data[i], rows.Columns[0], i, &arena); flaw != "" {
				rows.Done = i
				return diag.Errorf(diag.Span{}, diag.Data, "%s %s, so it is no %s", run.Name(i), flaw, f.column.Type.Summary()).
					Hintf("declare %s as BYTES", f.column.Name)
			}
		}
		return nil
	}
}

func (f raw) store(message []byte, v *batch.Vector, i int, arena *batch.Arena) (flaw string) {
	switch {
	case message == nil && f.column.Type.NotNull:
		return "is null"
	case message == nil:
		v.SetNull(i)
	case f.size == 0 && v.Type.IsText() && !utf8.Valid(message):
		return "is not UTF-8"
	case f.size == 0:
		v.Strings[i] = arena.Copy(message)
	case len(message) != f.size:
		return fmt.Sprintf("has %d bytes", len(message))
	default:
		var bits uint64
		for k, b := range message {
			bits |= uint64(b) << f.shift(k)
		}
		storeBits(bits, v, i)
	}
	return ""
}

// shift returns the place within a number of its k-th byte.
func (f raw) shift(k int) int {
	if f.littleEndian {
		return 8 * k
	}
	return 8 * (f.size - 1 - k)
}

func storeBits(bits uint64, v *batch.Vector, i int) {
	switch v.Type.Kind {
	case types.KindBoolean:
		v.Bools[i] = bits != 0
	case types.KindFloat:
		v.Floats[i] = float64(math.Float32frombits(uint32(bits)))
	case types.KindDouble:
		v.Floats[i] = math.Float64frombits(bits)
	default:
		v.Ints[i] = v.Type.Wrap(int64(bits))
	}
}

func bitsOf(v *batch.Vector, i int) uint64 {
	switch v.Type.Kind {
	case types.KindBoolean:
		if v.Bools[i] {
			return 1
		}
		return 0
	case types.KindFloat:
		return uint64(math.Float32bits(float32(v.Floats[i])))
	case types.KindDouble:
		return math.Float64bits(v.Floats[i])
	default:
		return uint64(v.Ints[i])
	}
}

func (f raw) NewEncoder(context.Context, string) (Encoder, error) {
	return func(buf []byte, b *batch.Batch, row int32) ([]byte, error) {
		v := b.Columns[0]
		switch {
		case v.IsNull(int(row)):
			return nil, nil
		case f.size == 0:
			return append(buf, v.Strings[row]...), nil
		}
		for k := range f.size {
			buf = append(buf, byte(bitsOf(v, int(row))>>f.shift(k)))
		}
		return buf, nil
	}, nil
}
