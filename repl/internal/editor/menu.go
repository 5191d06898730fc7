package editor

import (
	"fmt"
	"strings"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl/internal/tty"
)

const menuHeight = 8

// menu is the candidates for the text between start and the cursor.
type menu struct {
	start      int
	typed      string
	candidates []interp.Completion
	// selected is -1 until the user picks a candidate, which then is in the text.
	selected, top int
}

// complete types as much as is certain, and opens the menu if there is a choice.
func (e *Editor) complete() {
	if e.openMenu(); e.menu == nil {
		return
	}
	m := e.menu
	if shared := sharedPrefix(m.candidates); len(m.candidates) == 1 || len(shared) > len(m.typed) {
		e.replace(m.start, e.cursor, shared)
		m.typed = shared
	}
	if len(m.candidates) == 1 {
		e.menu = nil
	}
}

func (e *Editor) openMenu() {
	defer e.surviveBug()
	e.menu = nil
	if start, candidates := e.assistant.Complete(e.text, e.cursor, false); len(candidates) > 0 {
		e.menu = &menu{start: start, typed: e.text[start:e.cursor], candidates: candidates, selected: -1}
	}
}

func sharedPrefix(candidates []interp.Completion) string {
	shared := candidates[0].Text
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate.Text, shared) {
			shared = tty.DropLast(shared)
		}
	}
	return shared
}

// pressInMenu reports whether the menu took the key. Any other key closes it.
func (e *Editor) pressInMenu(key tty.Key) bool {
	switch m := e.menu; {
	case key.Name == "tab" || key.Name == "down" || key.Name == "ctrl-n":
		e.choose((m.selected + 1) % len(m.candidates))
	case key.Name == "shift-tab" || key.Name == "up" || key.Name == "ctrl-p":
		e.choose((max(m.selected, 0) + len(m.candidates) - 1) % len(m.candidates))
	case key.Name == "enter" && m.selected >= 0:
		e.menu = nil
	case key.Name == "esc":
		e.replace(m.start, e.cursor, m.typed)
		e.menu = nil
	case key.Name == "text" && m.selected < 0 && strings.ContainsFunc(key.Text, inWord):
		e.insert(key.Text)
		e.openMenu()
	case key.Name == "backspace" && m.selected < 0 && e.cursor > m.start:
		e.remove(e.left())
		e.openMenu()
	default:
		e.menu = nil
		return false
	}
	return true
}

func (e *Editor) choose(candidate int) {
	e.menu.selected = candidate
	e.replace(e.menu.start, e.cursor, e.menu.candidates[candidate].Text)
}

// rows draws the menu in at most height rows, from a column if there is room.
func (m *menu) rows(p tty.Painter, column, width, height int) (rows []string) {
	if len(m.candidates) > min(height, menuHeight) {
		height = max(min(height-1, menuHeight), 1)
	}
	m.top = max(min(m.top, m.selected), m.selected-height+1, 0)
	visible := m.candidates[m.top:min(m.top+height, len(m.candidates))]
	var textWidth, kindWidth, detailWidth int
	for _, c := range m.candidates {
		textWidth = max(textWidth, tty.Width(render.Safe(c.Text)))
		kindWidth, detailWidth = max(kindWidth, len(c.Kind)), max(detailWidth, len(c.Detail))
	}
	column = max(min(column-1, width-textWidth-kindWidth-min(detailWidth, 40)-5), 0)
	margin, room := strings.Repeat(" ", column), width-column
	for i, c := range visible {
		look := tty.Plain
		if m.top+i == m.selected {
			look = tty.Reverse
		}
		text := tty.Cut(" "+tty.Pad(render.Safe(c.Text), textWidth)+" ", room)
		about := strings.TrimRight(" "+tty.Pad(c.Kind, kindWidth)+"  "+render.Safe(c.Detail), " ")
		rows = append(rows, margin+p.Paint(look, text)+p.Paint(tty.Faint, tty.Cut(about, room-tty.Width(text))))
	}
	if len(visible) < len(m.candidates) {
		count := fmt.Sprintf(" %d to %d of %d", m.top+1, m.top+len(visible), len(m.candidates))
		rows = append(rows, margin+p.Paint(tty.Faint, tty.Cut(count, room)))
	}
	return rows
}
