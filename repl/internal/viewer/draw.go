package viewer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// statusHeight is the lines of the state above the table, and of the position
// and the keys below it.
const statusHeight = 3

func (m *model) bodyHeight() int {
	return max(m.height-headHeight-statusHeight-len(m.notices()), 1)
}

// draw returns the whole screen.
func (m *model) draw() string {
	g := m.layOut()
	below := append(m.notices(), m.position(len(g.shown)), m.lastLine())
	room := max(m.height-1-len(below), 0)
	middle := g.draw()
	if m.page != nil {
		middle = m.page.draw(m.painter, m.width, room)
	} else if len(m.rows) == 0 {
		for line := range strings.Lines(render.Help(m.whyEmpty()).Text(render.Style{Width: m.width - 2})) {
			middle = append(middle, " "+strings.TrimSuffix(line, "\n"))
		}
	}
	middle = append(middle, make([]string, room)...)[:room]
	return m.clip(slices.Concat([]string{m.state()}, middle, below))
}

func (m *model) unit() string {
	if m.changelog {
		return "change"
	}
	return "row"
}

func (m *model) whyEmpty() string {
	notes := m.live.Job().Notes()
	switch at := slices.IndexFunc(notes, explainsEmptiness); {
	case m.search != "":
		return "nothing matches"
	case at >= 0:
		return render.Redact(notes[at])
	case m.running:
		return "no rows yet"
	default:
		return "no rows"
	}
}

func explainsEmptiness(note string) bool { return strings.HasPrefix(note, insight.NoRowsYet) }

// state tells how the query is doing.
func (m *model) state() string {
	badge, look := m.live.State(), tty.Blue
	if m.paused {
		badge, look = "paused", tty.Yellow
	} else if m.running {
		look = tty.Green
	}
	view := "table"
	if m.changelog {
		view = "changelog"
	}
	_, total := m.source()
	now := m.recent[len(m.recent)-1]
	parts := []string{render.Count(m.rate(), "row") + "/s read"}
	if now.RowsRead < 0 {
		parts = nil
	}
	if !now.Watermark.IsZero() {
		parts = append(parts, "watermark "+now.Watermark.Format(time.DateTime))
	}
	parts = append(parts, render.Count(total, m.unit()), render.Duration(now.Elapsed), m.live.Job().Mode())
	if m.live.Job().ClusterID() != "" {
		parts = append([]string{"on Flink"}, parts...)
	}
	lead := m.painter.Paint(look.With(tty.Reverse), " "+badge+" ") + " " + m.painter.Paint(tty.Bold, view) + " · "
	return lead + fitting(parts, " · ", m.width-tty.Width(lead))
}

// fitting joins as many of the first parts as fit a width.
func fitting(parts []string, separator string, width int) string {
	for len(parts) > 1 && tty.Width(strings.Join(parts, separator)) > width {
		parts = parts[:len(parts)-1]
	}
	return strings.Join(parts, separator)
}

// mostNotices leaves the screen to the rows. The footer after the viewer has all.
const mostNotices = 3

// notices tell of rows that are missing, and of what else may surprise.
func (m *model) notices() []string {
	var notices []string
	switch rows, total := m.source(); {
	case int64(len(rows)) < total:
		notices = append(notices, fmt.Sprintf("%s dropped; sort, search and save see the newest %s",
			render.Count(total-int64(len(rows)), "older "+m.unit()), render.Number(int64(len(rows)))))
	case m.live.Truncated():
		notices = append(notices, "there are more; sort, search and save see the first "+render.Count(total, m.unit()))
	}
	notices = append(notices, slices.DeleteFunc(m.live.Job().Notes(), explainsEmptiness)...)
	notices = notices[:min(len(notices), mostNotices, m.height/8)]
	for i, notice := range notices {
		notices[i] = m.painter.Paint(tty.Yellow, " "+render.Safe(notice))
	}
	return notices
}

// position tells where the selection is, or what is wrong with a field's text.
func (m *model) position(columnsShown int) string {
	if m.field != nil && m.message.text != "" {
		return m.messageLine()
	}
	count := render.Count(int64(len(m.rows)), m.unit())
	if len(m.rows) > 0 {
		count = render.Number(int64(m.row+1)) + " of " + count
	}
	if m.search != "" {
		count += ` with "` + render.Safe(m.search) + `"`
	}
	parts := []string{count}
	if columnsShown < len(m.columns) {
		parts = append(parts, fmt.Sprintf("columns %d to %d of %d", m.left+1, m.left+columnsShown, len(m.columns)))
	}
	if m.paused && m.running {
		parts = append(parts, "the query goes on")
	}
	return m.painter.Paint(tty.Faint, " "+strings.Join(parts, " · "))
}

func (m *model) lastLine() string {
	switch {
	case m.field != nil:
		return m.fieldLine()
	case m.message.text != "":
		return m.messageLine()
	case m.page != nil:
		return m.helpLine("Esc back", "↑↓ scroll")
	}
	keys := []string{"q quit", "? help"}
	if m.paused {
		keys = append(keys, "Space resume")
	} else if m.running {
		keys = append(keys, "Space pause")
	}
	other := "Tab changes"
	if m.changelog {
		other = "Tab table"
	}
	return m.helpLine(append(keys, other, "s sort", "/ search", "w save", "Enter detail", "←↑↓→ move")...)
}
