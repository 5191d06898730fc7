//go:build unix

package repl_test

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// emulator is as much of a terminal as runnel uses. It answers no queries, and
// notes every code that it does not know.
type emulator struct {
	width, height int
	// lines ends with the window; before that is what has scrolled out of it.
	// The second cell of a wide character is empty.
	lines       [][]string
	row, column int
	// behind is the main screen, while the full screen covers it.
	behind *emulator

	pasteMarks, cursorHidden, colored bool
	unknown                           []string
	pending                           string
}

func newEmulator(width, height int) *emulator {
	return &emulator{width: width, height: height, lines: make([][]string, height)}
}

func (e *emulator) top() int { return max(len(e.lines)-e.height, 0) }

func (e *emulator) text() string {
	var text strings.Builder
	for _, line := range e.lines {
		text.WriteString(strings.TrimRight(strings.Join(line, ""), " ") + "\n")
	}
	return strings.TrimRight(text.String(), "\n")
}

func (e *emulator) feed(output []byte) {
	for e.pending += string(output); e.pending != ""; {
		length := e.step(e.pending)
		if length == 0 {
			return
		}
		e.pending = e.pending[length:]
	}
}

// step obeys the first character or code, and returns its length, or 0 if it is incomplete.
func (e *emulator) step(text string) int {
	switch {
	case text == "\x1b" || !utf8.FullRuneInString(text):
		return 0
	case strings.HasPrefix(text, "\x1b["):
		end := strings.IndexFunc(text[2:], func(r rune) bool { return r >= '@' })
		if end < 0 {
			return 0
		}
		e.obey(text[2:2+end], text[2+end])
		return end + 3
	case text[0] == '\r':
		e.column = 0
	case text[0] == '\n':
		e.lineFeed()
	case text[0] == '\b':
		e.column = max(e.column-1, 0)
	case text[0] == '\t':
		e.column += 8 - e.column%8
	case text[0] < ' ':
		e.unknown = append(e.unknown, text[:min(len(text), 8)])
	default:
		character, _, width, _ := uniseg.FirstGraphemeClusterInString(text, -1)
		e.put(character, width)
		return len(character)
	}
	return 1
}

func (e *emulator) lineFeed() {
	if e.row++; e.row >= len(e.lines) {
		e.lines = append(e.lines, nil)
	}
	if e.behind != nil && len(e.lines) > e.height { // the alternate screen has no scrollback
		e.lines, e.row = e.lines[1:], e.row-1
	}
}

func (e *emulator) put(character string, width int) {
	if e.column+width > e.width {
		e.lineFeed()
		e.column = 0
	}
	for len(e.lines[e.row]) < e.column+width {
		e.lines[e.row] = append(e.lines[e.row], " ")
	}
	copy(e.lines[e.row][e.column:], []string{character, ""}[:width])
	e.column += width
}

func (e *emulator) obey(parameters string, final byte) {
	first, _, _ := strings.Cut(parameters, ";")
	n, _ := strconv.Atoi(first)
	switch n = max(n, 1); {
	case final == 'A':
		e.row = max(e.row-n, e.top())
	case final == 'C':
		e.column = min(e.column+n, e.width-1)
	case final == 'H':
		e.row, e.column = min(e.top()+n, len(e.lines))-1, 0
	case final == 'K' && first == "2":
		e.lines[e.row] = nil
	case final == 'J' && first == "2":
		clear(e.lines[e.top():])
	case final == 'K' || final == 'J':
		if e.lines[e.row] = e.lines[e.row][:min(e.column, len(e.lines[e.row]))]; final == 'J' {
			clear(e.lines[e.row+1:])
		}
	case final == 'm':
		e.colored = e.colored || !slices.Contains([]string{"", "0", "7"}, parameters)
	case final == 'h' || final == 'l':
		e.setMode(parameters, final == 'h')
	default:
		e.unknown = append(e.unknown, "\x1b["+parameters+string(final))
	}
}

func (e *emulator) setMode(mode string, on bool) {
	switch isScreen := mode == "?1049" || mode == "?1047"; {
	case mode == "?2004":
		e.pasteMarks = on
	case mode == "?25":
		e.cursorHidden = !on
	case isScreen && on && e.behind == nil:
		e.behind = new(*e)
		e.lines, e.row, e.column = make([][]string, e.height), 0, 0
	case isScreen && !on && e.behind != nil:
		e.lines, e.row, e.column, e.behind = e.behind.lines, e.behind.row, e.behind.column, nil
	}
}

// resize does not wrap lines anew.
func (e *emulator) resize(width, height int) {
	e.width, e.height = width, height
	if e.behind != nil {
		e.lines, e.row = e.lines[:min(len(e.lines), height)], min(e.row, height-1)
	}
	for len(e.lines) < height {
		e.lines = append(e.lines, nil)
	}
}
