package field

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
)

// kind is a family of types.
type kind int

const (
	textKind kind = iota
	booleanKind
	numberKind
	momentKind
	clockKind
	kinds
)

func (g *Guess) kind() kind {
	switch {
	case !g.notBoolean:
		return booleanKind
	case !g.dayFirst.out || !g.monthFirst.out:
		return momentKind
	case !g.point.out || !g.comma.out:
		return numberKind
	case !g.notTime:
		return clockKind
	}
	return textKind
}

// Value is a value of a file.
type Value struct {
	Text string
	// Real is set for a number that a sheet stores as one.
	Real bool
	// Line finds its line. That is slow, and possible only while the value is being added.
	Line func() int
}

// Census is a Guess that can tell which value made text of a column whose other
// values mostly have a type.
type Census struct {
	Guess
	first sighting
	// groups sorts the values by kind. It is nil until the column is text.
	groups *[kinds]group
	// hasCodes is set by a value such as 007, whose column is rightly text.
	hasCodes bool
	// emptyLine has the first empty string. However many there are, they are in no group.
	emptyLine int
}

type group struct {
	guess Guess
	count int
	// odd is the value that could not be read as those before it were.
	first, odd sighting
}

type sighting struct {
	text string
	line int
}

func (v Value) sighting() sighting { return sighting{strings.Clone(v.Text), v.Line()} }

// NewCensus returns a census that has seen nothing.
func NewCensus(prefs *Preferences) *Census { return &Census{Guess: *NewGuess(prefs)} }

// IsSettled reports whether the column is so plainly text that more values tell nothing.
func (c *Census) IsSettled() bool {
	const lead = 100
	return c.groups != nil && len(c.shortYears.formats) == 0 && 2*c.groups[textKind].count > c.total()+lead
}

// Count shows the census a value.
func (c *Census) Count(v Value) {
	before := c.Guess
	c.add(v.Text, v.Real)
	if before.IsEmpty() && !c.IsEmpty() {
		c.first = v.sighting()
	}
	if c.IsText() {
		c.split(before)
		c.sort(v)
	}
}

// CountEmptyText shows the census an empty string that does not stand for NULL.
func (c *Census) CountEmptyText(line func() int) {
	c.split(c.Guess)
	c.notBoolean, c.notTime, c.point.out, c.comma.out, c.dayFirst.out, c.monthFirst.out = true, true, true, true, true, true
	if c.emptyLine == 0 {
		c.emptyLine = line()
	}
}

// split starts the groups, from the guess as it was before it became text.
func (c *Census) split(before Guess) {
	if c.groups != nil {
		return
	}
	c.groups = new([kinds]group)
	for k := range c.groups {
		c.groups[k].guess = *NewGuess(c.prefs)
	}
	if !before.IsEmpty() {
		before.shortYears = shortYearGuess{} // a copy must not share its slices
		c.groups[before.kind()] = group{guess: before, count: before.values, first: c.first}
	}
}

func (c *Census) sort(v Value) {
	alone := NewGuess(c.prefs)
	if alone.add(v.Text, v.Real); alone.IsEmpty() {
		return
	}
	if n, ok := readNumeral(strings.TrimSpace(v.Text), NumberStyle{}); ok && n.isCode() {
		c.hasCodes = true
	}
	g := &c.groups[alone.kind()]
	if g.count++; g.count == 1 {
		g.first = v.sighting()
	}
	// The odd value is left out, so that the guess still tells the type of the others.
	next := g.guess
	if next.add(v.Text, v.Real); !next.IsText() {
		g.guess = next
	} else if g.odd.line == 0 {
		g.odd = v.sighting()
	}
}

func (c *Census) total() (n int) {
	for k := range c.groups {
		n += c.groups[k].count
	}
	return n
}

// majority returns the group with a type that holds at least half of the values of a column of text.
func (c *Census) majority() *group {
	for k := textKind + 1; c.groups != nil && !c.hasCodes && k < kinds; k++ {
		if g := &c.groups[k]; g.count > 0 && 2*g.count >= c.total() {
			return g
		}
	}
	return nil
}

// IsMostlyTyped reports whether the column is text only because of its rarer values.
func (c *Census) IsMostlyTyped() bool { return c.majority() != nil }

// Column is that of Guess, with a remark on the value that made the column text.
func (c *Census) Column(name string, habits Habits) (Column, string) {
	most := c.majority()
	if most == nil {
		return c.Guess.Column(name, name, habits)
	}
	chosen := c.prefs.HasChosenType(name)
	typed, _ := most.guess.Column(name, name, habits)
	if chosen {
		return typed, "" // most values show how the type is spelt
	}
	column, remark := c.Guess.Column(name, name, habits)
	if remark != "" {
		return column, remark
	}
	odd := most.odd
	for k := range c.groups {
		if g := &c.groups[k]; g != most && g.count > 0 && (odd.line == 0 || g.first.line < odd.line) {
			odd = g.first
		}
	}
	if odd.line == 0 {
		odd.line = c.emptyLine
	}
	remedy := forcing(name, typed.Type)
	if odd.text == "" || typed.Type.IsText() {
		remedy = "null => '" + strings.ReplaceAll(strings.Trim(format.Quote(odd.text), `"`), "'", "''") + "'"
	}
	return column, fmt.Sprintf("column %s is text because of %s on line %d (%s reads that as NULL)",
		format.Quote(name), format.Quote(odd.text), odd.line, remedy)
}
