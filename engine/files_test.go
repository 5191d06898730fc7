package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
)

func TestADeclarationReadsTheSameRows(t *testing.T) {
	t.Chdir(t.TempDir())
	_, tenv := newEnvironments(t)
	late := "ts\n" + strings.Repeat("2024-01-01 10:00:10\n", 999) + "2024-01-01 10:00:03\n"
	for i, c := range []struct{ name, content, want string }{
		{"plain.csv", "id|na`me\n1|\n2|x\n", "'csv.field-delimiter' = '|'"},
		{"it's.tsv", "1\t2024-01-31\n2\t2024-02-01\n", `'csv.field-delimiter' = '\t'`},
		{"late.csv", late, "5 s would drop up to 0.1%; 10 s would drop none.\n  WATERMARK FOR `ts` AS `ts` - INTERVAL '10' SECOND"},
		{"unsorted.csv", "ts\n2024-06-01 10:00:00\n2024-01-01 10:00:00\n", "No watermark"},
		{"holes.csv", "\"t\ns\",n\n2024-06-01 10:00:00,1\n,2\n", "cannot be NULL"},
		{"words.csv", "ok\ntrue\nNA\n", "'format' = 'auto'"},
		{"blank.csv", "a,b\n1,2\n,\n", "'format' = 'auto'"},
		{"german.csv", "Titel\n\nTag;Preis\n31.01.2024;1.234,5\n", "'format' = 'auto'"},
		{"iso.json", `{"at":"2024-01-31T10:00:00","who":{"tags":["a"]}}`, "'ISO-8601'"},
		{"wrapped.json", `{"rows":[{"a":1},{"a":2}]}`, "'format' = 'auto'"},
		{"parts/k=NULL/a.csv", "n\n1\n", "PARTITIONED BY (`k`)"},
	} {
		writeFile(t, c.name, c.content)
		path, _, _ := strings.Cut(c.name, "/")
		guessed := tenv.SQLQuery("SELECT * FROM '" + strings.ReplaceAll(path, "'", "''") + "'")
		ddl, err := guessed.DDL()
		if err != nil || !strings.Contains(ddl, c.want) {
			t.Fatalf("%s: %v, and no %q in\n%s", c.name, err, c.want, ddl)
		}
		name := fmt.Sprint("t", i)
		before, after, _ := strings.Cut(ddl, "CREATE TABLE `")
		_, after, _ = strings.Cut(after, "`")
		execute(t, tenv, before+"CREATE TABLE "+name+after)
		want, _ := guessed.Collect()
		if got, err := tenv.SQLQuery("TABLE " + name).Collect(); err != nil || len(want) == 0 || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s gives %v, %v; want %v", ddl, got, err, want)
		}
	}
	if _, err := tenv.SQLQuery("SELECT b AS a, a AS b FROM 'blank.csv'").DDL(); err == nil {
		t.Error("a query was declared as a file")
	}
}

func TestParquetFromGo(t *testing.T) {
	t.Chdir(t.TempDir())
	env, tenv := newEnvironments(t)
	query := tenv.SQLQuery("SELECT 7 AS order_id, DATE '2024-01-31' AS sold, ARRAY['a'] AS tags, CAST(NULL AS STRING) AS remark, 1.25 AS price")
	cursor, err := engine.Preview(context.Background(), query, engine.PreviewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer cursor.Close()
	var file bytes.Buffer
	if n, err := cursor.WriteParquet(&file); n != 1 || err != nil {
		t.Fatal(n, err)
	}
	writeFile(t, "sales/shop=3/a.parquet", file.String())
	type Sale struct {
		Shop, OrderID int
		Price         float64
		Day           time.Time `parquet:"sold"`
		Tags          []string
		Remark        *string
	}
	sales := env.ReadParquet("sales", Sale{}).Map(func(s Sale) string { s.Day = s.Day.UTC(); return fmt.Sprint(s) })
	if err := tenv.RegisterDataStream("sales", sales); err != nil {
		t.Fatal(err)
	}
	rows, err := tenv.SQLQuery("TABLE sales").Collect()
	if got := fmt.Sprint(rows); got != "[+I[{3 7 1.25 2024-01-31 00:00:00 +0000 UTC [a] <nil>}]]" {
		t.Fatalf("got %s, %v", got, err)
	}
	if err := env.ReadParquet("sales", struct{ Prise float64 }{}).Err(); err == nil || !strings.Contains(err.Error(), `did you mean "price"`) {
		t.Errorf("got %v", err)
	}
	file.Reset()
	if err := engine.WriteParquet(&file, rows, true); err != nil {
		t.Fatal(err)
	}
	writeFile(t, "changes.parquet", file.String())
	if kinds, err := tenv.SQLQuery("SELECT op FROM 'changes.parquet'").Collect(); fmt.Sprint(kinds) != "[+I[+I]]" {
		t.Errorf("got %v, %v", kinds, err)
	}
}

// The numbers are large and close together, which a plain sum of squares cannot bear.
func TestSummarizeEstimatesOnlyWhatItMust(t *testing.T) {
	const rows = 300_000
	t.Chdir(t.TempDir())
	var data strings.Builder
	for i := range rows {
		fmt.Fprintf(&data, "%d,%d\n", 1e15+i*7%rows, i%5)
	}
	writeFile(t, "n.csv", data.String())
	_, tenv := newEnvironments(t, "parallelism.default", "2")
	result, err := tenv.ExecuteSQL("SUMMARIZE 'n.csv'")
	if err != nil {
		t.Fatal(err)
	}
	got, err := result.Table.Select("CAST(`distinct` AS DOUBLE), stddev, q25 - 1e15, median, approximate").Collect()
	if err != nil {
		t.Fatal(err)
	}
	many, few := got[0], got[1]
	for c, want := range [][2]float64{{rows, rows / 50}, {math.Sqrt(rows * (rows + 1) / 12), 1e-3}, {rows / 4, 10}} {
		if figure := many.Value(c).(float64); math.Abs(figure-want[0]) > want[1] {
			t.Errorf("figure %d is %v, want %v", c, figure, want[0])
		}
	}
	if many.Text(4) != "distinct, quartiles" || few.Value(0) != 5.0 || few.Value(3) != 2.0 || !few.IsNull(4) {
		t.Errorf("got %v", got)
	}
}
