package render

import (
	"strings"
	"testing"
	"time"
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
