package table

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// DDL returns a CREATE TABLE that reads the same rows as t, which must be all of
// FROM 'path', read_csv or the like. It reads the files, to check that and to
// propose a watermark from the disorder of their timestamps.
func (t *Table) DDL() (string, error) {
	if err := t.Err(); err != nil {
		return "", err
	}
	whole := flow.Of(t).Node
	n := whole
	if project, ok := n.Op.(*plan.Project); ok && slices.Equal(project.Names, n.Inputs[0].Names()) && isIdentity(project) {
		n = n.Inputs[0]
	}
	if scan, ok := n.Op.(*plan.Scan); ok {
		if p, guessed, err := filesystem.Propose(t.owner.env.Host.Foreground(), scan.Source); guessed && err == nil {
			return declaration(p, scan.Notes), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", diag.Errorf(whole.Span, diag.Invalid, "only the whole of a file, folder or glob can be declared").
		Hintf("name it as 'path' or read_csv('path', ...); for a table, use SHOW CREATE TABLE")
}

func isIdentity(project *plan.Project) bool {
	for c, e := range project.Exprs {
		if e.Op != expr.OpColumn || e.Index != c {
			return false
		}
	}
	return true
}

func declaration(p filesystem.Proposal, notes []string) string {
	if p.Format == filesystem.Auto && p.Unproven {
		notes = append(notes, "'auto' reads as FROM 'path' does. Flink lacks it; its own formats were not tried on a pipe or on so much data.")
	} else if p.Format == filesystem.Auto {
		notes = append(notes, "'auto' reads as FROM 'path' does. Flink lacks it, and its own formats would not give the same rows.")
	}
	var columns []string
	for _, c := range p.Columns {
		columns = append(columns, "  "+syntax.QuoteName(c.Name)+" "+c.Type.String())
	}
	remarks, watermark := proposeWatermark(p.Disorder)
	body := strings.Join(columns, ",\n") + "\n" + comments("  ", remarks)
	if watermark != "" {
		body = strings.Join(columns, ",\n") + ",\n" + comments("  ", remarks) + "  " + watermark + "\n"
	}
	text := comments("", notes) + "CREATE TABLE " + syntax.QuoteName(nameAfter(p.Path)) + " (\n" + body + ")"
	if p.PartitionKeys != nil {
		keys := make([]string, len(p.PartitionKeys))
		for i, key := range p.PartitionKeys {
			keys[i] = syntax.QuoteName(key)
		}
		text += " PARTITIONED BY (" + strings.Join(keys, ", ") + ")"
	}
	option := func(key, value string) string { return "  '" + key + "' = " + syntax.QuoteString(value) }
	options := []string{option("connector", "filesystem"), option("path", p.Path), option("format", p.Format)}
	for _, key := range slices.Sorted(maps.Keys(p.Options)) {
		options = append(options, option(key, p.Options[key]))
	}
	return text + " WITH (\n" + strings.Join(options, ",\n") + "\n);\n"
}

// comments keeps each remark on its line, whatever names it holds.
func comments(indent string, remarks []string) (text string) {
	for _, remark := range remarks {
		text += indent + "-- " + strings.Join(strings.FieldsFunc(remark, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ") + "\n"
	}
	return text
}

// nameAfter returns the last part of a path that has no wildcard, as a plain name.
func nameAfter(path string) string {
	if at := strings.IndexAny(path, "*?["); at >= 0 {
		path = path[:at]
	}
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	words := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := cmp.Or(strings.Join(words, "_"), "data")
	if unicode.IsDigit([]rune(name)[0]) {
		return "t" + name
	}
	return name
}

// proposeWatermark picks the column that needs the shortest delay. It returns no
// clause, but only advice, if that would change the table's columns or fail.
func proposeWatermark(columns []filesystem.Disorder) (remarks []string, clause string) {
	columns = slices.DeleteFunc(columns, func(d filesystem.Disorder) bool { return d.Rows == d.Nulls })
	if len(columns) == 0 {
		return nil, ""
	}
	d := slices.MinFunc(columns, func(a, b filesystem.Disorder) int {
		return cmp.Or(cmp.Compare(min(a.Nulls, 1), min(b.Nulls, 1)), cmp.Compare(enoughDelay(a), enoughDelay(b)))
	})
	name, delays, enough := syntax.QuoteName(d.Column.Name), filesystem.Delays(), enoughDelay(d)
	if enough == len(delays) {
		return []string{fmt.Sprintf("No watermark: the rows are not in the order of %s. Even %s.", name, loss(d, enough-1))}, ""
	}
	var losses []string
	for k := max(0, enough-2); k <= enough; k++ {
		losses = append(losses, loss(d, k))
	}
	remarks = []string{fmt.Sprintf("Disorder of %s in %d rows: %s.", name, d.Rows, strings.Join(losses, "; "))}
	watermark := func(column string) string {
		return "WATERMARK FOR " + column + " AS " + column + " - " + interval(delays[enough])
	}
	switch t := d.Column.Type; {
	case d.Nulls > 0:
		return append(remarks, fmt.Sprintf("An event time cannot be NULL, and %d of these are. Without them: %s", d.Nulls, watermark(name))), ""
	case t.Precision > 3:
		t.Precision = 3
		return append(remarks, "An event time has milliseconds. For one, add:", fmt.Sprintf(", event_time AS CAST(%s AS %s), %s", name, t, watermark("event_time"))), ""
	}
	return remarks, watermark(name)
}

// enoughDelay returns the index of the shortest delay that drops no row. If a few
// stragglers are beyond every delay, it settles for the one that drops 1%.
func enoughDelay(d filesystem.Disorder) int {
	for _, tolerated := range []int64{0, d.Rows / 100} {
		if k := slices.IndexFunc(d.Late, func(late int64) bool { return late <= tolerated }); k >= 0 {
			return k
		}
	}
	return len(d.Late)
}

func loss(d filesystem.Disorder, k int) string {
	count, unit := inUnits(filesystem.Delays()[k])
	short := map[string]string{"SECOND": "s", "MINUTE": "min", "HOUR": "h"}[unit]
	switch percent := 100 * float64(d.Late[k]) / float64(d.Rows); {
	case percent == 0:
		return fmt.Sprintf("%s %s would drop none", count, short)
	case percent < 0.1:
		return fmt.Sprintf("%s %s would drop up to %d of them", count, short, d.Late[k])
	default:
		return fmt.Sprintf("%s %s would drop up to %.1f%%", count, short, percent)
	}
}

func interval(delay time.Duration) string {
	count, unit := inUnits(delay)
	return "INTERVAL '" + count + "' " + unit
}

func inUnits(delay time.Duration) (count, unit string) {
	switch {
	case delay >= time.Hour:
		return fmt.Sprint(delay.Hours()), "HOUR"
	case delay >= time.Minute:
		return fmt.Sprint(delay.Minutes()), "MINUTE"
	default:
		return strconv.FormatFloat(delay.Seconds(), 'f', -1, 64), "SECOND"
	}
}
