package field

import (
	"encoding/binary"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// Cell is the range of a value in a text.
type Cell struct{ Start, End uint32 }

// Null is the cell of a value that is NULL. Its length is out of every range.
var Null = Cell{Start: 1}

// In returns the cell's part of text.
func (c Cell) In(text []byte) []byte { return text[c.Start:c.End] }

// Fill stores cells[i] at position i of v, from position from on. It stops at the
// first value that is not Stored, and returns its position or else len(cells).
// The text must have format.Slack spare bytes; valid promises that it is UTF-8.
func (p *Parser) Fill(text []byte, valid bool, cells []Cell, v *batch.Vector, from int) (int, Outcome) {
	for i := from; ; i++ {
		if i += p.fillPlain(text, valid, cells[i:], v, i); i == len(cells) {
			return i, Stored
		}
		if cells[i] == Null {
			v.SetNull(i)
		} else if outcome := p.Parse(cells[i].In(text), v, i); outcome != Stored {
			return i, outcome
		}
	}
}

// fillPlain stores values for as long as they have their type's plainest
// spelling, on which all rules agree, and returns how many it stored.
func (p *Parser) fillPlain(text []byte, valid bool, cells []Cell, v *batch.Vector, at int) int {
	switch {
	case p.Type.IsInteger():
		return p.fillIntegers(text, cells, v.Ints[at:])
	case p.Type.IsTimestamp():
		return p.fillTimestamps(text, cells, v.Ints[at:])
	case p.Type.IsText() && valid:
		return p.fillStrings(text, cells, v.Strings[at:])
	case p.Type.Kind == types.KindDouble && !p.Numbers.DecimalComma:
		return fillDoubles(text, cells, v.Floats[at:])
	}
	return 0
}

func (p *Parser) fillIntegers(text []byte, cells []Cell, out []int64) int {
	out, text = out[:len(cells)], text[:cap(text)]
	most := uint64(p.most)
	for i, cell := range cells {
		length := cell.End - cell.Start
		word := binary.LittleEndian.Uint64(text[cell.Start:])
		if length-1 < 8 && (byte(word) != '0' || length == 1) {
			if n, ok := eightDigits(word, length); ok && n <= most {
				out[i] = int64(n)
				continue
			}
		}
		if cell == Null {
			return i
		}
		n, ok := plainInteger(cell.In(text))
		if !ok || n < p.least || n > p.most {
			return i
		}
		out[i] = n
	}
	return len(cells)
}

func (p *Parser) fillTimestamps(text []byte, cells []Cell, out []int64) int {
	out = out[:len(cells)]
	for i, cell := range cells {
		if cell == Null {
			return i
		}
		ticks, ok := p.stamps.read(cell.In(text))
		if !ok {
			return i
		}
		out[i] = ticks
	}
	return len(cells)
}

func (p *Parser) fillStrings(text []byte, cells []Cell, out []string) int {
	out = out[:len(cells)]
	for i, cell := range cells {
		if cell == Null {
			return i
		}
		out[i] = p.arena.Copy(cell.In(text))
	}
	return len(cells)
}

func fillDoubles(text []byte, cells []Cell, out []float64) int {
	out = out[:len(cells)]
	for i, cell := range cells {
		if cell == Null {
			return i
		}
		f, ok := plainDouble(View(cell.In(text)))
		if !ok {
			return i
		}
		out[i] = f
	}
	return len(cells)
}
