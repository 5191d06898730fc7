package interp

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
)

const (
	// mostDifferences is how many missing rows are shown, and how many extra ones.
	mostDifferences = 10
	usualAdvice     = "change it and %check again, or ask for a %hint"
)

// fault is how an answer differs from the solution.
type fault struct {
	summary, advice string
	evidence        []render.Output
}

// compare returns the first way in which got falls short, or nil.
func compare(got, wanted *outcome, demands lesson.Demands) *fault {
	aligned, ok := got.withColumnsOf(wanted)
	if !ok {
		return &fault{advice: usualAdvice, summary: fmt.Sprintf("the columns should be (%s), but are (%s)",
			strings.Join(wanted.columnNames(), ", "), strings.Join(got.columnNames(), ", "))}
	}
	return cmp.Or(compareRows(aligned, wanted, demands), comparePlans(got, wanted, demands))
}

// withColumnsOf puts the columns into the order of another outcome's. It fails
// unless they have the same names, in any letter case.
func (o *outcome) withColumnsOf(other *outcome) (aligned *outcome, ok bool) {
	if len(o.columns) != len(other.columns) {
		return nil, false
	}
	aligned = &outcome{rows: make([]render.Row, len(o.rows)), changes: o.changes}
	unused := o.columnNames()
	for _, column := range other.columns {
		from := slices.IndexFunc(unused, func(name string) bool { return strings.EqualFold(name, column.Name) })
		if from < 0 {
			return nil, false
		}
		unused[from] = ""
		aligned.columns = append(aligned.columns, o.columns[from])
		for i, row := range o.rows {
			aligned.rows[i] = render.Row{Kind: row.Kind, Cells: append(aligned.rows[i].Cells, row.Cells[from])}
		}
	}
	return aligned, true
}

func compareRows(got, wanted *outcome, demands lesson.Demands) *fault {
	f := &fault{advice: usualAdvice}
	var findings []string
	report := func(of *outcome, rows []render.Row, what string) {
		if len(rows) == 0 {
			return
		}
		finding := render.Count(int64(len(rows)), of.unit()) + " " + what
		table := &render.Table{Columns: of.columns, Rows: rows[:min(len(rows), mostDifferences)], Changes: of.changes}
		if len(rows) > mostDifferences {
			table.Footer = render.Footer{fmt.Sprint("the first ", mostDifferences)}
		}
		findings, f.evidence = append(findings, finding), append(f.evidence, render.Prose("**"+finding+":**"), table)
	}
	report(wanted, wanted.without(got), "missing")
	report(got, got.without(wanted), "too many")
	if f.summary = strings.Join(findings, ", and "); f.summary != "" {
		return f
	}
	for i := range got.rows {
		if demands.Ordered && got.key(i) != wanted.key(i) {
			f.summary = fmt.Sprintf("the %ss are right, but from number %d on their order is not", got.unit(), i+1)
			return f
		}
	}
	return nil
}

// without returns the rows that are left when each of the other's has cancelled one.
func (o *outcome) without(other *outcome) (left []render.Row) {
	copies := map[string]int{}
	for i := range other.rows {
		copies[other.key(i)]++
	}
	for i, row := range o.rows {
		key := o.key(i)
		if copies[key]--; copies[key] < 0 {
			left = append(left, row)
		}
	}
	return left
}

// key is the same for rows that mean the same. Whether a row is taken back by
// -U or by -D, and whether a number is 2 or 2.0, depends on how a query is put.
func (o *outcome) key(row int) string {
	parts := []string{strconv.FormatBool(o.rows[row].Kind.Retracts())}
	for i, cell := range o.rows[row].Cells {
		part := strconv.Quote(cell.Text)
		if cell.Null {
			part = "NULL"
		} else if o.columns[i].Numeric {
			if number, ok := new(big.Rat).SetString(cell.Text); ok {
				part = number.String()
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func comparePlans(got, wanted *outcome, demands lesson.Demands) *fault {
	if demands.Tasks && got.tasks() != wanted.tasks() {
		return &fault{
			summary: fmt.Sprintf("the rows are right, but the tasks should be %s, and are %s", wanted.tasks(), got.tasks()),
			advice:  "%explain job shows the tasks",
		}
	}
	for _, step := range got.steps {
		if slices.Contains(demands.Without, step.Name) {
			return &fault{summary: "the rows are right, but the plan has a " + step.Name, advice: "%explain shows the plan"}
		}
	}
	return nil
}
