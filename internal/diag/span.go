package diag

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Source is a text that errors point into: a cell, a script, or one record of
// a data file.
type Source struct {
	Name string
	// Text is empty when only the name and line are known, as for a call in a
	// compiled program.
	Text string
	// LinesBefore counts the lines of the named file that precede Text.
	LinesBefore int
}

// Whole returns the span of all of the source's text.
func (s *Source) Whole() Span {
	return Span{Source: s, End: len(s.Text)}
}

// Span is a range of bytes in a source. The zero Span points nowhere.
type Span struct {
	Source     *Source
	Start, End int
}

// Known reports whether the span points somewhere.
func (s Span) Known() bool { return s.Source != nil }

// Text returns the text that the span covers.
func (s Span) Text() string {
	if !s.Known() {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Slice returns the part of s between two offsets into its text.
func (s Span) Slice(start, end int) Span {
	return Span{Source: s.Source, Start: s.Start + start, End: s.Start + end}
}

// Through returns the span from the start of s to the end of last.
func (s Span) Through(last Span) Span {
	return Span{Source: s.Source, Start: s.Start, End: last.End}
}

// Position returns the line and column where the span starts. Both count from
// 1, and a column is a character.
func (s Span) Position() (line, column int) {
	if !s.Known() {
		return 0, 0
	}
	before := s.Source.Text[:s.Start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	line = s.Source.LinesBefore + strings.Count(before, "\n") + 1
	return line, utf8.RuneCountInString(before[lineStart:]) + 1
}

// Excerpt splits the line on which the span starts into the text before the
// span, within it and after it.
func (s Span) Excerpt() (before, within, after string) {
	if !s.Known() {
		return "", "", ""
	}
	text := s.Source.Text
	lineStart := strings.LastIndexByte(text[:s.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[s.Start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	width := min(s.End-s.Start, len(rest))
	return text[lineStart:s.Start], rest[:width], rest[width:]
}

// String formats the span as "name:line:column".
func (s Span) String() string {
	if !s.Known() {
		return ""
	}
	line, column := s.Position()
	switch {
	case s.Source.Text == "":
		return fmt.Sprintf("%s:%d", s.Source.Name, line)
	case s.Source.Name == "":
		return fmt.Sprintf("%d:%d", line, column)
	}
	return fmt.Sprintf("%s:%d:%d", s.Source.Name, line, column)
}
