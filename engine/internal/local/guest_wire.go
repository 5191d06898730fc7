package local

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/parcel"
)

// wire turns a batch, and the watermark that follows it, into bytes for another
// worker: a head of numbers, a block of the plain columns, and the Go records.
type wire struct {
	columns *checkpoint.Codec
	writer  *parcel.Writer
	reader  *parcel.Reader
	head    []byte
}

func newWire(cells parcel.Cells) *wire {
	return &wire{columns: checkpoint.NewCodec(nil), writer: parcel.NewWriter(cells), reader: parcel.NewReader(cells)}
}

func sortColumns(b *batch.Batch) (plain, records []*batch.Vector) {
	for _, column := range b.Columns {
		if column.Type.Storage() == types.StoreRecord {
			records = append(records, column)
		} else {
			plain = append(plain, column)
		}
	}
	return plain, records
}

// encode takes a batch without a selection, or nil. The parts are valid until the next call.
func (w *wire) encode(b *batch.Batch, watermark int64) (parts [][]byte, _ error) {
	if w.head = binary.AppendVarint(w.head[:0], watermark); b == nil || b.Size == 0 {
		return [][]byte{w.head}, nil
	}
	plain, records := sortColumns(b)
	block, err := w.columns.Encode(plain, b.Rows())
	w.head = appendSteps(appendSteps(appendSteps(w.head, b.Kinds), b.Marks), b.Times)
	w.head = binary.AppendVarint(w.head, int64(len(block)))
	w.writer.Reset()
	for _, column := range records {
		for _, record := range column.Records[:b.Size] {
			w.writer.Write(record)
		}
	}
	values, refusal := w.writer.Message()
	return [][]byte{w.head, block, values}, cmp.Or(err, refusal)
}

// appendSteps writes how far each number lies from the one before, which for times is little.
func appendSteps[T int64 | batch.Kind](data []byte, numbers []T) []byte {
	data, last := binary.AppendVarint(data, int64(len(numbers))), int64(0)
	for _, n := range numbers {
		data, last = binary.AppendVarint(data, int64(n)-last), int64(n)
	}
	return data
}

func readSteps[T int64 | batch.Kind](data *[]byte, numbers []T) []T {
	last := int64(0)
	for range min(readNumber(data), int64(len(*data))) {
		last += readNumber(data)
		numbers = append(numbers, T(last))
	}
	return numbers
}

func readNumber(data *[]byte) int64 {
	n, length := binary.Varint(*data)
	*data = (*data)[max(length, 0):]
	return n
}

// decode resets b to the rows, if there are any.
func (w *wire) decode(data []byte, b *batch.Batch) (watermark int64, _ error) {
	b.Reset(0)
	if watermark = readNumber(&data); len(data) == 0 {
		return watermark, nil
	}
	b.Kinds = readSteps(&data, b.Kinds)
	b.Marks = readSteps(&data, b.Marks)
	b.Times = readSteps(&data, b.Times)
	length := readNumber(&data)
	if length < 0 || length > int64(len(data)) {
		return 0, errors.New("rows were damaged on their way")
	}
	plain, records := sortColumns(b)
	decoded := batch.Batch{Columns: plain}
	err := w.columns.Decode(data[:length], &decoded)
	b.Size = decoded.Size
	w.reader.Reset(data[length:])
	for _, column := range records {
		column.Reset(b.Size)
		for i := range b.Size {
			column.Records[i] = w.reader.Read()
		}
	}
	return watermark, cmp.Or(err, w.reader.Err())
}
