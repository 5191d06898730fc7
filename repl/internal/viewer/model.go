package viewer

import (
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// model is what the viewer shows, and where the user is in it.
type model struct {
	chrome
	live    *render.Live
	columns []engine.Column

	running bool
	// paused keeps held as it is. The query goes on.
	paused bool
	held   render.Held
	// recent is the job's progress over the last rateWindow, oldest first.
	recent []engine.Progress

	changelog bool
	order     order
	search    string
	// rows are those of held that the view, the search and the order give.
	rows []engine.Row

	// row and column are selected; top and left are the first on the screen.
	row, column, top, left int
	// following keeps the last row selected.
	following bool
	// widths only grow, so that columns do not jitter as rows pass.
	widths []int

	page *page
}

const rateWindow = 2 * time.Second

func newModel(live *render.Live, painter tty.Painter) *model {
	m := &model{chrome: chrome{painter: painter}, live: live, columns: live.Columns(), running: true, widths: make([]int, len(live.Columns()))}
	m.following = m.rowsPass()
	m.refresh()
	return m
}

// rowsPass reports whether new rows come at the end, and push old ones away.
func (m *model) rowsPass() bool {
	return m.live.Endless() && m.order.direction == unsorted && (m.changelog || !m.live.Updating())
}

// catchUp does a slow sort or search less often, so that keys never wait long.
func (m *model) catchUp() (again time.Duration, ok bool) {
	start := time.Now()
	m.refresh()
	return max(refreshInterval, 4*time.Since(start)), m.running
}

// refresh catches up with the query.
func (m *model) refresh() {
	select {
	case <-m.live.Done():
		m.closed = m.closed || m.running && len(m.recent) > 0 && m.live.Err() != nil
		m.running = false
	default:
	}
	now := m.live.Job().Progress()
	for len(m.recent) > 1 && now.Elapsed-m.recent[0].Elapsed > rateWindow {
		m.recent = m.recent[1:]
	}
	if m.recent = append(m.recent, now); m.paused {
		return
	}
	if held := m.live.Held(); held.ChangeCount != m.held.ChangeCount {
		m.held = held
		m.arrange()
	}
}

// source returns the rows that are held of the view, and how many it has had.
func (m *model) source() (rows []engine.Row, total int64) {
	if m.changelog {
		return m.held.Changes, m.held.ChangeCount
	}
	return m.held.Rows, m.held.RowCount
}

func (m *model) arrange() {
	rows, _ := m.source()
	if m.rows = m.order.sorted(matching(rows, m.search)); m.following {
		m.row = len(m.rows)
	}
	m.selectRow(m.row)
}

// rearrange starts afresh after a change of the view, the search or the order.
func (m *model) rearrange() {
	m.row, m.following = 0, m.rowsPass()
	m.arrange()
}

func (m *model) selectRow(row int) { m.row = max(min(row, len(m.rows)-1), 0) }

// move selects another row. Passing rows are paused, or it would slip away.
func (m *model) move(step int) {
	before := m.row
	if m.selectRow(m.row + step); m.row < before {
		m.following, m.paused = false, m.paused || m.running && m.rowsPass()
	}
}

func (m *model) togglePause() {
	if m.paused = m.running && !m.paused; !m.paused {
		m.following = m.rowsPass()
		m.refresh()
		m.arrange()
	}
}

// rate returns the rows read per second of late, or on average once at an end.
func (m *model) rate() int64 {
	first, last := m.recent[0], m.recent[len(m.recent)-1]
	if !m.running || last.Elapsed < rateWindow {
		first = engine.Progress{}
	}
	if last.Elapsed <= first.Elapsed {
		return 0
	}
	return int64(float64(last.RowsRead-first.RowsRead)/(last.Elapsed-first.Elapsed).Seconds() + 0.5)
}
