package render

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Safe spells out the characters that a terminal would obey instead of
// showing, line breaks and tabs among them.
func Safe(text string) string { return escapeControls(text, "") }

func safeLines(text string) string { return escapeControls(text, "\n\t") }

func escapeControls(text, allowed string) string {
	isUnsafe := func(r rune) bool {
		return (unicode.IsControl(r) || reordersText(r)) && !strings.ContainsRune(allowed, r)
	}
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&safe, `\x%02x`, text[0])
		case isUnsafe(r):
			safe.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			safe.WriteRune(r)
		}
		text = text[size:]
	}
	return safe.String()
}

// reordersText reports whether r would change the direction of what follows it.
func reordersText(r rune) bool { return 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069 }

// SafeWriter returns a writer that passes data to a terminal, with control
// characters spelled out. It is safe for concurrent use.
func SafeWriter(terminal io.Writer) io.Writer { return &safeWriter{terminal: terminal} }

type safeWriter struct {
	terminal io.Writer

	mu sync.Mutex
	// partial is the start of a character whose end the next write may bring.
	partial string
}

func (w *safeWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := w.partial + string(p)
	end := len(text)
	for at := max(end-utf8.UTFMax+1, 0); at < end; at++ {
		if !utf8.FullRuneInString(text[at:]) {
			end = at
		}
	}
	w.partial = text[end:]
	if _, err := io.WriteString(w.terminal, safeLines(text[:end])); err != nil {
		return 0, err
	}
	return len(p), nil
}

// width returns the columns that safe text takes in a terminal.
func width(text string) int {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}

// cut shortens safe text to a width, and marks that it did.
func cut(text string, limit int) string {
	if width(text) <= limit {
		return text
	}
	end, used := 0, 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next() && used+graphemes.Width() < limit; {
		_, end = graphemes.Positions()
		used += graphemes.Width()
	}
	return text[:end] + "…"
}
