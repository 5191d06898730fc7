package viewer

import (
	"github.com/runnel/runnel/repl/internal/tty"
)

func (m *model) press(key tty.Key) {
	name := nameOf(key)
	switch m.message = (message{}); {
	case m.field != nil:
		m.pressInField(key)
	case m.page != nil:
		m.pressInPage(name)
	case !m.navigate(name):
		m.command(name)
	}
}

// verticalStep returns how many of so many lines a key moves by.
func (m *model) verticalStep(key string, lines int) (step int, ok bool) {
	switch key {
	case "up", "k":
		return -1, true
	case "down", "j":
		return 1, true
	case "page-up", "ctrl-b":
		return -m.bodyHeight(), true
	case "page-down", "ctrl-f":
		return m.bodyHeight(), true
	case "home", "g":
		return -lines, true
	case "end", "G":
		return lines, true
	default:
		return 0, false
	}
}

func (m *model) navigate(key string) bool {
	if step, ok := m.verticalStep(key, len(m.rows)); ok {
		m.move(step)
		return true
	}
	switch key {
	case "left", "h":
		m.column = max(m.column-1, 0)
	case "right", "l":
		m.column = min(m.column+1, len(m.columns)-1)
	case "0", "^":
		m.column = 0
	case "$":
		m.column = len(m.columns) - 1
	default:
		return false
	}
	return true
}

func (m *model) command(key string) {
	switch key {
	case "q", "ctrl-d":
		m.closed = true
	case "esc":
		m.closed = m.search == ""
		m.setSearch("")
	case " ", "p":
		m.togglePause()
	case "tab", "c":
		m.changelog = !m.changelog
		m.rearrange()
	case "s":
		m.order = m.order.next(m.column)
		m.rearrange()
	case "/":
		m.field = &field{label: "search: ", text: m.search, changed: m.setSearch, cancelled: func() { m.setSearch("") }}
	case "enter":
		if len(m.rows) > 0 {
			m.page = m.detailPage(m.rows[m.row])
		}
	case "w":
		m.askWhereToSave()
	case "?", "f1":
		m.page = helpPage()
	}
}

func (m *model) setSearch(text string) {
	if text != m.search {
		m.search = text
		m.rearrange()
	}
}
