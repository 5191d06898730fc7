package editor

import (
	"strings"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// recall is a walk through the entries that start with what was typed.
type recall struct {
	typed, shown string
	at           int
}

func (e *Editor) recallEntry(step int) {
	if e.recall == nil || e.recall.shown != e.text {
		e.recall = &recall{typed: e.text, shown: e.text, at: e.history.Len()}
	}
	r := e.recall
	at, text, ok := e.history.Find(r.at, step, func(entry string) bool {
		return entry != r.shown && len(entry) >= len(r.typed) && strings.EqualFold(entry[:len(r.typed)], r.typed)
	})
	if !ok && step < 0 {
		return
	}
	if !ok {
		at, text = e.history.Len(), r.typed
	}
	r.at, r.shown, e.buffer = at, text, bufferOf(text)
}

// search is the state of Ctrl-R.
type search struct {
	original buffer
	query    string
	at       int
	failed   bool
}

// pressInSearch reports whether the search took the key. Any key that it does
// not take ends it, and then acts on the entry that was found.
func (e *Editor) pressInSearch(key tty.Key) bool {
	switch s := e.search; key.Name {
	case "text", "paste":
		s.query += key.Text
		e.find(min(s.at+1, e.history.Len()), -1, "")
	case "backspace":
		s.query = tty.DropLast(s.query)
		e.find(e.history.Len(), -1, "")
	case "ctrl-r":
		e.find(s.at, -1, e.text)
	case "ctrl-s":
		e.find(s.at, 1, e.text)
	case "ctrl-g", "ctrl-c":
		e.buffer, e.search = s.original, nil
	case "esc", "tab":
		e.search = nil
	default:
		e.search = nil
		return false
	}
	return true
}

func (e *Editor) find(from, step int, except string) {
	query := strings.ToLower(e.search.query)
	at, text, ok := e.history.Find(from, step, func(entry string) bool {
		return entry != except && strings.Contains(strings.ToLower(entry), query)
	})
	if e.search.failed = !ok; ok {
		e.search.at, e.buffer = at, bufferOf(text)
	}
}

func (s *search) row(p tty.Painter, width int) string {
	label, look := "search history: ", tty.Cyan
	if s.failed {
		label, look = "no match in history: ", tty.Yellow
	}
	return p.Paint(look, tty.Cut(label+render.Safe(s.query), width))
}
