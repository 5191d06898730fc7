// Package printf writes values by the formats of Java's String.format.
package printf

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxWidth bounds a width or a precision, and so the size of the result.
const maxWidth = 1 << 20

// Format is a compiled format. It is safe for concurrent use.
type Format struct {
	specs []spec
	tail  string
}

// spec is one conversion, with the text that precedes it.
type spec struct {
	before           string
	value            int // its index, or -1 for %% and %n
	flags            string
	width, precision int // -1 unless written
	verb             byte
	capitals         bool
}

func (s *spec) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// Compile reads a format. The error wraps errors.ErrUnsupported if the format may
// be valid in Java.
func Compile(source string) (*Format, error) {
	f, next, last := new(Format), 0, -1
	for {
		before, rest, found := strings.Cut(source, "%")
		if !found {
			f.tail = source
			return f, nil
		}
		s, rest := cutSpec(rest)
		if err := s.check(); err != nil {
			return nil, err
		}
		switch {
		case s.verb == '%' || s.verb == 'n':
			s.value = -1
		case s.has('<') && last < 0:
			return nil, errors.New("no value precedes %<")
		case s.has('<'):
			s.value = last
		case s.value < 0:
			s.value, last, next = next, next, next+1
		default:
			last = s.value
		}
		s.before, source = before, rest
		f.specs = append(f.specs, s)
	}
}

func cutSpec(source string) (s spec, rest string) {
	s.value, s.precision = -1, -1
	if n, after := cutNumber(source); n > 0 && strings.HasPrefix(after, "$") {
		s.value, source = n-1, after[1:]
	}
	rest = strings.TrimLeft(source, "-#+ 0,(<")
	s.flags = source[:len(source)-len(rest)]
	s.width, rest = cutNumber(rest)
	if after, found := strings.CutPrefix(rest, "."); found {
		if s.precision, rest = cutNumber(after); s.precision < 0 {
			return s, ""
		}
	}
	if rest == "" {
		return s, ""
	}
	if s.verb = rest[0]; strings.IndexByte("SBCXEGTHA", s.verb) >= 0 {
		s.verb, s.capitals = s.verb|0x20, true
	}
	return s, rest[1:]
}

// cutNumber gives -1 if s starts with no digit.
func cutNumber(s string) (n int, rest string) {
	if rest = strings.TrimLeft(s, "0123456789"); len(rest) == len(s) {
		return -1, s
	}
	n, _ = strconv.Atoi(s[:len(s)-len(rest)])
	return n, rest
}

func (s *spec) check() error {
	allowed, takesPrecision := "-<", false
	switch s.verb {
	case 's', 'b':
		takesPrecision = true
	case 'c', '%', 'n':
	case 'd':
		allowed = "-<+ 0,("
	case 'x', 'o':
		allowed = "-<#0"
	case 'f', 'e', 'g':
		allowed, takesPrecision = "-<+ 0,(", true
	case 't', 'h', 'a':
		return fmt.Errorf("%%%c is an %w", s.verb, errors.ErrUnsupported)
	default:
		return errors.New("a conversion is unknown")
	}
	switch {
	case max(s.width, s.precision) > maxWidth:
		return fmt.Errorf("padding so wide is an %w", errors.ErrUnsupported)
	case strings.Trim(s.flags, allowed) != "", s.precision >= 0 && !takesPrecision,
		s.has('-') && s.has('0'), s.has('+') && s.has(' '), s.width < 0 && (s.has('-') || s.has('0')):
		return errors.New("a flag does not fit its conversion")
	}
	return nil
}
