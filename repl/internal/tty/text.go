package tty

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"
)

// Look is a graphic rendition. The colours are the terminal's own, so they suit
// a light theme as well as a dark one.
type Look string

// The looks.
const (
	Plain   Look = ""
	Bold    Look = "1"
	Faint   Look = "2"
	Reverse Look = "7"
	Red     Look = "31"
	Green   Look = "32"
	Yellow  Look = "33"
	Blue    Look = "34"
	Magenta Look = "35"
	Cyan    Look = "36"
)

// With combines two looks.
func (l Look) With(other Look) Look {
	if l == Plain || other == Plain {
		return l + other
	}
	return l + ";" + other
}

// Painter gives text its look. Without Color only Reverse is left, since
// nothing else would mark a selection.
type Painter struct{ Color bool }

// Paint returns text in a look.
func (p Painter) Paint(look Look, text string) string {
	if !p.Color {
		if !strings.Contains(";"+string(look)+";", ";"+string(Reverse)+";") {
			return text
		}
		look = Reverse
	}
	if look == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// Width returns the columns that safe, perhaps painted, text takes.
func Width(text string) (width int) {
	for text != "" {
		var visible string
		visible, text, _ = strings.Cut(text, "\x1b[")
		_, text, _ = strings.Cut(text, "m")
		width += uniseg.StringWidth(visible)
	}
	return width
}

// prefix returns as much of safe, unpainted text as fits a width.
func prefix(text string, width int) string {
	for rest, state := text, -1; rest != ""; {
		var w int
		fitting := text[:len(text)-len(rest)]
		_, rest, w, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if width -= w; width < 0 {
			return fitting
		}
	}
	return text
}

// Cut shortens safe, unpainted text to a width, and marks that it did.
func Cut(text string, width int) string {
	if len(prefix(text, width)) == len(text) {
		return text
	}
	if width <= 0 {
		return ""
	}
	return prefix(text, width-1) + "…"
}

// Clip shortens safe, perhaps painted, text to a width.
func Clip(text string, width int) string { return ansi.Truncate(text, width, "…") }

// Pad cuts safe, unpainted text to a width, or fills it with spaces.
func Pad(text string, width int) string {
	text = Cut(text, width)
	return text + strings.Repeat(" ", max(width-Width(text), 0))
}

// Wrap breaks a line of safe, unpainted text into rows, at spaces if it can.
func Wrap(text string, width int) (rows []string) {
	for {
		row := prefix(text, max(width, 2))
		if len(row) == len(text) || row == "" {
			return append(rows, text)
		}
		if space := strings.LastIndexByte(row, ' '); space > len(row)/2 {
			row = row[:space+1]
		}
		rows, text = append(rows, row), text[len(row):]
	}
}

// DropLast returns text without its last character.
func DropLast(text string) string {
	last := 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		last, _ = graphemes.Positions()
	}
	return text[:last]
}
