package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/parsed"
	"github.com/runnel/runnel/engine/table"
)

// settle waits until files that were just written are old enough to be kept.
func settle() { time.Sleep(60 * time.Millisecond) }

func keepingTables(t *testing.T, size string) *table.Environment {
	parsed.Forget()
	t.Cleanup(parsed.Forget)
	return newTables(t, nil, "runnel.memory.parsed-files", size)
}

func numberedLines(rows int) string {
	var text strings.Builder
	for k := range rows {
		fmt.Fprintf(&text, "%d,%s\n", k, []string{"ash", "", "a name that is rather long"}[k%3])
	}
	return text.String()
}

func TestKeptColumnsGiveTheSameAnswers(t *testing.T) {
	folder := t.TempDir()
	tenv := keepingTables(t, "0")
	execute(t, tenv, "CREATE TABLE g (k INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100000000', 'fields.k.kind' = 'sequence', 'fields.k.start' = '1', 'fields.k.end' = '20000')")
	for _, format := range []string{"csv", "json", "parquet"} {
		execute(t, tenv, fmt.Sprintf(`CREATE TABLE %s_t WITH ('connector' = 'filesystem', 'format' = '%[1]s', 'path' = '%s') AS
			SELECT k, NULLIF(CONCAT('n', CAST(MOD(k, 50) AS STRING)), 'n7') AS s, IF(k < 9000, 'x', 'y') AS side, k * 0.5 AS d, ARRAY['a', CAST(k AS STRING)] AS list FROM g`,
			format, filepath.Join(folder, format)))
	}
	settle()
	answers := func() (all []string) {
		for _, from := range []string{"csv_t", "json_t", "parquet_t", "'" + folder + "/json'", "'" + folder + "/parquet'"} {
			for _, query := range []string{
				"SELECT COUNT(*) FROM %s", "SELECT s, side, SUM(k) FROM %s GROUP BY s, side", "SELECT list[2], d, s FROM %s WHERE MOD(k, 997) = 0",
				"SELECT SUM(d) FROM %s WHERE k > 19990", "SELECT COUNT(*) FROM %s WHERE (s IS NULL OR s LIKE '%%1') AND side = 'y'",
			} {
				all = append(all, sortedRows(t, tenv, fmt.Sprintf(query, from))...)
			}
		}
		return all
	}
	want := answers()
	for _, c := range []struct {
		size        string
		least, most int64
	}{{"64 mb", 2 << 20, 64 << 20}, {"64 mb", 2 << 20, 64 << 20}, {"400 kb", 1, 420 << 10}, {"0", 0, 0}} {
		execute(t, tenv, "SET 'runnel.memory.parsed-files' = '"+c.size+"'")
		if !slices.Equal(answers(), want) {
			t.Errorf("the answers differ within %s", c.size)
		}
		if kept := parsed.Bytes(); kept < c.least || kept > c.most {
			t.Errorf("%d bytes are kept within %s", kept, c.size)
		}
	}
}

