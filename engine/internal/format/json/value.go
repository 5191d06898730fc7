package json

import (
	"bytes"
	"math"
	"strconv"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/decimal"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
)

// value reads the value at hand into position i of v, whatever that held before.
func (d *decoder) value(n *node, v *batch.Vector, i int) {
	first := d.peek()
	start, outcome := d.at, field.Stored
	v.ClearNull(i)
	switch {
	case first == 'n':
		d.literal()
		if v.SetNull(i); n.Type.NotNull {
			d.report(misfit{n, missing, start, d.at}, true)
		}
	case n.parser != nil:
		outcome = d.scalar(n.parser, first, v, i)
	case first == '[' && n.Type.Kind == types.KindArray:
		d.array(n, v, i)
	case first == '{' && n.Type.Kind == types.KindRow:
		d.object(n, v.Children, i)
	case first == '{' && n.Type.Kind != types.KindArray:
		d.entries(n, v, i)
	default:
		d.skipValue()
		outcome = field.Unreadable
	}
	if outcome != field.Stored && d.flaw == "" {
		v.SetNull(i)
		d.report(misfit{n, unreadable, start, d.at}, !d.lenient && outcome != field.Overflowed || n.Type.NotNull)
	}
}

func (d *decoder) scalar(p *field.Parser, first byte, v *batch.Vector, i int) field.Outcome {
	switch first {
	case '"':
		return p.ParseKnown(d.text(), d.valid, v, i)
	case '{', '[':
		start := d.at
		if d.skipValue(); d.flaw != "" || !p.Type.IsText() && (d.guessed || p.Type.Kind != types.KindBoolean) {
			return field.Unreadable
		}
		nested := scanner{data: d.data[start:d.at], nonFinite: d.nonFinite}
		d.scratch = d.appendCompact(d.scratch[:0], &nested)
		return p.Parse(d.scratch, v, i)
	}
	literal := d.literal()
	if p.Type.IsBinary() {
		return field.Unreadable
	}
	outcome := p.ParseKnown(literal, true, v, i)
	if outcome == field.Unreadable && !d.guessed && (p.Type.Kind == types.KindInt || p.Type.Kind == types.KindBigInt) {
		return truncate(literal, p.Type, v, i)
	}
	return outcome
}

// truncate reads a number with a fraction or an exponent as an integer, as Flink does.
func truncate(number []byte, t types.Type, v *batch.Vector, i int) field.Outcome {
	f, err := strconv.ParseFloat(field.View(number), 64)
	limit := math.Ldexp(1, t.IntegerBits()-1)
	if err != nil || !bytes.ContainsAny(number, ".eE") || f < -limit || f >= limit {
		return field.Unreadable
	}
	v.Ints[i] = int64(f)
	return field.Stored
}

func (d *decoder) array(n *node, v *batch.Vector, i int) {
	elements := v.Children[0]
	start := elements.Len()
	for more := d.open(']'); more; more = d.next(']') {
		d.value(n.parts[0], elements, elements.Grow(1))
	}
	v.Lists[i] = batch.Range{Start: int32(start), End: int32(elements.Len())}
}

// entries reads an object as a MAP or MULTISET. Of equal keys the last wins.
func (d *decoder) entries(n *node, v *batch.Vector, i int) {
	const mostToSearch = 32
	keys, values := v.Children[0], v.Children[1]
	start := keys.Len()
	var positions map[string]int // made only for a large object
	for more := d.open('}'); more; more = d.next('}') {
		d.peek()
		keyStart, k := d.at, keys.Grow(1)
		if n.parts[0].parser.Parse(d.key(), keys, k) != field.Stored {
			d.report(misfit{n.parts[0], unreadable, keyStart, d.at - 1}, true)
		}
		if d.flaw != "" {
			keys.Truncate(k)
			break
		}
		if k-start == mostToSearch && positions == nil {
			positions = map[string]int{}
			for j := start; j < k; j++ {
				positions[keys.Strings[j]] = j
			}
		}
		if earlier := findKey(keys.Strings[:k+1], start, positions); earlier < k {
			keys.Truncate(k)
			k = earlier
		} else {
			values.Grow(1)
		}
		d.value(n.parts[1], values, k)
	}
	v.Lists[i] = batch.Range{Start: int32(start), End: int32(keys.Len())}
}

// findKey returns the first position from start on that has the last of keys.
func findKey(keys []string, start int, positions map[string]int) int {
	last := len(keys) - 1
	if positions == nil {
		for keys[start] != keys[last] {
			start++
		}
		return start
	}
	if _, ok := positions[keys[last]]; !ok {
		positions[keys[last]] = last
	}
	return positions[keys[last]]
}

// appendCompact writes well-formed JSON again without spaces, for a STRING column.
func (d *decoder) appendCompact(buf []byte, s *scanner) []byte {
	for c := s.peek(); c != 0; c = s.peek() {
		switch c {
		case '"':
			buf = appendString(buf, field.View(s.text()))
		case '{', '}', '[', ']', ',', ':':
			buf = append(buf, c)
			s.at++
		default:
			buf = d.appendLiteral(buf, s.literal())
		}
	}
	return buf
}

// appendLiteral respells a fraction as Flink does, unless the table is guessed: as
// a DECIMAL if any column that is read has one, and otherwise as a DOUBLE.
func (d *decoder) appendLiteral(buf, literal []byte) []byte {
	if d.guessed || !bytes.ContainsAny(literal, ".eE") {
		return append(buf, literal...)
	}
	if f, err := strconv.ParseFloat(field.View(literal), 64); err == nil && !d.readsDecimal {
		return text.AppendFloat(buf, f, 64)
	}
	mantissa, exponent, _ := bytes.Cut(bytes.ToLower(literal), []byte("e"))
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	unscaled, ok := decimal.Parse(string(whole)+string(fraction), types.MaxDecimalPrecision, 0)
	power, err := strconv.ParseInt(string(exponent), 10, 32)
	if !ok || err != nil && len(exponent) > 0 {
		return append(buf, literal...)
	}
	return field.AppendShortDecimal(buf, unscaled, len(fraction)-int(power))
}
