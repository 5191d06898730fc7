package engine_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
)

func numbersTable(n int) string {
	return fmt.Sprintf(`CREATE TABLE numbers (n BIGINT, s AS 'the number ' || CAST(MOD(n * 7919, %[1]d) AS STRING))
		WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%[1]d')`, n)
}

// digest runs a query, and returns a checksum of its rows in their order, and its notes.
func digest(t *testing.T, query string, settings ...string) (sum, notes string, err error) {
	t.Helper()
	folder := t.TempDir()
	_, tenv := newEnvironments(t, append([]string{"io.tmp.dirs", folder}, settings...)...)
	execute(t, tenv, numbersTable(60_000))
	cursor, err := engine.Preview(t.Context(), tenv.SQLQuery(query), engine.PreviewOptions{})
	must(t, err)
	hash, count := crc32.NewIEEE(), 0
	for err == nil {
		var rows []engine.Row
		rows, err = cursor.Next()
		count += len(rows)
		fmt.Fprint(hash, strings.Trim(strings.ReplaceAll(fmt.Sprint(rows), " ", ""), "[]"), map[bool]string{true: "]"}[len(rows) > 0])
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%s left %s behind", query, left[0].Name())
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return fmt.Sprint(count, " rows, ", hash.Sum32()), fmt.Sprint(cursor.Job().Notes()), err
}

func TestStateBeyondTheLimitGoesToDisk(t *testing.T) {
	for _, test := range []struct{ mode, query, step string }{
		{"batch", "SELECT * FROM numbers ORDER BY s DESC, n LIMIT 50000 OFFSET 7", "Sort"},
		{"batch", "SELECT COUNT(*), SUM(c * t) FROM (SELECT s, COUNT(*) c, SUM(n) t FROM numbers GROUP BY s)", "Aggregate"},
		{"batch", "SELECT COUNT(DISTINCT s), COUNT(*), MIN(n) FROM numbers", "Aggregate"},
		{"batch", "SELECT COUNT(*), SUM(a.n * b.n), MAX(a.s || b.s) FROM numbers a FULL JOIN numbers b ON a.n = b.n * 2", "Join"},
		{"streaming", "SELECT SUM(c * t) FROM (SELECT MOD(n, 25000), COUNT(*) c, MAX(s), SUM(n) t FROM numbers GROUP BY MOD(n, 25000) HAVING MAX(s) > 'a')", "Aggregate"},
		{"streaming", "SELECT COUNT(*), MAX(a.s || b.s) FROM numbers a LEFT JOIN numbers b ON a.n = b.n * 2", "Join"},
	} {
		settings := []string{"execution.runtime-mode", test.mode}
		want, _, err := digest(t, test.query, settings...)
		must(t, err)
		got, notes, err := digest(t, test.query, append(settings, "runnel.memory.limit", "2 mb", "state.backend.type", "pebble")...)
		if got != want || err != nil || !strings.Contains(notes, test.step) || !strings.Contains(notes, "went to disk") {
			t.Errorf("%s: got %s, %v, %s; want %s", test.query, got, err, notes, want)
		}
	}
}

func TestAJobThatOutgrowsTheHeapFailsAlone(t *testing.T) {
	const query = "SELECT COUNT(*) FROM numbers a JOIN numbers b ON a.s = b.s"
	_, _, err := digest(t, query, "execution.runtime-mode", "streaming", "runnel.memory.limit", "2 mb")
	expectError(t, err, "all state may take 2 mb; SET 'state.backend.type' = 'pebble'")
	// What it held has been given back.
	_, notes, err := digest(t, "SELECT COUNT(DISTINCT MOD(n, 100)) FROM numbers", "runnel.memory.limit", "2 mb")
	if err != nil || notes != "[]" {
		t.Errorf("got %v, %s", err, notes)
	}
	_, _, err = digest(t, query, "runnel.memory.limit", "2 mb", "io.tmp.dirs", filepath.Join(t.TempDir(), "absent"))
	expectError(t, err, "cannot keep rows in")
}

func TestASavepointIsTheSameOnEitherBackend(t *testing.T) {
	d, folder, path := newDrill(t, 0), t.TempDir(), ""
	for i, backend := range []string{"pebble", "hashmap", "pebble"} {
		job := d.mustStart(t, "state.backend.type", backend, "runnel.memory.step-limit", "1 kb", from, path)
		d.reach(t, job, 170*(i+1), 170*i)
		var err error
		path, err = job.StopWithSavepoint(t.Context(), folder)
		must(t, err)
		if onDisk := strings.Contains(fmt.Sprint(job.Notes()), "went to disk"); onDisk != (backend == "pebble") {
			t.Errorf("with %s: %v", backend, job.Notes())
		}
	}
	d.finish(t, from, path)
	d.checkWhole(t)
}

func TestKeysThatCannotStayOnDiskFailTheJob(t *testing.T) {
	_, _, err := digest(t, "SELECT MOD(n, 10), COUNT(DISTINCT s || s || s) FROM numbers GROUP BY 1",
		"execution.runtime-mode", "streaming", "runnel.memory.limit", "2 mb", "state.backend.type", "pebble")
	expectError(t, err, "the keys of one batch must fit in memory")
}
