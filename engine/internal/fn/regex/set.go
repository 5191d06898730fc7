package regex

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

// set is a set of characters, as ascending spans that do not touch.
type set []span

type span struct{ low, high rune }

// parseSet returns the characters of a class in Go's syntax.
func parseSet(class string) set {
	tree, err := syntax.Parse(class, syntax.Perl)
	if err != nil {
		return set{}
	}
	return setOf(tree)
}

// setOf returns the characters of an expression that matches just one.
func setOf(re *syntax.Regexp) set {
	s := set{}
	switch {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0:
		return casesOf(re.Rune[0])
	case re.Op == syntax.OpLiteral:
		return set{{re.Rune[0], re.Rune[0]}}
	case re.Op == syntax.OpAnyChar:
		return s.inverse()
	case re.Op == syntax.OpAnyCharNotNL:
		return set{{'\n', '\n'}}.inverse()
	}
	for pair := range slices.Chunk(re.Rune, 2) {
		s = append(s, span{pair[0], pair[1]})
	}
	return s
}

func casesOf(c rune) set {
	s := set{{c, c}}
	for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
		s = s.union(set{{other, other}})
	}
	return s
}

func (s set) has(c rune) bool {
	at, _ := slices.BinarySearchFunc(s, c, func(next span, c rune) int { return cmp.Compare(next.high, c) })
	return at < len(s) && s[at].low <= c
}

func (s set) union(other set) set {
	spans := slices.Concat(s, other)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	merged := set{}
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, next.high)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func (s set) inverse() set {
	gaps, from := set{}, rune(0)
	for _, next := range s {
		if next.low > from {
			gaps = append(gaps, span{from, next.low - 1})
		}
		from = next.high + 1
	}
	if from <= unicode.MaxRune {
		gaps = append(gaps, span{from, unicode.MaxRune})
	}
	return gaps
}

func (s set) intersect(other set) set { return s.inverse().union(other.inverse()).inverse() }

// String writes the set in a syntax that both engines read.
func (s set) String() string {
	switch {
	case len(s) == 0:
		return `[^\x{0}-\x{10ffff}]`
	case len(s) == 1 && s[0].low == s[0].high:
		return fmt.Sprintf(`\x{%x}`, s[0].low)
	}
	buf := []byte{'['}
	for _, next := range s {
		buf = fmt.Appendf(buf, `\x{%x}-\x{%x}`, next.low, next.high)
	}
	return string(append(buf, ']'))
}
