package field

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
)

// Guess narrows down a column's type as it is shown the column's values. Each
// reading stays open until a value rules it out.
type Guess struct {
	prefs *Preferences

	values               int
	nullWord             string // the first one seen
	notBoolean, notTime  bool
	timeNanos            fractionGuess
	point, comma         numberGuess
	dayFirst, monthFirst momentGuess
	// Examples of values that two open readings would read differently.
	twoNumbers, twoDates string
	sameBothWays         bool // twoDates is like 01/01/2024, a poor example
	shortYears           shortYearGuess
	// otherOrder is a date whose day and month cannot stand as in those before it.
	otherOrder string
}

// NewGuess returns a guess that has seen nothing.
func NewGuess(prefs *Preferences) *Guess {
	g := &Guess{prefs: prefs}
	g.point.out, g.comma.out = prefs.DecimalMark == ",", prefs.DecimalMark == "."
	return g
}

// IsText reports whether every type but STRING is ruled out.
func (g *Guess) IsText() bool {
	return g.notBoolean && g.notTime && g.point.out && g.comma.out && g.dayFirst.out && g.monthFirst.out
}

// IsEmpty reports whether the guess has seen no value.
func (g *Guess) IsEmpty() bool { return g.values == 0 }

// Add shows the guess a value that may be of any type.
func (g *Guess) Add(s string) { g.add(s, false) }

// add takes a real number of a sheet to fit either decimal mark.
func (g *Guess) add(s string, isReal bool) {
	if s = strings.TrimSpace(s); g.admit(s) {
		g.notBoolean = g.notBoolean || !isAny(s, "true", "false")
		g.addNumber(s, isReal)
		g.addTime(s)
	}
}

// AddQuoted shows the guess a value that its file marks as text, as JSON does.
// It may still be a date or a time.
func (g *Guess) AddQuoted(s string) {
	if s = strings.TrimSpace(s); g.admit(s) {
		g.notBoolean, g.point.out, g.comma.out = true, true, true
		g.addTime(s)
	}
}

func (g *Guess) admit(s string) bool {
	g.shortYears.add(s)
	switch {
	case s == "" || g.IsText():
		return false
	case isNullWord(s):
		if g.nullWord == "" {
			g.nullWord = strings.Clone(s)
		}
		return false
	}
	g.values++
	return true
}

func (g *Guess) addNumber(s string, isReal bool) {
	withComma := s
	if isReal {
		withComma = strings.Replace(s, ".", ",", 1)
	}
	asPoint, asComma := g.point.add(s, false), g.comma.add(withComma, true)
	if !g.point.out && !g.comma.out && g.twoNumbers == "" && asPoint.fraction != asComma.fraction {
		g.twoNumbers = strings.Clone(s)
	}
}

func (g *Guess) addTime(s string) {
	if !g.notTime {
		nanos, rest, ok := cutClock(s)
		g.timeNanos.add(nanos)
		g.notTime = !ok || rest != "" || g.timeNanos > 3
	}
	style := g.prefs.Dates
	if style.pattern != "" {
		g.dayFirst.add(s, style)
		g.monthFirst.out = true
		return
	}
	if g.dayFirst.out != g.monthFirst.out {
		_, asDay := readMoment(s, DateStyle{order: dayFirst})
		if _, asMonth := readMoment(s, DateStyle{order: monthFirst}); asDay != asMonth && asDay == g.dayFirst.out {
			g.otherOrder = strings.Clone(s)
		}
	}
	g.dayFirst.add(s, DateStyle{order: dayFirst})
	if year, _ := cutDigits(s); len(year) == 4 && !g.dayFirst.out {
		g.monthFirst.note(g.dayFirst.last, true) // both read it alike
		return
	}
	g.monthFirst.add(s, DateStyle{order: monthFirst})
	if !g.dayFirst.out && !g.monthFirst.out && (g.twoDates == "" || g.sameBothWays) {
		if _, clear := readMoment(s, DateStyle{}); !clear {
			g.twoDates, g.sameBothWays = strings.Clone(s), g.dayFirst.last.days == g.monthFirst.last.days
		}
	}
}

// fractionGuess is the most digits that a fraction of a second has needed.
type fractionGuess int

