// Package editor reads a cell from a terminal: multi-line editing, highlighting,
// history, completion and help.
package editor

import (
	"cmp"
	"io"
	"strings"

	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/history"
	"github.com/runnel/runnel/repl/internal/tty"
)

const (
	firstPrompt = "runnel> "
	morePrompt  = "   ...> "
	// remoteMark precedes the prompt while jobs run on a cluster.
	remoteMark = "[flink] "
)

// Assistant knows what can be typed. *interp.Session is one.
type Assistant interface {
	Complete(text string, cursor int, onlySQL bool) (start int, candidates []interp.Completion)
	Inspect(text string, cursor int, onlySQL bool) (string, bool)
	Remote() bool
}

// Editor reads cells.
type Editor struct {
	terminal  *tty.Terminal
	assistant Assistant
	history   *history.History
	// browse is called for Ctrl-O.
	browse func()
	loop   *loop
	killed string

	draft
}

// draft is the state of one cell's editing.
type draft struct {
	buffer
	outcome outcome
	undo    []buffer
	lastKey string
	// indented is set if the last line break brought automatic indentation.
	indented bool
	// top is the first row on the screen, of a text that is taller than it.
	top    int
	menu   *menu
	search *search
	recall *recall
	help   string
}

type outcome uint8

const (
	editing outcome = iota
	submitted
	left
)

// New returns an editor. It calls browse when the user presses Ctrl-O.
func New(terminal *tty.Terminal, assistant Assistant, past *history.History, browse func()) *Editor {
	e := &Editor{terminal: terminal, assistant: assistant, history: past, browse: browse}
	if !terminal.Dumb {
		e.loop = newLoop(e)
	}
	return e
}

// prompts returns those of a cell's first line and of the others.
func (e *Editor) prompts() (first, more string) {
	if e.assistant.Remote() {
		return remoteMark + firstPrompt, strings.Repeat(" ", len(remoteMark)) + morePrompt
	}
	return firstPrompt, morePrompt
}

// Read returns the next cell, or io.EOF if the user leaves or the terminal ends.
func (e *Editor) Read() (string, error) {
	if e.terminal.Dumb {
		return e.readLines()
	}
	return e.edit("")
}

// Offer is like Read, but starts with a text, which Enter alone submits.
func (e *Editor) Offer(text string) (string, error) {
	if !e.terminal.Dumb {
		return e.edit(text)
	}
	e.terminal.Print(shownLines(text) + "\n")
	typed, err := e.readLines()
	return cmp.Or(typed, text), err
}

func shownLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = indent + shown(line)
	}
	return strings.Join(lines, "\n")
}

func (e *Editor) edit(start string) (string, error) {
	e.draft = draft{buffer: bufferOf(start)}
	text := e.loop.run()
	if e.terminal.Print(e.transcript() + "\n"); e.outcome == left {
		return "", io.EOF
	}
	return text, nil
}

// await draws the draft, and keeps it drawn until there is a key.
func (e *Editor) await() {
	for e.outcome == editing && !e.terminal.Keyboard.Pending() {
		e.terminal.Draw(e.frame(e.terminal.Size()))
		select {
		case <-e.terminal.Keyboard.Ready():
		case <-e.terminal.Resized():
		case <-e.terminal.Context().Done():
			return
		}
	}
}

// applyKeys takes the keys that have come, but none that follows the cell's end.
func (e *Editor) applyKeys() {
	if e.terminal.Context().Err() != nil {
		e.outcome = left
	}
	for e.outcome == editing {
		key, ok := e.terminal.Keyboard.Take()
		if !ok {
			return
		}
		e.press(key)
	}
}

// isFinished reports whether Enter after text submits it. An empty line stands
// for a missing semicolon. Anything else that is open may hold empty lines, so
// it takes two in a row.
func isFinished(text string) bool {
	if !interp.NeedsMore(text, false) {
		return true
	}
	emptyLines := strings.Count(text[len(strings.TrimRight(text, " \t\n")):], "\n")
	return emptyLines > 1 || emptyLines == 1 && !interp.NeedsMore(text+";", false)
}
