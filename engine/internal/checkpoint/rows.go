package checkpoint

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/govalue"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/packed"
)

// A block is a number of rows, and then each column: its form, the positions of
// its NULLs, and its other values. These are the forms. They are stored, and never change.
const (
	formBool byte = iota + 1
	formInt
	formFloat
	formDecimal
	formString
	formGo
	formRow
	formList
)

var forms = map[types.Storage]byte{
	types.StoreBool: formBool, types.StoreInt: formInt, types.StoreFloat: formFloat, types.StoreDecimal: formDecimal,
	types.StoreString: formString, types.StoreRecord: formGo, types.StoreRow: formRow, types.StoreList: formList,
}

type blockWriter struct {
	values       *govalue.Types
	buf, scratch []byte
}

func (w *blockWriter) number(n int) { w.buf = binary.AppendUvarint(w.buf, uint64(n)) }

func (w *blockWriter) block(b *batch.Batch) error {
	w.buf = w.buf[:0]
	w.number(b.Len())
	return w.columns(b.Columns, b.Rows())
}

func (w *blockWriter) columns(columns []*batch.Vector, rows []int32) error {
	for _, v := range columns {
		form := forms[v.Type.Storage()]
		var scratch []int32
		present := v.WithoutNulls(rows, &scratch)
		w.buf = append(w.buf, form)
		w.number(len(rows) - len(present))
		for k := 0; k < len(rows) && len(present) < len(rows); k++ {
			if v.IsNull(int(rows[k])) {
				w.number(k)
			}
		}
		if err := w.column(form, v, present); err != nil {
			return err
		}
	}
	return nil
}

func (w *blockWriter) column(form byte, v *batch.Vector, rows []int32) (err error) {
	var elements []int32
	for _, i := range rows {
		switch form {
		case formBool:
			w.number(batch.CompareBools(v.Bools[i], false))
		case formInt:
			w.buf = binary.AppendVarint(w.buf, v.Ints[i])
		case formFloat:
			w.buf = binary.LittleEndian.AppendUint64(w.buf, math.Float64bits(v.Floats[i]))
		case formDecimal:
			w.buf = binary.AppendUvarint(binary.AppendVarint(w.buf, v.Decimals[i].Hi), v.Decimals[i].Lo)
		case formString:
			w.number(len(v.Strings[i]))
			w.buf = append(w.buf, v.Strings[i]...)
		case formGo:
			if w.scratch, err = w.values.Append(w.scratch[:0], v.Type.Go, v.Records[i]); err != nil {
				return err
			}
			w.number(len(w.scratch))
			w.buf = append(w.buf, w.scratch...)
		case formList:
			w.number(v.Lists[i].Len())
			elements = append(elements, v.Lists[i].Rows()...)
		}
	}
	if form == formRow {
		elements = rows
	}
	return w.columns(v.Children, elements)
}

var errMisfit = errors.New("its rows do not have the columns that the manifest gives")

// blockReader gives Go values as JSON to a column of text.
type blockReader struct {
	packed.Reader[[]byte]
	values *govalue.Types
	arena  batch.Arena
}

// block adds the rows to b.
func (r *blockReader) block(b *batch.Batch) error {
	first, n := b.Size, int(r.Uint())
	for _, column := range b.Columns {
		column.Grow(n)
	}
	b.Size += n
	if err := r.columns(b.Columns, b.Rows()[first:]); err != nil || !r.Damaged && len(r.Data) == 0 {
		return err
	}
	return errMisfit
}

func (r *blockReader) columns(columns []*batch.Vector, rows []int32) error {
	for _, v := range columns {
		form, want := r.Byte(), forms[v.Type.Storage()]
		if form != want && (form != formGo || want != formString) {
			return errMisfit
		}
		for range min(r.Uint(), uint64(len(rows))) {
			v.SetNull(int(rows[min(r.Uint(), uint64(len(rows)-1))]))
		}
		var scratch []int32
		if err := r.column(form, v, v.WithoutNulls(rows, &scratch)); err != nil {
			return err
		}
	}
	return nil
}

func (r *blockReader) column(form byte, v *batch.Vector, rows []int32) (err error) {
	var elements []int32
	for _, i := range rows {
		switch form {
		case formBool:
			v.Bools[i] = r.Uint() != 0
		case formInt:
			v.Ints[i] = r.Int()
		case formFloat:
			v.Floats[i] = r.Float()
		case formDecimal:
			v.Decimals[i] = decimal.Value{Hi: r.Int(), Lo: r.Uint()}
		case formString:
			v.Strings[i] = r.arena.Copy(r.Text())
		case formGo:
			if data := string(r.Text()); v.Type.Go == nil {
				v.Strings[i] = govalue.JSON(data)
			} else if v.Records[i], err = r.values.Read(data, v.Type.Go); err != nil {
				return err
			}
		case formList:
			v.NewList(int(i), int(r.Uint()))
			elements = append(elements, v.Lists[i].Rows()...)
		}
	}
	if form == formRow {
		elements = rows
	}
	return r.columns(v.Children, elements)
}
