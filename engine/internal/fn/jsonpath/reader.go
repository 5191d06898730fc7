package jsonpath

import (
	"encoding/json"
	"strings"
)

const (
	maxDepth = 1000

	escapedChars  = "\"\\/\b\f\n\r\t"
	escapeLetters = `"\/bfnrt`
)

// Reader reads one text after another, and reuses its memory. What it returns is
// valid until the next Read.
type Reader struct {
	rest  string
	nodes []node

	found, next []Value
}

// Read returns the value at the start of s. Like Flink, it ignores what follows.
func (r *Reader) Read(s string) (Value, bool) {
	r.rest, r.nodes = s, r.nodes[:0]
	ok := r.value("", 0)
	// A bare number or word must end at a space, or 2024-01-01 would be a number.
	if ok && r.nodes[0].kind < String && r.rest != "" && r.rest[0] > ' ' {
		return nil, false
	}
	return r.nodes, ok
}

func (r *Reader) skipSpace() {
	for r.rest != "" && (r.rest[0] == ' ' || r.rest[0] == '\n' || r.rest[0] == '\t' || r.rest[0] == '\r') {
		r.rest = r.rest[1:]
	}
}

// take consumes c if it comes next after any space.
func (r *Reader) take(c byte) bool {
	r.skipSpace()
	if r.rest == "" || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *Reader) value(key string, depth int) (ok bool) {
	at, n := len(r.nodes), node{key: key}
	r.nodes = append(r.nodes, n)
	switch {
	case r.take('"'):
		n.kind = String
		n.text, ok = r.quoted()
	case r.take('{'):
		n.kind, ok = Object, r.children('}', depth)
	case r.take('['):
		n.kind, ok = Array, r.children(']', depth)
	default:
		n.kind, n.text = bareValue(r.rest)
		r.rest, ok = r.rest[len(n.text):], n.text != ""
	}
	n.size = len(r.nodes) - at
	r.nodes[at] = n
	return ok
}

func (r *Reader) children(closing byte, depth int) bool {
	if r.take(closing) {
		return true
	}
	for depth < maxDepth {
		key, ok := "", true
		if closing == '}' {
			key, ok = r.key()
		}
		if !ok || !r.value(key, depth+1) {
			return false
		}
		if !r.take(',') {
			return r.take(closing)
		}
	}
	return false
}

func (r *Reader) key() (string, bool) {
	if !r.take('"') {
		return "", false
	}
	key, ok := r.quoted()
	return key, ok && r.take(':')
}

// quoted reads what follows an opening quote.
func (r *Reader) quoted() (string, bool) {
	escaped := false
	for i := 0; i < len(r.rest) && r.rest[i] >= ' '; i++ {
		switch r.rest[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			s := r.rest[:i]
			if r.rest = r.rest[i+1:]; !escaped {
				return s, true
			}
			return unescape(s)
		}
	}
	return "", false
}

func unescape(s string) (unescaped string, ok bool) {
	err := json.Unmarshal([]byte(`"`+s+`"`), &unescaped)
	return unescaped, err == nil
}

// bareValue returns the number or word at the start of s, or no text.
func bareValue(s string) (Kind, string) {
	switch {
	case strings.HasPrefix(s, "null"):
		return Null, "null"
	case strings.HasPrefix(s, "true"):
		return Boolean, "true"
	case strings.HasPrefix(s, "false"):
		return Boolean, "false"
	}
	unsigned := strings.TrimPrefix(s, "-")
	rest, ok := skipDigits(unsigned)
	ok = ok && (unsigned[0] != '0' || len(rest) == len(unsigned)-1)
	if ok && strings.HasPrefix(rest, ".") {
		rest, ok = skipDigits(rest[1:])
	}
	if ok && rest != "" && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; rest != "" && (rest[0] == '+' || rest[0] == '-') {
			rest = rest[1:]
		}
		rest, ok = skipDigits(rest)
	}
	if !ok {
		return Null, ""
	}
	return Number, s[:len(s)-len(rest)]
}

func skipDigits(s string) (rest string, found bool) {
	for rest = s; rest != "" && rest[0]-'0' <= 9; {
		rest = rest[1:]
	}
	return rest, len(rest) < len(s)
}
