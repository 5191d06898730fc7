package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
)

// TestFlinkCases runs the cases of testdata/flink in each way that must not
// change an answer.
func TestFlinkCases(t *testing.T) {
	variants := map[string][]string{
		"full batches": nil,
		"batches of 1": {"runnel.batch-size", "1"},
		"batches of 3": {"runnel.batch-size", "3"},
		"no optimizer": {"runnel.optimizer.enabled", "false", "pipeline.operator-chaining.enabled", "false"},
		"parallel":     {"runnel.results.driver", "parallel", "parallelism.default", "3"},
		"on disk":      {"state.backend.type", "pebble", "runnel.memory.step-limit", "1 b", "runnel.batch-size", "2"},
		"restored":     {"runnel.recovery-drill", "1", "runnel.batch-size", "1"},
		"parallel, tiny": {"runnel.results.driver", "parallel", "parallelism.default", "2", "runnel.batch-size", "1",
			"table.exec.disabled-operators", "HashAgg, ShuffleHashJoin, BroadcastHashJoin"},
	}
	if testing.Short() { // enough for the race detector
		variants = map[string][]string{"parallel": variants["parallel"]}
	}
	err := filepath.WalkDir(filepath.Join("testdata", "flink"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".slt" {
			return err
		}
		for name, settings := range variants {
			t.Run(strings.TrimSuffix(filepath.ToSlash(path), ".slt")[len("testdata/flink/"):]+"/"+name, func(t *testing.T) {
				runCases(t, path, settings)
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

type caseBlock struct {
	line         int
	heading      string
	body, answer []string
	// tied is set by the comment "# tied", if the order of arrival picks among equal rows.
	tied bool
}

func readCases(t *testing.T, path string) []caseBlock {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var blocks []caseBlock
	var open *[]string
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		switch {
		case line == "":
			open = nil
		case open == nil && strings.HasPrefix(line, "#"):
		case open == nil:
			blocks = append(blocks, caseBlock{line: i + 1, heading: line, tied: i > 0 && lines[i-1] == "# tied"})
			open = &blocks[len(blocks)-1].body
		case line == "----":
			open = &blocks[len(blocks)-1].answer
		default:
			*open = append(*open, line)
		}
	}
	return blocks
}

func runCases(t *testing.T, path string, settings []string) {
	dir := t.TempDir()
	_, tenv := newEnvironments(t, append([]string{"execution.runtime-mode", "streaming", "parallelism.default", "1"}, settings...)...)
	blocks := readCases(t, path)
	for _, block := range blocks {
		if name, ok := strings.CutPrefix(block.heading, "file "); ok {
			writeFile(t, filepath.Join(dir, name), strings.Join(append(block.body, ""), "\n"))
		}
	}
	for _, block := range blocks {
		if strings.HasPrefix(block.heading, "file ") || block.tied && slices.Contains(settings, "parallel") {
			continue
		}
		if block.heading == "query changelog" && slices.Contains(settings, "parallel") {
			block = foldedCase(block) // subtasks interleave their changes
		}
		sql := strings.ReplaceAll(strings.Join(block.body, "\n"), "${DIR}", filepath.ToSlash(dir))
		if fault := checkCase(tenv, block, sql); fault != "" {
			t.Errorf("%s:%d: %s\n%s", path, block.line, sql, fault)
		}
	}
}

func foldedCase(block caseBlock) caseBlock {
	rows, _ := foldChanges(block.answer[1:])
	slices.Sort(rows)
	block.heading, block.answer = "query", append(block.answer[:1:1], rows...)
	return block
}

func checkCase(tenv *table.Environment, block caseBlock, sql string) string {
	header, changes, err := runStatement(tenv, sql)
	if block.heading == "statement error" {
		mistake, ok := errors.AsType[*engine.Error](err)
		if !ok || !mistake.Span.Known() || mistake.Code == "internal" {
			return fmt.Sprintf("want an error with a position, got %v", err)
		}
		return ""
	}
	if err == nil && strings.HasPrefix(block.heading, "query") && block.heading != "query changelog" {
		changes, err = foldChanges(changes)
	}
	if err != nil {
		return err.Error()
	}
	if block.heading == "query" {
		slices.Sort(changes)
	}
	if got := append([]string{header}, changes...); block.heading != "statement ok" && !sameAnswer(block.answer, got) {
		return "want:\n" + strings.Join(block.answer, "\n") + "\ngot:\n" + strings.Join(got, "\n")
	}
	return ""
}

var (
	textLengths  = regexp.MustCompile(`\b(VAR)?CHAR\(\d+\)`)
	bytesLengths = regexp.MustCompile(`\b(VAR)?BINARY\(\d+\)`)
	escapes      = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
)

// runStatement returns the header and the changes as a case spells them.
func runStatement(tenv *table.Environment, sql string) (header string, changes []string, err error) {
	result, err := tenv.ExecuteSQL(sql)
	if err != nil || result.Table == nil {
		return "", nil, err
	}
	cursor, err := engine.Preview(context.Background(), result.Table, engine.PreviewOptions{Changelog: true})
	if err != nil {
		return "", nil, err
	}
	var columns []string
	for _, column := range cursor.Columns() {
		plain := bytesLengths.ReplaceAllString(textLengths.ReplaceAllString(column.Type, "STRING"), "BYTES")
		columns = append(columns, column.Name+":"+strings.ReplaceAll(plain, "`", ""))
	}
	for {
		rows, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(columns, "\t"), changes, nil
		}
		if err != nil {
			return "", nil, err
		}
		for _, row := range rows {
			changes = append(changes, spellChange(row))
		}
	}
}

func spellChange(row engine.Row) string {
	cells := []string{row.Kind().String()}
	for i := range row.Len() {
		cell := escapes.Replace(row.Text(i))
		switch {
		case row.IsNull(i):
			cell = "<NULL>"
		case cell == "":
			cell = "<EMPTY>"
		case strings.HasSuffix(cell, " "):
			cell = cell[:len(cell)-1] + `\s`
		}
		cells = append(cells, cell)
	}
	return strings.Join(cells, "\t")
}

func foldChanges(changes []string) ([]string, error) {
	var rows []string
	for _, change := range changes {
		kind, row, _ := strings.Cut(change, "\t")
		if kind[0] == '+' {
			rows = append(rows, row)
		} else if at := slices.Index(rows, row); at >= 0 {
			rows = slices.Delete(rows, at, at+1)
		} else {
			return nil, fmt.Errorf("%s takes back a row that was never added", change)
		}
	}
	return rows, nil
}

func sameAnswer(want, got []string) bool {
	columns := strings.Split(want[0], "\t")
	return want[0] == got[0] && slices.EqualFunc(want[1:], got[1:], func(wantRow, gotRow string) bool {
		wantCells, gotCells := strings.Split(wantRow, "\t"), strings.Split(gotRow, "\t")
		for i := range min(len(wantCells), len(gotCells)) {
			column := i - (len(wantCells) - len(columns)) // a change kind may come first
			if wantCells[i] != gotCells[i] && (column < 0 || !closeEnough(columns[column], wantCells[i], gotCells[i])) {
				return false
			}
		}
		return len(wantCells) == len(gotCells)
	})
}

// closeEnough lets floating-point numbers differ by rounding.
func closeEnough(column, want, got string) bool {
	tolerance := map[string]float64{"DOUBLE": 1e-12, "FLOAT": 1e-6}[column[strings.LastIndex(column, ":")+1:]]
	x, errX := strconv.ParseFloat(want, 64)
	y, errY := strconv.ParseFloat(got, 64)
	return tolerance > 0 && errX == nil && errY == nil && math.Abs(x-y) <= max(tolerance*math.Abs(x), 1e-15)
}
