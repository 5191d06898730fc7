//go:build integration && unix

// Package tpch checks the answers to TPC-H against DuckDB's, and that the order of
// a FROM list does not decide how long a query takes.
package tpch

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
)

var (
	scale    = flag.Float64("scale", 0.05, "the scale factor; from 1 on, times are compared too")
	programs = flag.String("programs", "../../.tools/python/bin", "the folder of tpchgen-cli, and of a Python with DuckDB")
)

func TestQueries(t *testing.T) {
	folder := t.TempDir()
	run(t, "tpchgen-cli", "csv", "--scale-factor", fmt.Sprint(*scale), "--output-dir", folder)
	var answers [][][]string
	if err := json.Unmarshal(run(t, "python", "answers.py", folder), &answers); err != nil {
		t.Fatal(err)
	}
	tenv, queries := declareTables(t, folder), statements(t, "queries.sql")
	if len(queries) != 22 || len(answers) != 22 {
		t.Fatalf("%d queries and %d answers, want 22", len(queries), len(answers))
	}
	for i, query := range queries {
		t.Run(fmt.Sprint("Q", i+1), func(t *testing.T) {
			written, reversed := check(t, tenv, query, answers[i]), check(t, tenv, reverseFromLists(query), answers[i])
			t.Logf("%v of CPU as written, %v reversed", written.Round(time.Millisecond), reversed.Round(time.Millisecond))
			if *scale >= 1 && max(written, reversed) > 2*min(written, reversed) {
				t.Error("one takes over twice as long as the other")
			}
		})
	}
}

func run(t *testing.T, program string, arguments ...string) []byte {
	command := exec.CommandContext(t.Context(), filepath.Join(*programs, program), arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v; test/setup.sh installs it", program, err)
	}
	return output
}

func statements(t *testing.T, name string) []string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(text), ";\n"), ";\n")
}

func declareTables(t *testing.T, folder string) *table.Environment {
	tenv := table.NewEnvironment(stream.NewEnvironment())
	for _, declaration := range statements(t, "tables.sql") {
		path := filepath.Join(folder, strings.Fields(declaration)[2]+".csv")
		options := fmt.Sprintf(" WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.ignore-first-line' = 'true', 'path' = '%s')", path)
		if _, err := tenv.ExecuteSQL(declaration + options); err != nil {
			t.Fatal(err)
		}
	}
	return tenv
}

var fromList = regexp.MustCompile(`(?m)^ *FROM \w+( \w+)?(, \w+( \w+)?)+$`)

func reverseFromLists(query string) string {
	return fromList.ReplaceAllStringFunc(query, func(line string) string {
		tables := strings.Split(strings.TrimPrefix(strings.TrimSpace(line), "FROM "), ", ")
		slices.Reverse(tables)
		return "FROM " + strings.Join(tables, ", ")
	})
}

// check returns the CPU time of a query, which other programs on the machine hardly change.
func check(t *testing.T, tenv *table.Environment, query string, want [][]string) time.Duration {
	runtime.GC()
	before := cpuTime(t)
	rows, err := tenv.SQLQuery(query).Collect()
	taken := cpuTime(t) - before
	if err != nil || len(rows) != len(want) {
		t.Fatalf("%d rows and error %v, want %d rows", len(rows), err, len(want))
	}
	for i, row := range rows {
		if !isSame(row, want[i]) {
			t.Fatalf("row %d is %v, want %v", i+1, row, want[i])
		}
	}
	return taken
}

// isSame lets a quotient differ in the sixth decimal, where Flink rounds it and DuckDB does not.
func isSame(row engine.Row, want []string) bool {
	for c := range min(row.Len(), len(want)) {
		x, errX := strconv.ParseFloat(row.Text(c), 64)
		y, errY := strconv.ParseFloat(want[c], 64)
		if row.Text(c) != want[c] && (errX != nil || errY != nil || math.Abs(x-y) > 1e-6) {
			return false
		}
	}
	return row.Len() == len(want)
}

func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
