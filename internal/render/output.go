// Package render turns results, plans and errors into something to look at.
// Users' data stays text in every form.
package render

import "strings"

// Output is something that a statement shows.
type Output interface {
	// Text draws the output for a terminal, ending in a newline.
	Text(Style) string
}

// Style says what a terminal can show.
type Style struct {
	// Width is the number of columns, or 0 for no limit.
	Width int
	Color bool
}

// The escape codes of the few looks in use. They are the terminal's own
// colours, so they suit a light theme as well as a dark one.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	blue   = "34"
)

func (s Style) paint(look, text string) string {
	if !s.Color || look == "" || text == "" {
		return text
	}
	return "\x1b[" + look + "m" + text + "\x1b[0m"
}

// Value is the text of a Go value, or other text that was asked for.
type Value string

// Text implements Output.
func (v Value) Text(Style) string { return safeLines(strings.TrimSuffix(string(v), "\n")) + "\n" }

// Plan is code that a statement has written, such as a declaration.
type Plan string

// Text implements Output.
func (p Plan) Text(s Style) string {
	var text strings.Builder
	for line := range strings.Lines(safeLines(Redact(string(p)))) {
		if line = strings.TrimSuffix(line, "\n"); !strings.HasPrefix(line, " ") {
			line = s.paint(bold, line)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// Note is a remark on what happened, and no result.
type Note string

// Text implements Output.
func (n Note) Text(s Style) string { return s.paint(faint, s.wrap(safeLines(string(n)))) + "\n" }
