package render

import "strings"

// Help is an explanation. Unlike a Value, it is wrapped to the window.
type Help string

// Text implements Output.
func (h Help) Text(s Style) string { return s.wrap(Value(h).Text(s)) }

// wrap breaks the long lines of safe text at spaces.
func (s Style) wrap(text string) string {
	if s.Width == 0 {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = wrapLine(line, s.Width)
	}
	return strings.Join(lines, "\n")
}

// wrapLine goes on below the line's last column, which two spaces set off.
func wrapLine(line string, limit int) string {
	if width(line) <= limit {
		return line
	}
	start := 0
	if at := strings.LastIndex(line, "  "); at >= 0 && width(line[:at]) < limit/2 {
		start = at + len("  ")
	}
	margin := width(line[:start])
	var text strings.Builder
	text.WriteString(line[:start])
	column := margin
	for i, word := range strings.Split(line[start:], " ") {
		if i > 0 && column+1+width(word) > limit {
			text.WriteString("\n" + strings.Repeat(" ", margin))
			column = margin
		} else if i > 0 {
			word = " " + word
		}
		text.WriteString(word)
		column += width(word)
	}
	return text.String()
}
