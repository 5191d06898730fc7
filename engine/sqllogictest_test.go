//go:build sqllogictest

package engine_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/conformance"
)

// TestSQLLogic runs the select files of SQLite's sqllogictest, which are not
// part of this project, in batch mode and as streams:
//
//	SQLLOGICTEST_DIR=folder go test -tags sqllogictest -run SQLLogic -v ./engine
//
// It knows what select1.test to select3.test use: tables of integers, filled by
// INSERT before the first query.
func TestSQLLogic(t *testing.T) {
	folder := os.Getenv("SQLLOGICTEST_DIR")
	paths, err := filepath.Glob(filepath.Join(folder, "*.test"))
	if folder == "" || err != nil || len(paths) == 0 {
		t.Fatal("set SQLLOGICTEST_DIR to a folder of .test files")
	}
	for _, path := range paths {
		for _, mode := range []string{"batch", "streaming"} {
			t.Run(filepath.Base(path)+"/"+mode, func(t *testing.T) { runSQLLogic(t, path, mode == "streaming") })
		}
	}
}

func runSQLLogic(t *testing.T, path string, streaming bool) {
	_, tenv := newEnvironments(t, "parallelism.default", "2")
	tables := logicTables{dir: t.TempDir(), streaming: streaming, columns: map[string][]string{}, rows: map[string]string{}}
	var agreed, differed int
	for _, block := range conformance.Read(t, path) {
		sql := strings.Join(block.Body, "\n")
		switch heading := strings.Fields(block.Heading); {
		case heading[0] == "hash-threshold":
		case block.Heading == "statement ok":
			tables.apply(t, tenv, sql)
		case heading[0] != "query" || strings.Trim(heading[1], "I") != "":
			t.Fatalf("%s:%d: the driver does not know %q", path, block.Line, block.Heading)
		default:
			if got, err := logicAnswer(tenv, sql, heading[2]); err == nil && sameLogicAnswer(block.Answer, got) {
				agreed++
			} else {
				differed++
				t.Errorf("%s:%d: %s\nerror %v\ngot  %v\nwant %v", path, block.Line, sql, err, got, block.Answer)
			}
		}
	}
	t.Logf("%d queries give SQLite's answer, %d do not", agreed, differed)
}

// logicTables keeps the tables in CSV files.
type logicTables struct {
	dir       string
	streaming bool
	columns   map[string][]string
	rows      map[string]string
}

var (
	createTable = regexp.MustCompile(`^CREATE TABLE (\w+)\(((?:\w+ INTEGER(?:, )?)+)\)$`)
	insertRow   = regexp.MustCompile(`^INSERT INTO (\w+)\(([\w,]+)\) VALUES\(([\w,]+)\)$`)
)

func (l logicTables) apply(t *testing.T, tenv *table.Environment, sql string) {
	if parts := createTable.FindStringSubmatch(sql); parts != nil {
		name, columns := parts[1], parts[2]
		l.columns[name] = strings.Split(strings.ReplaceAll(columns, " INTEGER", ""), ", ")
		if l.streaming { // a watermark makes it a stream, whose final ORDER BY still sorts
			columns += ", ts AS TO_TIMESTAMP_LTZ(0, 3), WATERMARK FOR ts AS ts"
		}
		writeFile(t, filepath.Join(l.dir, name), "")
		execute(t, tenv, fmt.Sprintf("CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'csv.null-literal' = 'NULL')",
			name, columns, filepath.ToSlash(filepath.Join(l.dir, name))))
		return
	}
	parts := insertRow.FindStringSubmatch(sql)
	if parts == nil {
		t.Fatalf("the driver does not know %q", sql)
	}
	name, values := parts[1], strings.Split(parts[3], ",")
	row := slices.Repeat([]string{"NULL"}, len(l.columns[name]))
	for i, column := range strings.Split(parts[2], ",") {
		row[slices.Index(l.columns[name], column)] = values[i]
	}
	l.rows[name] += strings.Join(row, ",") + "\n"
	writeFile(t, filepath.Join(l.dir, name), l.rows[name])
}

// logicAnswer returns the values of a query's rows in turn.
func logicAnswer(tenv *table.Environment, sql, order string) ([]string, error) {
	_, changes, err := conformance.Run(tenv, sql)
	if err != nil {
		return nil, err
	}
	rows, err := conformance.Fold(changes)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	for i, row := range rows {
		rows[i] = strings.ReplaceAll(row, "<NULL>", "NULL")
	}
	if order == "rowsort" {
		slices.Sort(rows)
	}
	values := strings.Split(strings.Join(rows, "\t"), "\t")
	if order == "valuesort" {
		slices.Sort(values)
	}
	return values, nil
}

func sameLogicAnswer(want, got []string) bool {
	hashed := fmt.Sprintf("%d values hashing to %x", len(got), md5.Sum([]byte(strings.Join(got, "\n")+"\n")))
	return slices.Equal(want, got) || slices.Equal(want, []string{hashed})
}
