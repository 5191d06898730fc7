package datetime

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Dialect is one of Java's two pattern languages. Flink uses both.
type Dialect uint8

// The dialects.
const (
	// Modern is DateTimeFormatter. It reads strictly.
	Modern Dialect = iota
	// Legacy is SimpleDateFormat. It reads numbers of any width, carries a field
	// that is out of range into the next, and ignores trailing text.
	Legacy
)

// Pattern is a compiled pattern such as yyyy-MM-dd. Names are in English, and
// weeks are those of the United States. It is safe for concurrent use.
type Pattern struct {
	dialect Dialect
	items   []item
}

// item is a run of one letter, a bracket of an optional section, or else text.
type item struct {
	letter byte
	width  int
	text   string
	// reserved is the total width of the numbers that follow with nothing between.
	reserved int
}

// Compile reads a pattern.
func Compile(source string, dialect Dialect) (*Pattern, error) {
	p := &Pattern{dialect: dialect}
	for depth := 0; source != ""; {
		next, rest, err := p.cutItem(source)
		switch next.letter {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth < 0 {
			err = errors.New("a ] has no [")
		}
		if err != nil {
			return nil, err
		}
		p.items, source = append(p.items, next), rest
	}
	for i := len(p.items) - 2; i >= 0; i-- {
		if next := p.items[i+1]; p.isNumber(next) {
			p.items[i].reserved = next.width + next.reserved
		}
	}
	return p, nil
}

func (p *Pattern) cutItem(source string) (it item, rest string, err error) {
	c := source[0]
	switch {
	case c == '\'':
		return cutQuoted(source[1:])
	case p.dialect == Modern && (c == '[' || c == ']'):
		return item{letter: c}, source[1:], nil
	case p.dialect == Modern && (c == '{' || c == '}' || c == '#'):
		return it, "", fmt.Errorf("%c is reserved", c)
	case c|0x20-'a' >= 26:
		return item{text: source[:1]}, source[1:], nil
	}
	rest = strings.TrimLeft(source, source[:1])
	it = item{letter: c, width: len(source) - len(rest)}
	switch widest := p.widest(c); {
	case widest == 0:
		err = fmt.Errorf("the letter %c is not supported", c)
	case it.width > widest:
		err = fmt.Errorf("the letter %c is repeated too often", c)
	case c == 'z' && it.width > 3:
		err = errors.New("the full names of time zones are not supported")
	}
	return it, rest, err
}

// cutQuoted reads what follows an opening quote. Two quotes stand for one.
func cutQuoted(source string) (it item, rest string, err error) {
	if rest, ok := strings.CutPrefix(source, "'"); ok {
		return item{text: "'"}, rest, nil
	}
	for {
		part, rest, ok := strings.Cut(source, "'")
		if !ok {
			return it, "", errors.New("a quote is not closed")
		}
		it.text += part
		if source, ok = strings.CutPrefix(rest, "'"); !ok {
			return it, rest, nil
		}
		it.text += "'"
	}
}

// widest returns how often a letter may be repeated, which is 0 if it is unknown.
func (p *Pattern) widest(letter byte) int {
	among := func(letters string) bool { return strings.IndexByte(letters, letter) >= 0 }
	switch {
	case p.dialect == Legacy && letter == 'X':
		return 3
	case p.dialect == Legacy && among("GyYMLwWDdFEuaHkKhmsSzZ"):
		return math.MaxInt
	case p.dialect == Legacy:
		return 0
	case among("aWF"):
		return 1
	case among("dHkKhmswV"):
		return 2
	case letter == 'D':
		return 3
	case among("GMLQqEecXxZzO"):
		return 5
	case letter == 'S':
		return 9
	case among("yuYnNA"):
		return 19
	}
	return 0
}

func (p *Pattern) isNumber(it item) bool {
	switch it.letter {
	case 'M', 'L', 'Q', 'q', 'e', 'c':
		return it.width <= 2
	case 0, '[', ']', 'G', 'E', 'a':
		return false
	}
	return !it.isZone()
}

func (it item) isZone() bool { return strings.IndexByte("XxZzVO", it.letter) >= 0 }

func (p *Pattern) isYear(it item) bool {
	return it.letter == 'y' || it.letter == 'Y' || it.letter == 'u' && p.dialect == Modern
}

// HasZone reports whether the pattern shows a time zone or an offset.
func (p *Pattern) HasZone() bool { return slices.ContainsFunc(p.items, item.isZone) }
