package render

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
)

func streamingTable(t *testing.T, sql string) *table.Table {
	t.Helper()
	env := stream.NewEnvironment()
	result := table.NewEnvironment(env).SQLQuery(sql)
	if err := errors.Join(result.Err(), env.Config().Set("execution.runtime-mode", "streaming")); err != nil {
		t.Fatal(err)
	}
	return result
}

func queryOfSQL(t *testing.T, sql string) Query {
	x := streamingTable(t, sql)
	return Query{Open: func(ctx context.Context, options engine.PreviewOptions) (*engine.Cursor, error) {
		return engine.Preview(ctx, x, options)
	}}
}

func TestFormatsKeepTextAsText(t *testing.T) {
	q := queryOfSQL(t, `SELECT * FROM (VALUES (U&'<b>|"\001b[2J\000a', 1), ('', NULL), (NULL, 20)) AS t("a,b", n)`)
	for format, want := range map[Format]string{
		CSV:        "\"a,b\",n\n\"<b>|\"\"\x1b[2J\n\",1\n\"\",\n,20\n",
		JSONLines:  `{"a,b":"<b>|\"\u001b[2J\n","n":1}` + "\n" + `{"a,b":"","n":null}` + "\n" + `{"a,b":null,"n":20}` + "\n",
		Markdown:   "| a,b | n |\n| --- | ---: |\n" + `| \<b\>\|"\\x1b\[2J\\n | 1 |` + "\n|  | *NULL* |\n| *NULL* | 20 |\n\n",
		Transcript: `{"columns":["a,b","n"],"types":["VARCHAR(10)","INT"],"rows":[["+I","<b>|\"\u001b[2J\n","1"],["+I","",null],["+I",null,"20"]]}` + "\n",
		Box: `┌────────────────┬──────┐
│ a,b            │    n │
│ VARCHAR(10)    │  INT │
├────────────────┼──────┤
│ <b>|"\x1b[2J\n │    1 │
│                │ NULL │
│ NULL           │   20 │
└────────────────┴──────┘
`,
	} {
		var got bytes.Buffer
		if _, err := (Writer{Output: &got, Format: format}).Write(t.Context(), q); err != nil || got.String() != want {
			t.Errorf("%s: error %v\ngot\n%swant\n%s", format, err, &got, want)
		}
	}
}

func TestAPreviewShowsOnlyFinalRowsAndSaysWhenItStops(t *testing.T) {
	q := queryOfSQL(t, "SELECT k, COUNT(*) FROM (VALUES ('a'), ('b'), ('c'), ('a')) AS t(k) GROUP BY k")
	for limit, want := range map[int]string{1: "[{a false} {2 false}] first 1 row; there are more", 3: "[{a false} {2 false}] 3 rows"} {
		got, err := FirstRows(t.Context(), q, limit)
		if err != nil || fmt.Sprint(got.Rows[0].Cells, " ", got.Footer[0]) != want {
			t.Errorf("limit %d: got %v, %v", limit, got, err)
		}
	}
}

func TestAProblemPointsIntoALongLine(t *testing.T) {
	text := strings.Repeat("字", 200) + "\t\x1bbad" + strings.Repeat("x", 200)
	at := strings.Index(text, "bad")
	err := diag.Errorf((&diag.Source{Name: "f.csv", Text: text}).Whole().Slice(at, at+3), diag.Data, "no good").Hintf("mend it")
	want := "f.csv:1:203: no good\n" +
		"  …字字字字 \\x1bbadxxxxxxxxxxxxxxxxxxx…\n" +
		"                ^^^ mend it\n"
	if got := (Problem{Err: err}).Text(Style{Width: 40}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func chartOfSQL(t *testing.T, kind ChartKind, sql string) *Chart {
	t.Helper()
	cursor, err := queryOfSQL(t, sql).Open(t.Context(), engine.PreviewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var rows []engine.Row
	if err := eachBatch(cursor, func(more []engine.Row) error { rows = append(rows, more...); return nil }); err != nil {
		t.Fatal(err)
	}
	chart, err := NewChart(kind, cursor.Columns(), rows)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func TestBarsAreInProportion(t *testing.T) {
	got := chartOfSQL(t, Bar, "SELECT * FROM (VALUES ('a', 6), ('b', -2), ('c', NULL)) AS t(k, n)").Text(Style{Width: 16})
	if want := "k   n\na │   ██████ 6\nb │ ██ -2\n1 value not\ndrawn: NULL or\nnot finite\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAHistogramCountsEachValueOnce(t *testing.T) {
	chart := chartOfSQL(t, Histogram, "VALUES (0.0), (0.3), (0.3), (1.9)")
	if got := fmt.Sprint(chart.labels[3], chart.series[0].points[3].y, len(chart.labels)); got != "[0.3, 0.4)2 20" {
		t.Errorf("got %s", got)
	}
}

func TestChartsSurviveOddData(t *testing.T) {
	for _, kind := range []ChartKind{Line, Bar, Scatter, Histogram} {
		for _, rows := range []string{
			"(1, 1)", "(0, 0), (0, 0)", "(1.7E308, -1.7E308), (-1.7E308, 1.7E308)", "(1E-320, 1E300), (2E-320, 1E300)",
			"(DATE '0001-01-01', 1), (DATE '9999-12-31', 2)", "(TIMESTAMP '2025-01-01 00:00:00.5', 1)",
			`('</text><script>', '&', 1), (U&'\0000\ffff', '<', 2)`, "(CAST(NULL AS INT), CAST(NULL AS INT))",
		} {
			chart := chartOfSQL(t, kind, "VALUES "+rows)
			svg, text := newDrawing(chart).svg(), chart.Text(Style{Width: 30, Color: true})
			var err error
			for decoder := xml.NewDecoder(strings.NewReader(svg)); err == nil; {
				_, err = decoder.Token()
			}
			if !errors.Is(err, io.EOF) || strings.Contains(svg, "<script") || strings.Contains(svg+text, "NaN") || strings.Contains(text, "\x00") {
				t.Errorf("%s of %s: %v\n%s\n%s", kind, rows, err, svg, text)
			}
		}
	}
}

func TestATimeAxisNamesAtLeastTwoTimes(t *testing.T) {
	const start = 1_767_261_601 // a second after a round hour
	for span := 0.002; span < 1e9; span *= 1.1 {
		if ticks := timeAxis(start, start+span, 5, time.UTC).ticks; len(ticks) < 2 || len(ticks) > 6 {
			t.Errorf("%g s have the ticks %v", span, ticks)
		}
	}
}

func TestABarNeverCoversAnother(t *testing.T) {
	for sql, want := range map[string]string{
		"VALUES ('a', 1), ('b', 2), ('a', 3)":                "[a b a] [{EXPR$1 [{0 1} {1 2} {2 3}]}]",
		"VALUES ('a', 'x', 1), ('a', 'y', 2), ('a', 'x', 3)": "[a a] [{x [{0 1} {1 3}]} {y [{0 2}]}]",
	} {
		if c := chartOfSQL(t, Bar, sql); fmt.Sprint(c.labels, c.series) != want {
			t.Errorf("%s: got %v %v, want %s", sql, c.labels, c.series, want)
		}
	}
}
