package editor

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/repl/internal/tty"
)

const undoLimit = 100

func (e *Editor) press(key tty.Key) {
	before := e.buffer
	e.help = ""
	switch {
	case e.search != nil && e.pressInSearch(key):
	case e.menu != nil && e.pressInMenu(key):
	case e.move(key.Name) || e.delete(key.Name):
	default:
		e.command(key)
	}
	// A run of letters is undone as one.
	sameWord := key.Name == "text" && e.lastKey == "text" && key.Text != " "
	if e.text != before.text && key.Name != "ctrl-_" && key.Name != "ctrl-c" && !sameWord {
		e.undo = append(e.undo[max(len(e.undo)-undoLimit, 0):], before)
	}
	e.lastKey = key.Name
}

func (e *Editor) move(key string) bool {
	switch key {
	case "left", "ctrl-b":
		e.cursor = e.left()
	case "right", "ctrl-f":
		e.cursor = e.right()
	case "ctrl-left", "alt-b":
		e.cursor = e.wordLeft(inWord)
	case "ctrl-right", "alt-f":
		e.cursor = e.wordRight()
	case "home", "ctrl-a":
		e.cursor = e.lineStart(e.cursor)
	case "end", "ctrl-e":
		e.cursor = e.lineEnd(e.cursor)
	case "alt-<":
		e.cursor = 0
	case "alt->":
		e.cursor = len(e.text)
	case "up", "ctrl-p":
		e.moveLineOrRecall(-1)
	case "down", "ctrl-n":
		e.moveLineOrRecall(1)
	case "page-up":
		e.recallEntry(-1)
	case "page-down":
		e.recallEntry(1)
	default:
		return false
	}
	return true
}

func (e *Editor) moveLineOrRecall(step int) {
	if !e.moveLine(step) {
		e.recallEntry(step)
	}
}

func (e *Editor) delete(key string) bool {
	switch key {
	case "backspace":
		if !e.outdent() {
			e.remove(e.left())
		}
	case "delete":
		e.remove(e.right())
	case "ctrl-w":
		e.kill(e.wordLeft(notSpace))
	case "alt-backspace":
		e.kill(e.wordLeft(inWord))
	case "alt-d":
		e.kill(e.wordRight())
	case "ctrl-u":
		e.kill(min(e.lineStart(e.cursor), e.left()))
	case "ctrl-k":
		e.kill(max(e.lineEnd(e.cursor), e.right()))
	default:
		return false
	}
	return true
}

func (e *Editor) kill(to int) {
	if removed := e.remove(to); removed != "" {
		e.killed = removed
	}
}

func (e *Editor) command(key tty.Key) {
	switch key.Name {
	case "text":
		e.typeText(key.Text)
	case "paste":
		e.insert(strings.ToValidUTF8(key.Text, "\ufffd"))
	case "ctrl-y":
		e.insert(e.killed)
	case "ctrl-_":
		if last := len(e.undo) - 1; last >= 0 {
			e.buffer, e.undo = e.undo[last], e.undo[:last]
		}
	case "enter":
		e.enter()
	case "alt-enter":
		e.outcome = submitted
	case "alt-n", "shift-enter":
		e.breakLine()
	case "tab":
		e.tab()
	case "shift-tab":
		e.outdent()
	case "ctrl-r":
		e.search = &search{original: e.buffer, at: e.history.Len()}
	case "f1":
		e.inspect()
	case "ctrl-o":
		e.terminal.Draw(tty.Frame{})
		e.browse()
	case "ctrl-l":
		e.terminal.Clear()
	case "ctrl-c":
		e.terminal.Print(e.transcript() + e.terminal.Paint(tty.Faint, "^C") + "\n")
		e.draft = draft{}
	case "ctrl-d":
		if e.text == "" {
			e.outcome = left
		}
		e.remove(e.right())
	}
}

func (e *Editor) typeText(text string) {
	if e.indented && e.lastKey == "enter" && (text == "}" || text == ")") {
		e.outdent()
	}
	e.insert(text)
}

// enter submits a finished cell from its last line, and otherwise starts a line.
func (e *Editor) enter() {
	if isBlank(e.text[e.lineEnd(e.cursor):]) && isFinished(e.text) {
		e.outcome = submitted
	} else {
		e.breakLine()
	}
}

// breakLine does not indent text that comes faster than typing: that is a paste
// from a terminal that marks none, and it brings its own indentation.
func (e *Editor) breakLine() {
	if e.indented = !e.terminal.Keyboard.Pending(); e.indented {
		e.insert("\n" + e.margin())
	} else {
		e.insert("\n")
	}
}

func (e *Editor) tab() {
	if isBlank(e.before()) && (e.text != "" || e.terminal.Keyboard.Pending()) {
		e.insert(indent)
	} else {
		e.complete()
	}
}

func (e *Editor) inspect() {
	defer e.surviveBug()
	var found bool
	if e.help, found = e.assistant.Inspect(e.text, e.cursor, false); !found {
		e.help = "No help here. Put the cursor on a name, or enter %help."
	}
}

// surviveBug, when deferred, keeps a bug in completion or help from costing a
// user the session.
func (e *Editor) surviveBug() {
	if value := recover(); value != nil {
		e.help = diag.Bug(value).Error()
	}
}
