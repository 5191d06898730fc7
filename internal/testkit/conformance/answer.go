package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
)

// Check returns what is wrong with the outcome of a case's statement, or nothing.
func (c Case) Check(header string, changes []string, err error) string {
	if c.Heading == "statement error" {
		mistake, ok := errors.AsType[*diag.Error](err)
		if !ok || !mistake.Span.Known() || mistake.Code == "internal" {
			return fmt.Sprintf("want an error with a position, got %v", err)
		}
		return ""
	}
	if err == nil && c.IsQuery() && c.Heading != "query changelog" {
		changes, err = Fold(changes)
	}
	if err != nil {
		return err.Error()
	}
	if c.Heading == "query" {
		slices.Sort(changes)
	}
	if got := append([]string{header}, changes...); c.IsQuery() && !sameAnswer(c.Answer, got) {
		return "want:\n" + strings.Join(c.Answer, "\n") + "\ngot:\n" + strings.Join(got, "\n")
	}
	return ""
}

// Folded returns a case that asks only for the table that c's changes add up to.
func (c Case) Folded() Case {
	if c.Heading == "query changelog" {
		rows, _ := Fold(c.Answer[1:])
		slices.Sort(rows)
		c.Heading, c.Answer = "query", append(c.Answer[:1:1], rows...)
	}
	return c
}

var (
	textLengths  = regexp.MustCompile(`\b(VAR)?CHAR\(\d+\)`)
	bytesLengths = regexp.MustCompile(`\b(VAR)?BINARY\(\d+\)`)
	escapes      = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
)

// Run runs a statement, and returns the header and the changes as a case spells them.
func Run(tenv *table.Environment, sql string) (header string, changes []string, err error) {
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

// Fold applies changes to an empty table, and returns its rows.
func Fold(changes []string) ([]string, error) {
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
