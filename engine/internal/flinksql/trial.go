package flinksql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// trial looks for conversions under which Flink reads some columns of a table as
// runnel does, given one variant of the options.
type trial struct {
	*generator
	source  *source
	variant map[string]string
	columns []int
}

// mostNulls is the most ways of writing NULL that a conversion lists.
const mostNulls = 8

// finding is what is known of one column.
type finding struct {
	// nulls holds the texts that stood for NULL, and spellings what has read all others.
	nulls     []string
	spellings []spelling
	hasEmpty  bool
}

// run returns the value of each column in terms of the fields.
func (t *trial) run() ([]*expr.Expr, error) {
	findings := make([]finding, len(t.columns))
	for i, c := range t.columns {
		findings[i].spellings = t.spellings(t.source.scan.Physical[c].Type, t.source.text.places[c] != c)
	}
	err := t.compare(func(i int, want *batch.Vector, fields *batch.Batch) bool {
		return findings[i].observe(want, &batch.Batch{Columns: fields.Columns[i : i+1], Size: fields.Size})
	})
	if err != nil {
		return nil, err
	}
	values, evaluators := make([]*expr.Expr, len(t.columns)), make([]expr.Evaluator, len(t.columns))
	for i, c := range t.columns {
		values[i] = t.conversion(c, findings[i])
		evaluators[i] = expr.Compile(values[i].Renumber(func(int) int { return i }), clock.System{})
	}
	return values, t.compare(func(i int, want *batch.Vector, fields *batch.Batch) bool {
		return gives(evaluators[i], fields, batch.All(fields.Size), want)
	})
}

func gives(value expr.Evaluator, fields *batch.Batch, rows []int32, want *batch.Vector) bool {
	got, err := value.Eval(fields, rows)
	return err == nil && all(rows, func(i int32) bool { return batch.Compare(got, int(i), want, int(i)) == 0 })
}

// observe takes in some rows of a column's one field, and reports whether any spelling is left.
func (f *finding) observe(want *batch.Vector, field *batch.Batch) bool {
	var present []int32
	for i := range field.Size {
		switch given := field.Columns[0]; {
		case !want.IsNull(i):
			present, f.hasEmpty = append(present, int32(i)), f.hasEmpty || want.Type.IsText() && want.Strings[i] == ""
		case given.Type.IsText() && !given.IsNull(i) && len(f.nulls) <= mostNulls && !slices.Contains(f.nulls, given.Strings[i]):
			f.nulls = append(f.nulls, strings.Clone(given.Strings[i]))
		}
	}
	f.spellings = slices.DeleteFunc(f.spellings, func(read spelling) bool {
		return !gives(expr.Compile(read(expr.Column(0, field.Columns[0].Type)), clock.System{}), field, present, want)
	})
	return len(f.spellings) > 0
}

func (t *trial) conversion(column int, f finding) *expr.Expr {
	files, to := t.source.text, t.source.scan.Physical[column].Type
	field := expr.Column(column, files.fields[column].Type)
	if files.places[column] == column {
		return field
	}
	if len(f.nulls) > mostNulls { // errors are being ignored
		return t.must(t.build.TryCast(field, to))
	}
	if t.source.declared == nil && !f.hasEmpty {
		f.nulls = append(f.nulls, "")
	}
	if files.header != nil && !to.IsText() { // Flink may convert a row before it filters it out
		f.nulls = append(f.nulls, files.header[column])
	}
	var nulls []*expr.Expr
	for _, null := range slices.Compact(slices.Sorted(slices.Values(f.nulls))) {
		nulls = append(nulls, textLiteral(null))
	}
	nullIf := func(operator string, texts ...*expr.Expr) {
		test := t.apply(operator, append([]*expr.Expr{field}, texts...)...)
		field = t.must(t.build.Case(t.source.span, []*expr.Expr{test}, []*expr.Expr{expr.Null(types.String), field}))
	}
	if len(nulls) > 2 {
		nullIf("IN", nulls...)
	} else {
		for _, null := range nulls {
			nullIf("=", null)
		}
	}
	return f.spellings[0](field)
}

// compare reads the table both ways, and asks agree about each column of each batch:
// whether the field at the same index gives what runnel reads.
func (t *trial) compare(agree func(i int, want *batch.Vector, fields *batch.Batch) bool) error {
	s := t.source
	fields := t.columns
	if s.text.isData != nil {
		fields = slices.Compact(slices.Sorted(slices.Values(slices.Concat(fields, expr.Columns(s.text.isData)))))
	}
	ours, theirs := newRowReader(s.scan.Source, t.columns, typesAt(s.scan.Physical, t.columns), nil), t.open(s, t.variant, fields, s.text.isData)
	defer ours.close()
	defer theirs.close()
	for count := 0; count < comparedRows; count += batch.DefaultRows {
		want, err := ours.take(batch.DefaultRows)
		if err != nil {
			return diag.At(s.span, diag.IO, err)
		}
		got, err := theirs.take(batch.DefaultRows)
		if err != nil || got.Size != want.Size {
			return t.mismatch("the rows of " + s.scan.Table)
		}
		aligned := &batch.Batch{Size: got.Size}
		for _, c := range t.columns {
			aligned.Columns = append(aligned.Columns, got.Columns[slices.Index(fields, c)])
		}
		for i, c := range t.columns {
			if !agree(i, want.Columns[i], aligned) {
				return t.mismatch(fmt.Sprintf("column %q of %s", s.scan.Physical[c].Name, s.scan.Table))
			}
		}
		if want.Size < batch.DefaultRows {
			return nil
		}
	}
	t.note("that Flink reads %s as runnel does was checked on its first %d rows only", s.scan.Table, comparedRows)
	return nil
}

func (t *trial) mismatch(what string) error {
	return diag.Errorf(t.source.span, diag.Unsupported, "Flink's %s format cannot read %s as runnel does", t.source.options["format"], what).Hintf("%s", saveFirst)
}
