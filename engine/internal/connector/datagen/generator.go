package datagen

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// generator makes the value at position i of v.
type generator func(d *draw, v *batch.Vector, i int)

// draw is what generators work with while they fill one batch.
type draw struct {
	*rand.Rand
	row     int64 // counts from 0
	now     time.Time
	zone    *time.Location
	arena   batch.Arena
	scratch []byte
}

// fieldOptions reads the options of a column, or of a part of one.
type fieldOptions struct {
	*connector.Options
	prefix string
	t      types.Type
	site   diag.Span
	// rows is the table's length, which a sequence may shorten.
	rows *int64
}

func (f fieldOptions) column() (generator, error) {
	if f.Choice(f.prefix+"kind", "random", "sequence") == "sequence" {
		return f.sequence(), nil
	}
	return f.nullable()
}

func (f fieldOptions) nullable() (generator, error) {
	g, err := f.random()
	rate := f.float("null-rate", 0)
	switch {
	case rate < 0 || rate > 1:
		f.Reject(f.prefix+"null-rate", "from 0 to 1")
	case rate > 0 && f.t.NotNull:
		f.Reject(f.prefix+"null-rate", "0 for a NOT NULL column")
	case rate > 0:
		return func(d *draw, v *batch.Vector, i int) {
			if g(d, v, i); d.Float64() < rate {
				v.SetNull(i)
			}
		}, err
	}
	return g, err
}

func (f fieldOptions) float(key string, byDefault float64) float64 {
	option, given := f.Lookup(f.prefix + key)
	if !given {
		return byDefault
	}
	value, err := strconv.ParseFloat(option.Value, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		f.Reject(option.Key, "a number")
		return byDefault
	}
	return value
}

// limits returns the range of whole numbers that the column can hold.
func (f fieldOptions) limits() (least, most int64) {
	switch {
	case f.t.IsInteger():
		least = -1 << (f.t.IntegerBits() - 1)
		return least, -(least + 1)
	case f.t.Kind == types.KindDecimal && f.t.Precision-f.t.Scale <= 18:
		most = int64(math.Pow10(f.t.Precision-f.t.Scale)) - 1
		return -most, most
	}
	return math.MinInt64, math.MaxInt64
}

// wholeRange reads the two options that bound a range of whole numbers.
func (f fieldOptions) wholeRange(lowKey, highKey string, low, high int64) (int64, int64) {
	least, most := f.limits()
	read := func(key string, byDefault int64) int64 {
		n := f.Int(f.prefix+key, byDefault)
		if n < least || n > most {
			f.Reject(f.prefix+key, "within the range of "+f.t.String())
		}
		return n
	}
	if low, high = read(lowKey, low), read(highKey, high); low > high {
		f.Reject(f.prefix+lowKey, "at most "+strconv.FormatInt(high, 10))
	}
	return low, high
}

func (f fieldOptions) sequence() generator {
	if !f.t.IsNumeric() && !f.t.IsText() && !f.t.IsBinary() {
		f.Reject(f.prefix+"kind", "'random' for a column of type "+f.t.String())
	}
	f.Required(f.prefix + "start")
	f.Required(f.prefix + "end")
	start, end := f.wholeRange("start", "end", 0, 0)
	*f.rows = min(*f.rows, int64(min(uint64(end-start), endless-2))+1)
	return func(d *draw, v *batch.Vector, i int) {
		switch n := start + d.row; {
		case f.t.IsInteger():
			v.Ints[i] = n
		case f.t.Kind == types.KindFloat:
			v.Floats[i] = float64(float32(n))
		case f.t.Kind == types.KindDouble:
			v.Floats[i] = float64(n)
		case f.t.Kind == types.KindDecimal:
			v.Decimals[i], _ = decimal.Rescale(decimal.FromInt64(n), 0, f.t.Scale)
		case f.t.IsText():
			d.scratch = strconv.AppendInt(d.scratch[:0], n, 10)
			v.Strings[i] = d.arena.Copy(d.scratch)
		default:
			d.scratch = binary.BigEndian.AppendUint64(d.scratch[:0], uint64(n))
			v.Strings[i] = d.arena.Copy(d.scratch)
		}
	}
}
