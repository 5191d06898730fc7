// Package regex runs regular expressions that are written for Java.
//
// A pattern is translated for a backtracking engine, which can do all that Java's
// does, and if possible for Go's, which takes linear time. Wherever the two must
// agree, Go's is used, after a quick first try by a direct matcher.
package regex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// Regex is a compiled pattern. It is safe for concurrent use.
type Regex struct {
	groups       int
	backtracking func() *regexp2.Regexp
	// linear is nil if the pattern needs backtracking.
	linear *regexp.Regexp
	// direct means the same as linear. Every match starts with prefix.
	direct step
	prefix string
	// plainOnly limits linear to ASCII text of one line, because Go's word and
	// line boundaries are not Java's.
	plainOnly bool
	// canBeEmpty keeps linear from finding all matches: unlike Java, Go skips an
	// empty match that follows another match.
	canBeEmpty bool
}

// Compile reads a pattern. The error wraps errors.ErrUnsupported if the pattern
// may be valid in Java.
func Compile(pattern string) (*Regex, error) {
	t := translator{rest: pattern, names: map[string]int{}}
	translated, err := t.translate()
	if err != nil {
		return nil, err
	}
	re := &Regex{groups: t.groups, plainOnly: t.hasBoundaries}
	if tree, err := syntax.Parse(translated.linear, syntax.Perl); err == nil && !t.needsBacktracking && !repeatsEmpty(tree) {
		if re.linear, err = regexp.Compile(translated.linear); err == nil {
			re.canBeEmpty, re.direct, re.prefix = canBeEmpty(tree), compile(tree.Simplify(), accept), prefixOf(tree)
		}
	}
	compileOnce := sync.OnceValues(func() (*regexp2.Regexp, error) { return regexp2.Compile(translated.backtracking) })
	re.backtracking = func() *regexp2.Regexp {
		compiled, _ := compileOnce() // it accepts whatever Go's engine does
		return compiled
	}
	if re.linear == nil {
		if _, err := compileOnce(); err != nil {
			return nil, unsupported("this use of groups or references")
		}
	}
	return re, nil
}

func prefixOf(re *syntax.Regexp) string {
	switch {
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture:
		return prefixOf(re.Sub[0])
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0:
		return string(re.Rune)
	}
	return ""
}

func canBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, canBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || canBeEmpty(re.Sub[0])
	default:
		return true
	}
}

// repeatsEmpty finds loops such as (a*)*, whose groups the engines fill differently.
func repeatsEmpty(re *syntax.Regexp) bool {
	loops := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat
	return loops && canBeEmpty(re.Sub[0]) || slices.ContainsFunc(re.Sub, repeatsEmpty)
}

// Groups returns the number of capturing groups.
func (re *Regex) Groups() int { return re.groups }

func (re *Regex) isLinearFor(s string) bool {
	if re.linear == nil {
		return false
	}
	for i := 0; re.plainOnly && i < len(s); i++ {
		if s[i] >= utf8.RuneSelf || s[i] == '\n' || s[i] == '\r' {
			return false
		}
	}
	return true
}

// Matches reports whether the pattern matches anywhere in s.
func (re *Regex) Matches(s string) bool {
	if re.isLinearFor(s) {
		return re.linear.MatchString(s)
	}
	matches, _ := re.backtracking().MatchString(s) // only a timeout fails, and none is set
	return matches
}

// Match holds the start and end in bytes of a match and then of each group, with
// -1 for a group that took no part. It is nil for no match.
type Match []int

// Group returns the text of a group, or of the whole match for 0.
func (m Match) Group(s string, n int) (string, bool) {
	if n < 0 || n >= len(m)/2 || m[2*n] < 0 {
		return "", false
	}
	return s[m[2*n]:m[2*n+1]], true
}

func (re *Regex) find(s string) Match {
	if re.isLinearFor(s) {
		return re.linear.FindStringSubmatchIndex(s)
	}
	found, _ := re.backtracking().FindStringMatch(s)
	return offsets(found)
}

func (re *Regex) findAll(s string) [][]int {
	if !re.canBeEmpty && re.isLinearFor(s) {
		return re.linear.FindAllStringSubmatchIndex(s, -1)
	}
	var all [][]int
	engine := re.backtracking()
	for found, _ := engine.FindStringMatch(s); found != nil; found, _ = engine.FindNextMatch(found) {
		// The engine can report an empty match twice.
		if match := offsets(found); len(all) == 0 || !slices.Equal(all[len(all)-1][:2], match[:2]) {
			all = append(all, match)
		}
	}
	return all
}

func offsets(found *regexp2.Match) Match {
	if found == nil {
		return nil
	}
	m := make(Match, 0, 2*found.GroupCount())
	for _, group := range found.Groups() {
		start, length := -1, 0
		if len(group.Captures) > 0 {
			start, length = group.ByteRange()
		}
		m = append(m, start, start+length)
	}
	return m
}

// Split cuts s at each match, and drops empty pieces at the end, as Java does.
func (m *Machine) Split(re *Regex, s string) []string {
	var pieces []string
	done := 0
	for match := range m.FindAll(re, s) {
		if match[1] > 0 {
			pieces, done = append(pieces, s[done:match[0]]), match[1]
		}
	}
	pieces = append(pieces, s[done:])
	for len(pieces) > 0 && pieces[len(pieces)-1] == "" {
		pieces = pieces[:len(pieces)-1]
	}
	return pieces
}

type unsupported string

func (u unsupported) Error() string { return string(u) + " is not supported" }
func (u unsupported) Unwrap() error { return errors.ErrUnsupported }
