package render

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
)

func TestCSVForASpreadsheetHasNoFormula(t *testing.T) {
	q := queryOfSQL(t, `SELECT * FROM (VALUES ('=A1', -1), ('+1', 2), (' -1', 3), (U&'\0009@x', 4), ('＝1', 5), ('a;=1', 6), ('a=1', NULL)) AS t("=f", n)`)
	want := "op,'=f,n\n'+I,'=A1,-1\n'+I,'+1,2\n'+I,' -1,3\n'+I,\"'\t@x\",4\n'+I,'＝1,5\n'+I,\"a;=1\",6\n'+I,a=1,\n"
	var got strings.Builder
	if _, err := (Writer{Output: &got, Format: CSV, Changelog: true, ForSpreadsheet: true}).Write(t.Context(), q); err != nil || got.String() != want {
		t.Errorf("error %v\ngot\n%swant\n%s", err, &got, want)
	}
}

func TestCSVHasNoBlankRow(t *testing.T) {
	q := queryOfSQL(t, `SELECT * FROM (VALUES (1, 'x'), (CAST(NULL AS INT), CAST(NULL AS STRING))) AS t(n, s)`)
	want := "n,s\n1,x\n\"\",\n"
	var got strings.Builder
	if _, err := (Writer{Output: &got, Format: CSV}).Write(t.Context(), q); err != nil || got.String() != want {
		t.Errorf("error %v\ngot\n%swant\n%s", err, &got, want)
	}
}

func TestABarKeepsRateAndTimeLeftInANarrowWindow(t *testing.T) {
	m := Meter{Elapsed: 2 * time.Second, RowsRead: 3000, RowsWritten: 10, BytesRead: 25, BytesTotal: 100}
	for width, want := range map[int]string{
		120: "█████░░░░░░░░░░░░░░░ 25% · 3,000 rows read · 10 rows written · 1,500 rows/s · 2.0 s · about 6.0 s left",
		79:  "█████░░░░░░░░░░░░░░░ 25% · 1,500 rows/s · 2.0 s · about 6.0 s left",
		50:  "25% · 1,500 rows/s · 2.0 s · about 6.0 s left",
		10:  "25% · 1,5…",
	} {
		if got := m.Bar(Style{Width: width}); got != want {
			t.Errorf("at width %d\ngot  %s\nwant %s", width, got, want)
		}
	}
}

func TestHelpWrapsBelowItsLastColumn(t *testing.T) {
	got := Help("Some words to wrap here.\n  %x  Does one thing well.").Text(Style{Width: 20})
	if want := "Some words to wrap\nhere.\n  %x  Does one thing\n      well.\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSafeWriterJoinsSplitCharacters(t *testing.T) {
	var got strings.Builder
	w := SafeWriter(&got)
	for _, b := range []byte("é語👍\u009b\xff!") {
		if _, err := w.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if want := `é語👍\u009b\xff!`; got.String() != want {
		t.Errorf("got %s, want %s", &got, want)
	}
}

func TestFewRowsOfManyColumnsAreFolded(t *testing.T) {
	table := &Table{Folds: true, Footer: Footer{"1 row"}, Rows: []Row{{}}}
	for _, name := range []string{"key", "first_value", "second_value", "third_value"} {
		table.Columns = append(table.Columns, engine.Column{Name: name, Type: "INT"})
		table.Rows[0].Cells = append(table.Rows[0].Cells, Cell{Text: "7"})
	}
	style := Style{Width: 40}
	if text := table.Text(style); strings.Count(text, "key") != 2 || !strings.Contains(text, "third_value") || !table.Fits(style) {
		t.Errorf("not two boxes with all columns:\n%s", text)
	}
	table.Rows = slices.Repeat(table.Rows, 30)
	if text := table.Text(style); !strings.Contains(text, "1 more column not shown") || table.Fits(style) {
		t.Errorf("a long table is not one box:\n%s", text)
	}
}

func TestAListInAListingGoesOnBelow(t *testing.T) {
	const want = `┌──────┬─────────────────┐
│ name │ columns         │
├──────┼─────────────────┤
│ bids │ a INT, b INT,   │
│      │ price BIGINT    │
└──────┴─────────────────┘
`
	if got := Listing([]string{"name", "columns"}, [][]string{{"bids", "a INT, b INT, price BIGINT"}}).Text(Style{Width: 26}); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAnAxisLeavesLittleEmpty(t *testing.T) {
	for _, r := range [][2]float64{{0, 23}, {-3.5, 121}, {30, 4475}, {-59, 522}, {0.01, 0.011}} {
		a := numberAxis(r[0], r[1], 4)
		if used := a.place(r[1]) - a.place(r[0]); used < 0.8 || a.low > r[0] || a.high < r[1] || len(a.ticks) < 2 {
			t.Errorf("the axis of %v is %+v", r, a)
		}
	}
}