func (f *fractionGuess) add(nanos int64) {
	for nanos%powersOfTen[9-*f] != 0 {
		*f += 3
	}
}

// numberGuess is the reading of a column as numbers in one style.
type numberGuess struct {
	out bool
	// What some value has had.
	digits, grouped, fractional, exponent, beyondInt, beyondDouble bool
	// The most digits before and after the point.
	whole, scale int
	// ledger is the first negative number that was not written with a leading minus.
	ledger string
}

func (g *numberGuess) add(s string, decimalComma bool) numeral {
	if g.out {
		return numeral{}
	}
	n, ok := readNumeral(s, NumberStyle{DecimalComma: decimalComma, Grouped: true, Ledger: true})
	if !ok || n.isCode() {
		_, isWord := floatWord(s)
		g.out, g.fractional, g.exponent = !isWord, true, true
		return numeral{}
	}
	if n.ledger && g.ledger == "" {
		g.ledger = strings.Clone(s)
	}
	g.digits, g.grouped = g.digits || !n.ledger, g.grouped || n.grouped
	g.fractional, g.exponent = g.fractional || !n.isWhole(), g.exponent || n.exponent != ""
	g.whole, g.scale = max(g.whole, len(n.whole)), max(g.scale, len(n.fraction))
	if !n.isShort() {
		_, fits := n.int64()
		g.beyondInt = g.beyondInt || !fits
		g.beyondDouble = g.beyondDouble || !n.survivesAs(n.float(64))
	}
	return n
}

func (g *numberGuess) result() types.Type {
	switch {
	case !g.digits:
		return types.String
	case !g.fractional && !g.beyondInt:
		return types.BigInt
	case g.fractional && !g.beyondDouble:
		return types.Double
	case g.fractional && !g.exponent && g.whole+g.scale <= types.MaxDecimalPrecision:
		return types.Decimal(types.MaxDecimalPrecision, g.scale)
	}
	return types.String
}

// shortYearGuess finds the formats that read a column as dates with years of two
// digits. These are only proposed, since neither the century nor the order is sure.
type shortYearGuess struct {
	first   string
	formats []string
	styles  []DateStyle // one for each format
}

func (g *shortYearGuess) add(s string) {
	if g.first != "" && len(g.formats) == 0 || s == "" || isNullWord(s) {
		return
	}
	if g.first == "" {
		g.first = strings.Clone(s)
		// With points, 1.2.10 is more likely a version.
		if digits, rest := cutDigits(s); digits != "" && rest != "" && (rest[0] == '/' || rest[0] == '-' || rest[0] == '.' && len(s) >= len("31.01.24")) {
			for _, order := range []string{"dd/MM/yy", "MM/dd/yy", "yy/MM/dd"} {
				name := strings.ReplaceAll(order, "/", rest[:1])
				style, _ := parseDateFormat(name)
				g.formats, g.styles = append(g.formats, name), append(g.styles, style)
			}
		}
	}
	for i, style := range slices.Backward(g.styles) {
		_, _, fits := cutPattern(s, style.pattern, false)
		if _, ok := readMoment(s, style); !ok || !fits {
			g.formats, g.styles = slices.Delete(g.formats, i, i+1), slices.Delete(g.styles, i, i+1)
		}
	}
}

func (g *shortYearGuess) remark() string {
	if len(g.formats) == 0 {
		return ""
	}
	return fmt.Sprintf("is text: %s has a year of two digits; say date_format => '%s'", format.Quote(g.first), strings.Join(g.formats, "' or '"))
}

// momentGuess is the reading of a column as dates or timestamps in one style.
type momentGuess struct {
	out                 bool
	timed, zoned, local bool
	beyondNanos         bool
	fraction            fractionGuess
	last                moment
}

func (g *momentGuess) add(s string, style DateStyle) {
	if !g.out {
		g.note(readMoment(s, style))
	}
}

func (g *momentGuess) note(m moment, ok bool) {
	g.last, g.timed, g.zoned, g.local = m, g.timed || m.timed, g.zoned || m.zoned, g.local || !m.zoned
	g.beyondNanos = g.beyondNanos || max(m.days, -m.days) > nanosecondReach
	g.fraction.add(m.nanos)
	g.out = g.out || !ok || g.zoned && g.local || g.fraction > 6 && g.beyondNanos
}

