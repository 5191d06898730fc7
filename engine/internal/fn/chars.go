package fn

import (
	"unicode/utf16"
	"unicode/utf8"
)

// firstChars returns the first n characters of s.
func firstChars(s string, n int64) string { return s[:len(s)-len(skipChars(s, n))] }

// skipChars returns s without its first n characters.
func skipChars(s string, n int64) string {
	if n >= int64(len(s)) {
		return ""
	}
	for i := range s {
		if n <= 0 {
			return s[i:]
		}
		n--
	}
	return ""
}

func countChars(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// countUnits returns the length that s has in Java, where a character beyond
// U+FFFF counts twice. A few of Flink's functions show that.
func countUnits(s string) int64 {
	var n int64
	for _, c := range s {
		n += int64(utf16.RuneLen(c))
	}
	return n
}

// appendUnits appends the first n UTF-16 units of s, repeating s as needed. Half
// of a character is written as ?, as in Java.
func appendUnits(buf []byte, s string, n int64) []byte {
	for rest := s; n > 0; {
		c, size := utf8.DecodeRuneInString(rest)
		if n -= int64(utf16.RuneLen(c)); n < 0 {
			return append(buf, '?')
		}
		if buf, rest = append(buf, rest[:size]...), rest[size:]; rest == "" {
			rest = s
		}
	}
	return buf
}
