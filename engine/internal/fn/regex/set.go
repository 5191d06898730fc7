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
	s := set{}
	tree, err := syntax.Parse(class, syntax.Perl)
	switch {
	case err != nil:
	case tree.Op == syntax.OpLiteral:
		c := tree.Rune[0]
		s = set{{c, c}}
		for other := unicode.SimpleFold(c); tree.Flags&syntax.FoldCase != 0 && other != c; other = unicode.SimpleFold(other) {
			s = s.union(set{{other, other}})
		}
	case tree.Op == syntax.OpAnyChar:
		return s.inverse()
	default:
		for pair := range slices.Chunk(tree.Rune, 2) {
			s = append(s, span{pair[0], pair[1]})
		}
	}
	return s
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
