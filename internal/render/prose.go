package render

import (
	"regexp"
	"strings"
)

// proseWidth keeps lines short enough to read, however wide the window is.
const proseWidth = 80

// Prose is Markdown. Its paragraphs and lists are wrapped, and its headings,
// bold words and code are set off. Tables and fenced text stay as they are.
type Prose string

var (
	listMarker = regexp.MustCompile(`^ *([-*+]|\d+\.) +`)
	heading    = regexp.MustCompile(`^#+ +`)
	markedUp   = regexp.MustCompile("`[^`]+`|\\*\\*[^*]+\\*\\*")
)

// Text implements Output.
func (p Prose) Text(s Style) string {
	if s.Width == 0 || s.Width > proseWidth {
		s.Width = proseWidth
	}
	var text strings.Builder
	var paragraph []string
	endParagraph := func() {
		if len(paragraph) > 0 {
			text.WriteString(s.fill(strings.Join(paragraph, " ")) + "\n")
		}
		paragraph = nil
	}
	fenced := false
	for line := range strings.SplitSeq(safeLines(strings.TrimSpace(string(p))), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			endParagraph()
			fenced = !fenced
		case fenced:
			text.WriteString(strings.TrimRight("    "+line, " ") + "\n")
		case strings.TrimSpace(line) == "" || line[0] == '|':
			endParagraph()
			text.WriteString(line + "\n")
		case heading.MatchString(line):
			endParagraph()
			if s.Color {
				line = s.paint(bold, heading.ReplaceAllString(line, ""))
			}
			text.WriteString(line + "\n")
		case listMarker.MatchString(line):
			endParagraph()
			fallthrough
		default:
			paragraph = append(paragraph, line)
		}
	}
	endParagraph()
	return text.String()
}

// fill wraps a paragraph, or an item of a list below its first word.
func (s Style) fill(paragraph string) string {
	marker := listMarker.FindString(paragraph)
	var text strings.Builder
	text.WriteString(marker)
	column := len(marker)
	for i, word := range strings.Fields(s.emphasize(paragraph[len(marker):])) {
		length := width(escapeCode.ReplaceAllString(word, ""))
		if i > 0 && column+1+length > s.Width {
			text.WriteString("\n" + strings.Repeat(" ", len(marker)))
			column = len(marker)
		} else if i > 0 {
			text.WriteByte(' ')
			column++
		}
		text.WriteString(word)
		column += length
	}
	return text.String()
}

var escapeCode = regexp.MustCompile(`\x1b\[\d+m`)

// emphasize paints code and bold words. Without colours, code keeps its backticks.
func (s Style) emphasize(text string) string {
	return markedUp.ReplaceAllStringFunc(text, func(marked string) string {
		switch {
		case marked[0] == '*':
			return s.paint(bold, strings.Trim(marked, "*"))
		case s.Color:
			return s.paint(blue, strings.Trim(marked, "`"))
		default:
			return marked
		}
	})
}
