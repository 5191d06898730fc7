package json

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

// maxDepth bounds the nesting of arrays and objects.
const maxDepth = 500

// scanner reads the tokens of JSON text. After the first flaw, its loops end and
// its position stays at the flaw.
type scanner struct {
	data  []byte
	at    int
	depth int
	flaw  string
	// nonFinite admits NaN and Infinity, which some programs write.
	nonFinite bool
	unescaped []byte
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// peek moves to the next token and returns its first byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' || !isSpace(c) {
			return c
		}
	}
	return 0
}

func (s *scanner) fail(flaw string) {
	if s.flaw == "" {
		s.flaw = flaw
	}
}

func (s *scanner) expected(what string) {
	if s.at >= len(s.data) {
		s.fail("the text ends where " + what + " should follow")
		return
	}
	found, _ := utf8.DecodeRune(s.data[s.at:])
	s.fail(fmt.Sprintf("expected %s, not %q", what, found))
}

func (s *scanner) malformed(b *format.Block) *diag.Error {
	at := s.at
	if at >= len(s.data) {
		at = afterText(s.data)
	}
	return b.Errorf(at, at+1, "malformed JSON: %s", s.flaw)
}

func (s *scanner) atArrayOfRecords() bool {
	if s.peek() != '[' {
		return false
	}
	ahead := scanner{data: s.data, at: s.at + 1}
	c := ahead.peek()
	return c == '{' || c == ']'
}

// open enters the array or object at hand, and reports whether it has a first member.
func (s *scanner) open(closer byte) bool {
	if s.depth == maxDepth {
		s.fail(fmt.Sprintf("values are nested more than %d deep", maxDepth))
		return false
	}
	if s.at++; s.peek() == closer {
		s.at++
		return false
	}
	s.depth++
	return true
}

// next reports whether another member follows, and otherwise leaves the array or object.
func (s *scanner) next(closer byte) bool {
	if s.flaw != "" {
		return false
	}
	switch s.peek() {
	case ',':
		s.at++
		return true
	case closer:
		s.at++
		s.depth--
	default:
		s.expected("a comma or " + string(closer))
	}
	return false
}

// key reads a key and its colon. The result lasts until the next string is read.
func (s *scanner) key() []byte {
	if s.peek() != '"' {
		s.expected("a key in double quotes")
		return nil
	}
	key := s.text()
	if s.flaw != "" {
		return nil
	}
	if s.peek() != ':' {
		s.expected("a colon")
		return nil
	}
	s.at++
	return key
}

// text reads the string at hand. The result lasts until the next one is read.
func (s *scanner) text() []byte {
	start := s.at + 1
	if escaped := s.skipString(); s.flaw != "" {
		return nil
	} else if escaped {
		s.unescaped = unescape(s.unescaped[:0], s.data[start:s.at-1])
		return s.unescaped
	}
	return s.data[start : s.at-1]
}

// skipString passes the string at hand, and reports whether it has escapes. Like
// Flink it lets control characters pass, except those that end a line.
func (s *scanner) skipString() (escaped bool) {
	data, at := s.data, s.at+1
	for {
		if at = nextSpecial(data, at); at >= len(data) || data[at] == '\n' || data[at] == '\r' {
			s.at = min(at, len(data))
			s.fail("a string is not closed on its line")
			return false
		}
		switch data[at] {
		case '"':
			s.at = at + 1
			return escaped
		case '\\':
			if !startsWithEscape(data[at:]) {
				s.at = at
				s.fail(`a backslash must start an escape such as \n, \\ or \u00e9`)
				return false
			}
			escaped = true
			at++
		}
		at++
	}
}

// nextSpecial finds a quote, a backslash or a control character.
func nextSpecial(data []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		found := (((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ')) &^ word & tops
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(data) && data[at] != '"' && data[at] != '\\' && data[at] >= ' ' {
		at++
	}
	return at
}

func startsWithEscape(text []byte) bool {
	return len(text) >= 2 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0 || codeUnit(text) >= 0
}

// codeUnit reads an escape such as \u00e9, or returns -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	unit, err := strconv.ParseUint(field.View(text[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

// unescape writes the value of a well-formed string. Half a surrogate pair becomes U+FFFD.
func unescape(buf, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] != '\\':
			buf = append(buf, text[i])
		case text[i+1] != 'u':
			i++
			buf = append(buf, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, text[i])])
		default:
			r := codeUnit(text[i:])
			if i += 5; utf16.IsSurrogate(r) {
				if r = utf16.DecodeRune(r, codeUnit(text[i+1:])); r != utf8.RuneError {
					i += 6
				}
			}
			buf = utf8.AppendRune(buf, r)
		}
	}
	return buf
}

func (s *scanner) skipValue() {
	if s.flaw != "" {
		return
	}
	switch s.peek() {
	case '"':
		s.skipString()
	case '{':
		for more := s.open('}'); more; more = s.next('}') {
			s.key()
			s.skipValue()
		}
	case '[':
		for more := s.open(']'); more; more = s.next(']') {
			s.skipValue()
		}
	default:
		s.literal()
	}
}

// literal reads the number, true, false or null at hand.
func (s *scanner) literal() []byte {
	rest := s.data[s.at:]
	n := numberLength(rest)
	if n == 0 {
		n = s.wordLength(field.View(rest))
	}
	if n == 0 {
		s.expected("a value")
	}
	s.at += n
	return rest[:n]
}

func (s *scanner) wordLength(rest string) int {
	for i, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(rest, word) && (i < 3 || s.nonFinite) {
			return len(word)
		}
	}
	return 0
}

// numberLength measures the longest number at the start of text.
func numberLength(text []byte) int {
	start := 0
	if len(text) > 0 && text[0] == '-' {
		start++
	}
	n := afterDigits(text, start)
	if n == start {
		return 0
	}
	if text[start] == '0' {
		n = start + 1
	}
	if n+1 < len(text) && text[n] == '.' && text[n+1]-'0' <= 9 {
		n = afterDigits(text, n+1)
	}
	if n+1 < len(text) && text[n]|0x20 == 'e' {
		digits := n + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if end := afterDigits(text, digits); end > digits {
			n = end
		}
	}
	return n
}

func afterDigits(text []byte, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}
