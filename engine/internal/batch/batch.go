package batch

import (
	"math"
	"strings"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/types"
)

// DefaultRows is the usual number of rows in a full batch: enough to spread
// the cost of a call, few enough to stay in a core's cache.
const DefaultRows = 2048

// Watermarks count milliseconds since 1970. These two stand outside time.
const (
	NoWatermark    int64 = math.MinInt64 // nothing is known yet
	FinalWatermark int64 = math.MaxInt64 // the input has ended
)

// Idle is sent in place of a watermark by an input that has fallen silent. It
// holds no other input back until it sends rows or a watermark again.
const Idle = NoWatermark + 1

// NoTime is the timestamp of a record that has none.
const NoTime int64 = math.MinInt64

// Batch is a run of rows. Whoever is handed one borrows it until the call
// returns, and must not change it.
type Batch struct {
	Columns []*Vector
	// Size is the number of positions in each column, selected or not.
	Size int
	// Selection lists the positions that are rows, ascending. Nil means all.
	Selection []int32
	// Kinds holds the change at each position. Empty means all inserts.
	Kinds []Kind
	// Marks holds the watermark that stood when each row was read, in the
	// row's own file or partition. Empty means the stream has no event time.
	Marks []int64
	// Times holds the timestamp of each Go record. Empty means they have none.
	Times []int64
}

// New returns an empty batch with columns of the given types.
func New(columns []types.Type) *Batch {
	return &Batch{Columns: NewVectors(columns)}
}

// Rows returns the positions that are rows. The slice must not be modified.
func (b *Batch) Rows() []int32 {
	if b.Selection != nil {
		return b.Selection
	}
	return All(b.Size)
}

// Len returns the number of rows.
func (b *Batch) Len() int {
	if b.Selection != nil {
		return len(b.Selection)
	}
	return b.Size
}

// Kind returns the change at position i.
func (b *Batch) Kind(i int32) Kind {
	if len(b.Kinds) == 0 {
		return Insert
	}
	return b.Kinds[i]
}

// Mark returns the watermark that stood at position i.
func (b *Batch) Mark(i int32) int64 {
	if len(b.Marks) == 0 {
		return NoWatermark
	}
	return b.Marks[i]
}

// Time returns the timestamp of the record at position i.
func (b *Batch) Time(i int32) int64 {
	if len(b.Times) == 0 {
		return NoTime
	}
	return b.Times[i]
}

// Reset gives b n positions, all of them selected inserts, and reuses its memory.
func (b *Batch) Reset(n int) {
	for _, column := range b.Columns {
		column.Reset(n)
	}
	b.Size, b.Selection, b.Kinds, b.Marks, b.Times = n, nil, b.Kinds[:0], b.Marks[:0], b.Times[:0]
}

// Truncate drops the positions from n on. The batch must have no selection.
func (b *Batch) Truncate(n int) {
	for _, column := range b.Columns {
		column.Truncate(n)
	}
	b.Size, b.Kinds = n, b.Kinds[:min(n, len(b.Kinds))]
	b.Marks, b.Times = b.Marks[:min(n, len(b.Marks))], b.Times[:min(n, len(b.Times))]
}

// Append adds the given rows of src to b, which must have no selection.
func (b *Batch) Append(src *Batch, rows []int32) {
	for c, column := range b.Columns {
		column.Append(src.Columns[c], rows)
	}
	b.Kinds = appendOptional(b.Kinds, b.Size, src.Kinds, rows, Insert)
	b.Marks = appendOptional(b.Marks, b.Size, src.Marks, rows, NoWatermark)
	b.Times = appendOptional(b.Times, b.Size, src.Times, rows, NoTime)
	b.Size += len(rows)
}

// appendOptional appends to a list that is empty while all its size elements
// have the default value.
func appendOptional[T any](dst []T, size int, src []T, rows []int32, byDefault T) []T {
	if len(dst) == 0 && len(src) == 0 {
		return dst
	}
	defaults := size
	if len(src) == 0 {
		defaults += len(rows)
	}
	for len(dst) < defaults {
		dst = append(dst, byDefault)
	}
	if len(src) > 0 {
		dst = Resize(dst, size+len(rows))
		gather(dst[size:], src, rows)
	}
	return dst
}

// Clone returns a copy of b's rows that the caller owns.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Columns: make([]*Vector, len(b.Columns))}
	for c, column := range b.Columns {
		clone.Columns[c] = NewVector(column.Type)
	}
	clone.Append(b, b.Rows())
	return clone
}

// Detach copies b's strings, which may be all that keeps large blocks alive when
// few rows of many are left. It returns b, which the caller must own.
func (b *Batch) Detach() *Batch {
	detach(b.Columns)
	return b
}

func detach(vectors []*Vector) {
	for _, v := range vectors {
		for i, s := range v.Strings {
			v.Strings[i] = strings.Clone(s)
		}
		detach(v.Children)
	}
}

// Pick returns the columns at the given indexes, in a list built on scratch.
func (b *Batch) Pick(indexes []int, scratch []*Vector) []*Vector {
	scratch = scratch[:0]
	for _, c := range indexes {
		scratch = append(scratch, b.Columns[c])
	}
	return scratch
}

var ascending atomic.Pointer[[]int32]

// All returns the positions from 0 to n-1. The slice must not be modified.
func All(n int) []int32 {
	if known := ascending.Load(); known != nil && len(*known) >= n {
		return (*known)[:n:n]
	}
	positions := make([]int32, max(2*n, 2*DefaultRows))
	for i := range positions {
		positions[i] = int32(i)
	}
	ascending.Store(&positions)
	return positions[:n:n]
}

// Stretch reports whether rows are a part of what All has returned, and so follow each
// other from one position up to another. A loop over them then needs no list.
func Stretch(rows []int32) (from, to int, ok bool) {
	known := ascending.Load()
	if len(rows) == 0 || known == nil {
		return 0, 0, false
	}
	from = int(rows[0])
	return from, from + len(rows), uint(from) < uint(len(*known)) && &rows[0] == &(*known)[from]
}

// BytesPerRow estimates the memory of a position, from a few values.
func (b *Batch) BytesPerRow() int64 { return bytesOf(b.Columns) / int64(max(b.Size, 1)) }

// Bytes estimates the memory of the values, from a few.
func (v *Vector) Bytes() int64 { return bytesOf([]*Vector{v}) }

func bytesOf(vectors []*Vector) (bytes int64) {
	const samples = 16
	for _, v := range vectors {
		var text, sampled int64
		for i := 0; i < len(v.Strings); i += len(v.Strings)/samples + 1 {
			text, sampled = text+int64(len(v.Strings[i])), sampled+1
		}
		wide := len(v.Strings) + len(v.Decimals) + len(v.Records)
		bytes += int64(8*(v.Len()+wide)) + text*int64(v.Len())/max(sampled, 1) + bytesOf(v.Children)
	}
	return bytes
}