func TestUniqueStringsAreKeptAsText(t *testing.T) {
	tenv, path := keepingTables(t, "64 mb"), filepath.Join(t.TempDir(), "rows.csv")
	var text strings.Builder
	for k := range 30_000 {
		fmt.Fprintf(&text, "%020d,same\n", k)
	}
	writeFile(t, path, text.String())
	settle()
	execute(t, tenv, "CREATE TABLE t (a STRING, b STRING) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+path+"')")
	for range 2 {
		if got := sortedRows(t, tenv, "SELECT COUNT(DISTINCT a), MAX(a), MAX(b) FROM t"); got[0] != "+I[30000, 00000000000000029999, same]" {
			t.Errorf("got %v", got)
		}
	}
	if kept := parsed.Bytes(); kept < int64(text.Len()) || kept > 2*int64(text.Len()) {
		t.Errorf("%d bytes are kept of %d", kept, text.Len())
	}
}

// The order of a stream's results may depend on where its batches end.
func TestKeptColumnsComeInTheBatchesOfTheFile(t *testing.T) {
	tenv, path := keepingTables(t, "64 mb"), filepath.Join(t.TempDir(), "rows.csv")
	writeFile(t, path, numberedLines(20_000))
	settle()
	execute(t, tenv, "CREATE TABLE t (k INT, s STRING, ts AS TO_TIMESTAMP_LTZ(k, 3), WATERMARK FOR ts AS ts) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+path+"')")
	execute(t, tenv, "SET 'execution.runtime-mode' = 'streaming'")
	execute(t, tenv, "SET 'runnel.results.driver' = 'serial'")
	inTurns := func(batchRows string) string {
		execute(t, tenv, "SET 'runnel.batch-size' = '"+batchRows+"'")
		rows, err := tenv.SQLQuery("SELECT a.k, b.k FROM t a FULL JOIN t b ON a.k = b.k / 4 * 4 AND a.s = b.s AND a.ts BETWEEN b.ts - INTERVAL '1' SECOND AND b.ts").Collect()
		return fmt.Sprint(rows, err)
	}
	usual := inTurns("2048")
	parsed.Forget()
	small := inTurns("700")
	if small == usual {
		t.Fatal("the query does not show its batches")
	}
	for _, c := range [][2]string{{"2048", usual}, {"2048", usual}, {"700", small}} {
		if inTurns(c[0]) != c[1] || parsed.Bytes() == 0 {
			t.Errorf("with batches of %s the order depends on earlier queries, or nothing was kept", c[0])
		}
	}
}

func TestAChangedFileIsReadAgain(t *testing.T) {
	tenv, path := keepingTables(t, "64 mb"), filepath.Join(t.TempDir(), "rows.csv")
	execute(t, tenv, "CREATE TABLE t (k INT, s STRING) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+path+"')")
	for _, c := range []struct{ text, want string }{{"1,a\n", "+I[1]"}, {"2,a\n", "+I[2]"}, {"2,a\n3,b\n", "+I[5]"}} {
		writeFile(t, path, c.text)
		for range 3 { // at once, when it is kept, and from what is kept
			if got := sortedRows(t, tenv, "SELECT SUM(k) FROM t"); got[0] != c.want {
				t.Errorf("got %v of %q", got, c.text)
			}
			settle()
		}
		if parsed.Bytes() == 0 {
			t.Errorf("%q was not kept", c.text)
		}
	}
	before, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, path+".new", "7,a\n3,b\n")
	if err := os.Chtimes(path+".new", before.ModTime(), before.ModTime()); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
	if got := sortedRows(t, tenv, "SELECT SUM(k) FROM t"); got[0] != "+I[10]" {
		t.Errorf("got %v of another file with the same size and time", got)
	}
}

func TestTablesOverOneFileKeepTheirOwnReadings(t *testing.T) {
	tenv, path := keepingTables(t, "64 mb"), filepath.Join(t.TempDir(), "rows.csv")
	writeFile(t, path, numberedLines(30_000)+"oops,ash\n"+numberedLines(30_000))
	settle()
	for name, options := range map[string]string{"strict": "", "lenient": ", 'csv.ignore-parse-errors' = 'true'", "nulls": ", 'csv.null-literal' = 'ash'"} {
		execute(t, tenv, "CREATE TABLE "+name+" (k INT, s STRING) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '"+path+"'"+options+")")
	}
	execute(t, tenv, "CREATE TABLE sink (n BIGINT) WITH ('connector' = 'blackhole')")
	for range 2 {
		for query, want := range map[string]string{"SELECT COUNT(s) FROM strict": "+I[60001]", "SELECT COUNT(s) FROM nulls": "+I[40000]", "SELECT COUNT(k) FROM lenient": "+I[60000]"} {
			if got := sortedRows(t, tenv, query); got[0] != want {
				t.Errorf("%s gave %v, want %s", query, got, want)
			}
		}
		if _, err := tenv.SQLQuery("SELECT COUNT(k) FROM strict").Collect(); err == nil || !strings.Contains(err.Error(), "30001") {
			t.Errorf("got %v, want the fault and its line", err)
		}
		result, err := tenv.ExecuteSQL("INSERT INTO sink SELECT COUNT(k) FROM lenient")
		if err != nil {
			t.Fatal(err)
		}
		if notes := result.Job.Notes(); !slices.Contains(notes, "1 row with NULL for an unreadable field") {
			t.Errorf("the notes are %q", notes)
		}
	}
}
