package editor

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/runnel/runnel/repl/internal/tty"
)

// buffer is the text being edited. Positions count bytes, and lie between whole
// characters. go-prompt's own buffer cannot move across a line break, and splits
// characters when it deletes.
type buffer struct {
	text   string
	cursor int
}

func bufferOf(text string) buffer { return buffer{text: text, cursor: len(text)} }

// replace puts text between two positions, and the cursor after it.
func (b *buffer) replace(start, end int, text string) {
	b.text, b.cursor = b.text[:start]+text+b.text[end:], start+len(text)
}

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

// remove deletes and returns what lies between the cursor and a position.
func (b *buffer) remove(to int) string {
	start, end := min(b.cursor, to), max(b.cursor, to)
	removed := b.text[start:end]
	b.replace(start, end, "")
	return removed
}

func (b *buffer) lineStart(at int) int { return strings.LastIndexByte(b.text[:at], '\n') + 1 }

func (b *buffer) lineEnd(at int) int {
	line, _, _ := strings.Cut(b.text[at:], "\n")
	return at + len(line)
}

// before returns the cursor's line up to the cursor.
func (b *buffer) before() string { return b.text[b.lineStart(b.cursor):b.cursor] }

func (b *buffer) left() int {
	before := b.before()
	if before == "" {
		return max(b.cursor-1, 0)
	}
	return b.cursor - len(before) + len(tty.DropLast(before))
}

func (b *buffer) right() int {
	character, _, _, _ := uniseg.FirstGraphemeClusterInString(b.text[b.cursor:], -1)
	return b.cursor + len(character)
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func notSpace(r rune) bool { return !unicode.IsSpace(r) }

func (b *buffer) wordLeft(isPart func(rune) bool) int {
	text := strings.TrimRightFunc(b.text[:b.cursor], func(r rune) bool { return !isPart(r) })
	return len(strings.TrimRightFunc(text, isPart))
}

func (b *buffer) wordRight() int {
	text := strings.TrimLeftFunc(b.text[b.cursor:], func(r rune) bool { return !inWord(r) })
	return len(b.text) - len(strings.TrimLeftFunc(text, inWord))
}

// moveLine moves up (-1) or down (1) in the same column, if there is such a line.
func (b *buffer) moveLine(step int) bool {
	column := 0
	for graphemes := uniseg.NewGraphemes(b.before()); graphemes.Next(); {
		column += tty.Width(shown(graphemes.Str()))
	}
	switch start, end := b.lineStart(b.cursor), b.lineEnd(b.cursor); {
	case step < 0 && start > 0:
		b.cursor = b.lineStart(start - 1)
	case step > 0 && end < len(b.text):
		b.cursor = end + 1
	default:
		return false
	}
	for end := b.lineEnd(b.cursor); b.cursor < end; b.cursor = b.right() {
		if column -= tty.Width(shown(b.text[b.cursor:b.right()])); column < 0 {
			break
		}
	}
	return true
}

const indent = "    "

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// margin returns the indentation for a line that starts at the cursor.
func (b *buffer) margin() string {
	line := b.before()
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if line = strings.TrimSpace(line); strings.HasSuffix(line, "{") || strings.HasSuffix(line, "(") {
		margin += indent
	}
	return margin
}

// outdent removes a level of indentation, if only that is before the cursor.
func (b *buffer) outdent() bool {
	if line := b.before(); !isBlank(line) || !strings.HasSuffix(line, indent) {
		return false
	}
	b.remove(b.cursor - len(indent))
	return true
}
