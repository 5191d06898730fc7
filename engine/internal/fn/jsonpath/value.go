// Package jsonpath reads JSON text, finds values in it by path, and writes them
// as Flink's JSON functions do.
package jsonpath

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is the kind of a JSON value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

type node struct {
	kind Kind
	size int    // the nodes of this value, itself included
	key  string // its name, within an object
	text string // a string's characters, or another scalar as written
}

// Value is a JSON value: its own node, and then those of each child in turn.
type Value []node

// Kind returns the kind of v.
func (v Value) Kind() Kind { return v[0].kind }

// IsScalar reports whether v is neither an array nor an object.
func (v Value) IsScalar() bool { return v.Kind() < Array }

// Children yields the elements of an array, or the members of an object.
func (v Value) Children() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v[1:]; len(rest) > 0 && yield(rest[:rest[0].size]); {
			rest = rest[rest[0].size:]
		}
	}
}

func (v Value) count() (n int) {
	for range v.Children() {
		n++
	}
	return n
}

// member returns the last member with a name, or nil.
func (v Value) member(name string) (found Value) {
	for child := range v.Children() {
		if child[0].key == name {
			found = child
		}
	}
	return found
}

// members returns the members of an object by name, and only the last of a name.
func (v Value) members() []Value {
	members := slices.Collect(v.Children())
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b Value) int { return strings.Compare(a[0].key, b[0].key) })
	return slices.CompactFunc(members, func(a, b Value) bool { return a[0].key == b[0].key })
}

// Wrap returns an array that holds v.
func Wrap(v Value) Value { return append(Value{{kind: Array, size: len(v) + 1}}, v...) }

// AppendText writes the characters of a string, and any other value as JSON.
func (v Value) AppendText(buf []byte) []byte {
	if v.Kind() == String {
		return append(buf, v[0].text...)
	}
	return v.Append(buf)
}

// Append writes v as compact JSON, with the members of objects ordered by name.
func (v Value) Append(buf []byte) []byte { return v.appendWith(buf, AppendNumber) }

func (v Value) appendWith(buf []byte, number func([]byte, string) []byte) []byte {
	switch v.Kind() {
	case String:
		return AppendString(buf, v[0].text)
	case Number:
		return number(buf, v[0].text)
	case Array:
		buf = append(buf, '[')
		for child := range v.Children() {
			buf = append(child.appendWith(buf, number), ',')
		}
		return Close(buf, ']')
	case Object:
		buf = append(buf, '{')
		for _, member := range v.members() {
			buf = append(member.appendWith(append(AppendString(buf, member[0].key), ':'), number), ',')
		}
		return Close(buf, '}')
	default:
		return append(buf, v[0].text...)
	}
}

// Close ends an array or object whose parts were each written with a comma after.
func Close(buf []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(buf, []byte{','}), bracket)
}

// AppendString writes s in quotes, with only the escapes that JSON needs.
func AppendString(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			buf = append(buf, c)
		} else if at := strings.IndexByte(escapedChars, c); at >= 0 {
			buf = append(buf, '\\', escapeLetters[at])
		} else {
			buf = fmt.Appendf(buf, `\u%04X`, c)
		}
	}
	return append(buf, '"')
}

// AppendASCIIString is like AppendString, but also escapes / and all beyond ASCII.
func AppendASCIIString(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for _, unit := range utf16.Encode([]rune(s)) {
		if at := strings.IndexRune(escapedChars, rune(unit)); at >= 0 {
			buf = append(buf, '\\', escapeLetters[at])
		} else if unit < ' ' || unit >= utf8.RuneSelf {
			buf = fmt.Appendf(buf, `\u%04x`, unit)
		} else {
			buf = append(buf, byte(unit))
		}
	}
	return append(buf, '"')
}

// AppendNumber writes a valid numeral as Java's BigDecimal does, which keeps its
// digits but has its own rule for when to show an exponent.
func AppendNumber(buf []byte, numeral string) []byte {
	unsigned, negative := strings.CutPrefix(numeral, "-")
	exponent := 0
	if at := strings.IndexAny(unsigned, "eE"); at >= 0 {
		n, _ := strconv.ParseInt(unsigned[at+1:], 10, 32)
		exponent, unsigned = int(n), unsigned[:at]
	}
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits, scale := cmp.Or(strings.TrimLeft(whole+fraction, "0"), "0"), len(fraction)-exponent
	if negative && digits != "0" {
		buf = append(buf, '-')
	}
	switch point := len(digits) - scale; {
	case scale == 0:
		return append(buf, digits...)
	case scale > 0 && point > 0:
		return append(append(append(buf, digits[:point]...), '.'), digits[point:]...)
	case scale > 0 && point > -6:
		return append(append(buf, "0.00000"[:2-point]...), digits...)
	case len(digits) == 1:
		return fmt.Appendf(buf, "%sE%+d", digits, point-1)
	default:
		return fmt.Appendf(buf, "%s.%sE%+d", digits[:1], digits[1:], point-1)
	}
}
