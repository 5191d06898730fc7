package viewer

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

func finished(t *testing.T, sql string) *render.Live {
	t.Helper()
	x := table.NewEnvironment(stream.NewEnvironment()).SQLQuery(sql)
	live, err := render.FollowFirst(t.Context(), render.Query{Open: func(ctx context.Context, options engine.PreviewOptions) (*engine.Cursor, error) {
		return engine.Preview(ctx, x, options)
	}}, 100)
	if err != nil {
		t.Fatal(err)
	}
	if <-live.Done(); live.Err() != nil {
		t.Fatal(live.Err())
	}
	return live
}

func TestSortingGoesByValueWithNullLast(t *testing.T) {
	for _, values := range [][3]string{
		{"-10", "9", "10"}, {"-1.5", "9.25", "10.00"}, {"2e-9", "9e0", "1e20"}, {"'B'", "'a'", "'é'"},
		{"9007199254740992", "9007199254740993", "9007199254740994"},
		{"DATE '1969-01-01'", "DATE '2020-02-01'", "DATE '2020-10-01'"},
		{"INTERVAL '-1' DAY", "INTERVAL '9' DAY", "INTERVAL '10' DAY"},
	} {
		rows, _ := finished(t, "VALUES ('b', "+values[1]+"), ('-', NULL), ('c', "+values[2]+"), ('a', "+values[0]+")").Rows()
		for direction, want := range map[int]string{ascending: "abc-", descending: "cba-", unsorted: "b-ca"} {
			var got strings.Builder
			for _, row := range (order{1, direction}).sorted(rows) {
				got.WriteString(row.Text(0))
			}
			if got.String() != want {
				t.Errorf("%v in direction %d: got %s, want %s", values, direction, &got, want)
			}
		}
	}
}

func TestAnyKeysInAnyWindowDrawJustThatWindow(t *testing.T) {
	const query = `SELECT n, REPEAT('語 ', n * 20) AS "広い", U&'a\000ab\001b' AS odd, 1e300 * n AS big FROM (VALUES (1), (NULL), (3)) AS t(n)`
	keys := []tty.Key{{Name: "enter"}, {Name: "esc"}, {Name: "tab"}, {Name: "page-down"}, {Name: "paste", Text: "語\x1b[2J\nx"}}
	for _, r := range "hjklgG0$s/? " {
		keys = append(keys, tty.Key{Name: "text", Text: string(r)})
	}
	for _, live := range []*render.Live{finished(t, query), finished(t, query+" WHERE n < 0")} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 50 {
			m := newModel(live, tty.Painter{Color: true})
			for range 20 {
				m.resize(1+random.IntN(120), 1+random.IntN(30))
				m.press(keys[random.IntN(len(keys))])
				checkScreen(t, m)
			}
		}
	}
}

func checkScreen(t *testing.T, m *model) {
	screen := m.draw()
	lines := strings.Split(screen, "\n")
	fits := len(lines) == m.height
	for _, line := range lines {
		fits = fits && tty.Width(line) <= m.width
	}
	if !fits || strings.Contains(screen, "\x1b[2J") {
		t.Fatalf("in a window of %d by %d:\n%s", m.width, m.height, screen)
	}
}