func (g *momentGuess) result() types.Type {
	switch precision := max(3, int(g.fraction)); {
	case g.zoned:
		return types.TimestampLTZ(precision)
	case g.timed:
		return types.Timestamp(precision)
	}
	return types.Date
}

// Habits is what the columns of a file reveal of its author's conventions. It
// settles a column whose own values can be read in two ways.
type Habits struct {
	point, comma bool
}

// Learn notes the conventions that a column's values prove.
func (h *Habits) Learn(g *Guess) {
	h.point = h.point || !g.point.out && g.comma.out
	h.comma = h.comma || g.point.out && !g.comma.out
}

// Column returns the column that the values call for, and a remark if the choice
// could surprise. The column is at path among the types that the user chose.
func (g *Guess) Column(name, path string, habits Habits) (c Column, remark string) {
	c = Column{Name: name, Type: types.String, Spelling: Spelling{Rules: Guessed, Dates: g.prefs.Dates, Zone: g.prefs.Zone}}
	c.Spelling.Numbers.DecimalComma = g.prefs.DecimalMark == ","
	switch {
	case g.values == 0:
	case !g.notBoolean:
		c.Type = types.Boolean
	case !g.dayFirst.out || !g.monthFirst.out:
		remark = g.settleDates(&c)
	case !g.point.out || !g.comma.out:
		remark = g.settleNumbers(&c, habits)
	case !g.notTime:
		c.Type = types.Time(int(g.timeNanos))
	case g.otherOrder != "":
		_, rest := cutDigits(g.otherOrder)
		remark = fmt.Sprintf("is text: %s swaps the day and month of the dates above; to read one order, say date_format => 'dd%[2]sMM%[2]syyyy' or 'MM%[2]sdd%[2]syyyy', %s",
			format.Quote(g.otherOrder), rest[:1], forcing(path, g.dayFirst.result()))
	default:
		remark = g.shortYears.remark()
	}
	if chosen, ok := g.prefs.ClaimType(path); ok {
		c.Type, c.Spelling.Rules = chosen, Chosen
		return c, ""
	}
	if remark == "" && g.nullWord != "" && !c.Type.IsText() {
		remark = fmt.Sprintf("reads %s as NULL", format.Quote(g.nullWord))
	}
	if remark != "" {
		remark = fmt.Sprintf("column %s %s", format.Quote(path), remark)
	}
	return c, remark
}

func (g *Guess) settleDates(c *Column) (remark string) {
	switch {
	case g.prefs.Dates.pattern != "":
		c.Type = g.dayFirst.result()
	case g.dayFirst.out:
		c.Type, c.Spelling.Dates.order = g.monthFirst.result(), monthFirst
	case g.monthFirst.out:
		c.Type, c.Spelling.Dates.order = g.dayFirst.result(), dayFirst
	case g.twoDates != "":
		_, rest := cutDigits(g.twoDates)
		return fmt.Sprintf("is text: %s may start with the day or the month; say date_format => 'dd%[2]sMM%[2]syyyy' or 'MM%[2]sdd%[2]syyyy'",
			format.Quote(g.twoDates), rest[:1])
	default:
		c.Type = g.dayFirst.result()
	}
	return ""
}

func (g *Guess) settleNumbers(c *Column, habits Habits) (remark string) {
	comma := g.point.out
	if !g.point.out && !g.comma.out && g.twoNumbers != "" {
		switch {
		case habits.point != habits.comma:
			comma = habits.comma
		case strings.Contains(g.twoNumbers, ",") || g.prefs.CommasLikely:
			return fmt.Sprintf("is text: the mark in %s may set off a fraction or thousands; say decimal_separator => '.' or ','", format.Quote(g.twoNumbers))
		}
	}
	reading := &g.point
	if comma {
		reading = &g.comma
	}
	c.Type = reading.result()
	c.Spelling.Numbers = NumberStyle{DecimalComma: comma, Grouped: reading.grouped || reading.fractional && comma || g.prefs.DecimalMark != ""}
	if c.Spelling.Numbers.Ledger = reading.ledger != ""; reading.ledger != "" && !c.Type.IsText() {
		return fmt.Sprintf("reads %s as negative", format.Quote(reading.ledger))
	}
	return ""
}
