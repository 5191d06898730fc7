package datagen

import (
	"math"
	"strconv"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const (
	defaultTextLength       = 100
	defaultCollectionLength = 3
	// mostLength keeps a batch of long values within memory.
	mostLength = 1 << 16
)

func (f fieldOptions) random() (generator, error) {
	switch t := f.t; {
	case t.Kind == types.KindBoolean:
		return func(d *draw, v *batch.Vector, i int) { v.Bools[i] = d.Uint64()&1 == 1 }, nil
	case t.IsInteger():
		return f.integers(f.limits()), nil
	case t.Kind == types.KindIntervalMonths:
		return f.integers(0, 120_000), nil
	case t.Kind == types.KindIntervalMillis:
		return f.integers(math.MinInt64, math.MaxInt64), nil
	case t.IsNumeric():
		return f.fractions(), nil
	case t.IsText() || t.IsBinary():
		return f.texts(), nil
	case t.IsTimestamp():
		return f.timestamps(), nil
	case t.Kind == types.KindDate:
		return func(d *draw, v *batch.Vector, i int) {
			v.Ints[i] = datetime.FloorDiv(datetime.ToWall(d.now.UnixMilli(), d.zone), datetime.MillisPerDay)
		}, nil
	case t.Kind == types.KindTime:
		unit := int64(math.Pow10(3 - min(t.Precision, 3)))
		return func(d *draw, v *batch.Vector, i int) {
			v.Ints[i] = datetime.FloorMod(datetime.ToWall(d.now.UnixMilli(), d.zone), datetime.MillisPerDay) / unit * unit
		}, nil
	case len(t.Fields) > 0:
		return f.nested()
	}
	return nil, diag.Errorf(f.site, diag.Type, "datagen cannot make values of type %s", f.t)
}

func (f fieldOptions) integers(least, most int64) generator {
	least, most = f.wholeRange("min", "max", least, most)
	count := uint64(most-least) + 1
	if count == 0 {
		return func(d *draw, v *batch.Vector, i int) { v.Ints[i] = int64(d.Uint64()) }
	}
	return func(d *draw, v *batch.Vector, i int) { v.Ints[i] = least + int64(d.Uint64N(count)) }
}

// fractions makes FLOAT, DOUBLE and DECIMAL values. As in Flink, they are not
// negative unless min says so.
func (f fieldOptions) fractions() generator {
	t, limit := f.t, math.MaxFloat64
	switch t.Kind {
	case types.KindFloat:
		limit = math.MaxFloat32
	case types.KindDecimal:
		limit = math.Pow10(t.Precision-t.Scale) * (1 - math.Pow10(-min(t.Precision, 15)))
	}
	least, most := max(f.float("min", 0), -limit), min(f.float("max", limit), limit)
	if least > most {
		key := f.prefix + "min"
		if _, given := f.Lookup(key); !given {
			f.Required(key)
		}
		f.Reject(key, "at most "+strconv.FormatFloat(most, 'g', -1, 64))
	}
	return func(d *draw, v *batch.Vector, i int) {
		share := d.Float64()
		switch x := min(max(least*(1-share)+most*share, least), most); t.Kind {
		case types.KindDecimal:
			v.Decimals[i], _ = decimal.FromFloat64(x, t.Precision, t.Scale)
		case types.KindFloat:
			v.Floats[i] = float64(float32(x))
		default:
			v.Floats[i] = x
		}
	}
}

func (f fieldOptions) length(byDefault, most int) int {
	most = min(most, mostLength)
	n := f.Int(f.prefix+"length", int64(min(byDefault, most)))
	if n < 0 || n > int64(most) {
		f.Reject(f.prefix+"length", "from 0 to "+strconv.Itoa(most))
	}
	return int(n)
}

func (f fieldOptions) texts() generator {
	length, varies := f.t.Precision, false
	if f.t.Kind == types.KindVarchar || f.t.Kind == types.KindVarbinary {
		if length == types.MaxLength {
			length = defaultTextLength
		}
		length, varies = f.length(length, f.t.Precision), f.Bool(f.prefix+"var-len")
	}
	isText := f.t.IsText()
	return func(d *draw, v *batch.Vector, i int) {
		n := length
		if varies && n > 0 {
			n = 1 + d.IntN(n)
		}
		d.scratch = batch.Resize(d.scratch, n)
		var random uint64
		for k := range d.scratch {
			if random >>= 8; k%8 == 0 {
				random = d.Uint64()
			}
			if d.scratch[k] = byte(random); isText {
				d.scratch[k] = "0123456789abcdef"[random%16]
			}
		}
		v.Strings[i] = d.arena.Copy(d.scratch)
	}
}

func (f fieldOptions) timestamps() generator {
	past, ok := config.ParseDuration(f.Text(f.prefix+"max-past", "0"))
	if !ok {
		f.Reject(f.prefix+"max-past", "a duration such as '500 ms', '5 s' or '1 h'")
	}
	return func(d *draw, v *batch.Vector, i int) {
		millis := d.now.UnixMilli() - d.Int64N(past.Milliseconds()+1)
		if f.t.Kind == types.KindTimestamp {
			millis = datetime.ToWall(millis, d.zone)
		}
		v.Ints[i], _ = datetime.FromTime(f.t, time.UnixMilli(millis))
	}
}

func (f fieldOptions) nested() (generator, error) {
	var parts []generator
	for k, part := range f.t.Fields {
		inner := f
		inner.prefix, inner.t = f.prefix+part.Name+".", part.Type
		if f.t.Kind == types.KindMultiset && k == 1 {
			parts = append(parts, func(d *draw, v *batch.Vector, i int) { v.Ints[i] = 1 + d.Int64N(10) })
			continue
		}
		g, err := inner.nullable()
		if err != nil {
			return nil, err
		}
		parts = append(parts, g)
	}
	fill := func(d *draw, v *batch.Vector, i int) {
		for c, g := range parts {
			g(d, v.Children[c], i)
		}
	}
	if f.t.Kind == types.KindRow {
		return fill, nil
	}
	length := f.length(defaultCollectionLength, mostLength)
	return func(d *draw, v *batch.Vector, i int) {
		v.NewList(i, 0)
		for range length {
			k := v.Children[0].Len()
			for _, child := range v.Children {
				child.Grow(1)
			}
			if fill(d, v, k); len(parts) == 2 && repeatsKey(v.Children[0], int(v.Lists[i].Start), k) {
				v.Children[0].Truncate(k)
				v.Children[1].Truncate(k)
			}
		}
		v.Lists[i].End = int32(v.Children[0].Len())
	}, nil
}

// repeatsKey reports whether the key at position k is among those from start on.
func repeatsKey(keys *batch.Vector, start, k int) bool {
	for j := start; j < k; j++ {
		if batch.Compare(keys, j, keys, k) == 0 {
			return true
		}
	}
	return false
}
