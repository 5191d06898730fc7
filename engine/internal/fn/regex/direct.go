package regex

import (
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A direct matcher is a pattern compiled to closures that backtrack. It is several
// times faster than Go's engine on everyday patterns and allocates nothing. It
// has a budget of steps, and leaves to Go's engine the texts that exhaust it.
const (
	longestDirectText = 1 << 12
	stepsPerByte      = 32
)

// step matches a part of the pattern at an offset, and then all that follows it.
type step func(m *Machine, at int) bool

// Machine runs searches for one goroutine. Its results are valid until the next.
type Machine struct {
	text   string
	budget int
	match  Match
	all    []int
}

// Find returns the first match in s.
func (m *Machine) Find(re *Regex, s string) Match {
	if m.start(re, s) {
		if m.search(re, 0) && m.budget > 0 {
			return m.match
		}
		if m.budget > 0 {
			return nil
		}
	}
	return re.find(s)
}

// FindAll yields each match in s.
func (m *Machine) FindAll(re *Regex, s string) iter.Seq[Match] {
	return slices.Chunk(m.findAll(re, s), 2*re.groups+2)
}

func (m *Machine) findAll(re *Regex, s string) Match {
	m.all = m.all[:0]
	direct := m.start(re, s)
	for from := 0; direct && from <= len(s) && m.search(re, from); {
		m.all, from = append(m.all, m.match...), m.match[1]
		if m.match[0] == from {
			from = after(s, from)
		}
	}
	if direct && m.budget > 0 {
		return m.all
	}
	return slices.Concat(re.findAll(s)...)
}

// start prepares to search s, and reports whether the direct matcher may.
func (m *Machine) start(re *Regex, s string) bool {
	m.text, m.budget = s, stepsPerByte*(len(s)+8)
	m.match = slices.Grow(m.match[:0], 2*re.groups+2)[:2*re.groups+2]
	return re.direct != nil && len(s) <= longestDirectText && re.isLinearFor(s)
}

func (m *Machine) search(re *Regex, from int) bool {
	for k := range m.match {
		m.match[k] = -1
	}
	for at := from; at <= len(m.text) && m.budget > 0; at = after(m.text, at) {
		if re.prefix != "" {
			skipped := strings.Index(m.text[at:], re.prefix)
			if skipped < 0 {
				return false
			}
			at += skipped
		}
		if re.direct(m, at) {
			m.match[0] = at
			return true
		}
	}
	return false
}

// after returns the offset of the next character, which at the end is beyond s.
func after(s string, at int) int {
	_, size := utf8.DecodeRuneInString(s[at:])
	return at + max(size, 1)
}

func (m *Machine) spend(steps int) bool {
	m.budget -= steps
	return m.budget > 0
}

func accept(m *Machine, at int) bool {
	m.match[1] = at
	return true
}

// compile returns the step that matches re and then next. The tree must be
// simplified, and none of its loops may match the empty text.
func compile(re *syntax.Regexp, next step) step {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return compileLiteral(re, next)
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		rest := compile(re.Sub[len(re.Sub)-1], next)
		for _, sub := range slices.Backward(re.Sub[:len(re.Sub)-1]) {
			rest = either(compile(sub, next), rest)
		}
		return rest
	case syntax.OpCapture:
		return save(2*re.Cap, compile(re.Sub[0], save(2*re.Cap+1, next)))
	case syntax.OpQuest:
		return choose(re, compile(re.Sub[0], next), next)
	case syntax.OpStar, syntax.OpPlus:
		return compileLoop(re, next)
	case syntax.OpBeginText:
		return func(m *Machine, at int) bool { return at == 0 && next(m, at) }
	case syntax.OpEndText:
		return func(m *Machine, at int) bool { return at == len(m.text) && next(m, at) }
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return func(m *Machine, at int) bool {
			return (m.isWord(at-1) != m.isWord(at)) == (re.Op == syntax.OpWordBoundary) && next(m, at)
		}
	default:
		return newClass(setOf(re)).one(next)
	}
}

func (m *Machine) isWord(at int) bool {
	return 0 <= at && at < len(m.text) && syntax.IsWordChar(rune(m.text[at]))
}

func compileLiteral(re *syntax.Regexp, next step) step {
	if re.Flags&syntax.FoldCase == 0 {
		literal := string(re.Rune)
		return func(m *Machine, at int) bool {
			return strings.HasPrefix(m.text[at:], literal) && next(m, at+len(literal))
		}
	}
	for _, c := range slices.Backward(re.Rune) {
		next = newClass(casesOf(c)).one(next)
	}
	return next
}

func either(first, second step) step {
	return func(m *Machine, at int) bool { return m.spend(1) && (first(m, at) || second(m, at)) }
}

// choose tries more before less, unless the repetition is reluctant.
func choose(re *syntax.Regexp, more, less step) step {
	if re.Flags&syntax.NonGreedy != 0 {
		return either(less, more)
	}
	return either(more, less)
}

func save(slot int, next step) step {
	return func(m *Machine, at int) bool {
		before := m.match[slot]
		if m.match[slot] = at; next(m, at) {
			return true
		}
		m.match[slot] = before
		return false
	}
}

func compileLoop(re *syntax.Regexp, next step) step {
	var body, again step
	if sub := re.Sub[0]; re.Flags&syntax.NonGreedy == 0 && (sub.Op == syntax.OpCharClass || sub.Op == syntax.OpAnyChar) {
		chars := newClass(setOf(sub))
		again = chars.run(next)
		body = chars.one(again)
	} else {
		again = choose(re, func(m *Machine, at int) bool { return body(m, at) }, next)
		body = compile(sub, again)
	}
	if re.Op == syntax.OpPlus {
		return body
	}
	return again
}

// class is a set that is quick to test.
type class struct {
	ascii [utf8.RuneSelf]bool
	all   set
}

func newClass(s set) *class {
	c := &class{all: s}
	for char := range c.ascii {
		c.ascii[char] = s.has(rune(char))
	}
	return c
}

// width returns the size of the character at an offset if the class has it, or 0.
func (c *class) width(s string, at int) int {
	if at < len(s) && s[at] < utf8.RuneSelf {
		if c.ascii[s[at]] {
			return 1
		}
		return 0
	}
	if char, size := utf8.DecodeRuneInString(s[at:]); c.all.has(char) {
		return size
	}
	return 0
}

func (c *class) one(next step) step {
	return func(m *Machine, at int) bool {
		size := c.width(m.text, at)
		return size > 0 && next(m, at+size)
	}
}

// run takes as many characters as it can, and gives them back one by one.
func (c *class) run(next step) step {
	return func(m *Machine, at int) bool {
		end := at
		for size := c.width(m.text, end); size > 0; size = c.width(m.text, end) {
			end += size
		}
		for m.spend(1) {
			if next(m, end) {
				return true
			}
			if end == at {
				break
			}
			_, size := utf8.DecodeLastRuneInString(m.text[at:end])
			end -= size
		}
		return false
	}
}
