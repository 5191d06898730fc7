package inspect

import (
	"encoding/csv"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
)

// insertion returns the act of putting in a row, which goes to each scan of its source.
func (n *narrator) insertion(text string) (act, error) {
	source := n.sourceName(n.scans[0])
	for _, scan := range n.scans {
		if rest, ok := strings.CutPrefix(text, n.sourceName(scan)+":"); ok {
			source, text = n.sourceName(scan), rest
		}
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(text)))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	values, err := reader.Read()
	if err != nil {
		return nil, errors.New("write the row's values, with commas between them")
	}
	rowFor := func(n *narrator, scan *physical.Step) (*batch.Batch, error) {
		if n.sourceName(scan) != source {
			return nil, nil
		}
		return n.typedRow(scan, values)
	}
	for _, scan := range n.scans { // a mistake should not cost a replay
		if _, err := rowFor(n, scan); err != nil {
			return nil, err
		}
	}
	return func(n *narrator, job *local.Job) error {
		n.byHand = true
		defer func() { n.byHand = false }()
		for _, scan := range n.scans {
			b, err := rowFor(n, scan)
			if b != nil {
				err = job.Inject(scan, b)
			}
			if errors.Is(err, local.ErrDrained) {
				return mistakef("%s has ended by now; go back to a step before that", source)
			} else if err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (n *narrator) typedRow(scan *physical.Step, values []string) (*batch.Batch, error) {
	names := namesOf(scan.Node)
	switch {
	case scan.Node.Op.(*plan.Scan).Traits.Timed:
		return nil, mistakef("%s gives its records their times itself, so none can be typed in", n.sourceName(scan))
	case len(values) != len(names):
		return nil, mistakef("a row of %s has %d values: %s", n.sourceName(scan), len(names), strings.Join(names, ", "))
	}
	b := &batch.Batch{Size: 1}
	if scan.Node.HasRecords() {
		record := reflect.New(scan.Node.Record()).Elem()
		for c, value := range values {
			target := record
			if hasFields(record.Type()) {
				target = record.Field(c)
			}
			if err := n.setField(target, unquoted(value)); err != nil {
				return nil, mistakef("%s cannot be %q: %w", names[c], value, err)
			}
		}
		b.Columns = batch.NewVectors(types.TypesOf(scan.Columns))
		b.Reset(1)
		b.Columns[0].Records[0] = record.Interface()
		return b, nil
	}
	for c, column := range scan.Columns {
		value, err := n.sqlValue(column.Type, values[c])
		if err != nil {
			return nil, mistakef("%s cannot be %q: it is %s%s", column.Name, values[c], column.Type, formOf(column.Type))
		}
		b.Columns = append(b.Columns, value)
	}
	if mark := scan.Node.Op.(*plan.Scan).Watermark; mark != nil {
		if times, err := expr.Compile(mark.Time, clock.System{}).Eval(b, b.Rows()); err != nil || times.IsNull(0) {
			return nil, mistakef("this row would have no event time, which %s needs", mark.Column)
		}
	}
	return b, nil
}

func formOf(t types.Type) string {
	if t.IsTimestamp() {
		return ", as in 2025-03-01 10:00:05"
	}
	return ""
}

func unquoted(value string) string {
	if value = strings.TrimSpace(value); len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		return value[1 : len(value)-1]
	}
	return value
}

// dated puts the day at hand before a bare time of day.
func (n *narrator) dated(text string) string {
	if _, err := time.Parse(time.TimeOnly, text); err == nil && n.calendar.Day() != "" {
		return n.calendar.Day() + " " + text
	}
	return text
}

func (n *narrator) sqlValue(t types.Type, text string) (*batch.Vector, error) {
	value := expr.Null(t)
	if strings.TrimSpace(text) != "NULL" || t.NotNull {
		if text = unquoted(text); t.IsTimestamp() {
			text = n.dated(text)
		}
		value = expr.Literal(batch.Of(types.String.Required(), text))
	}
	cast, err := expr.Builder{Zone: n.zone}.Cast(value, t)
	if err != nil {
		return nil, err
	}
	computed, err := expr.Compile(cast, clock.System{}).Eval(&batch.Batch{Size: 1}, batch.All(1))
	if err != nil {
		return nil, err
	}
	column := batch.NewVector(t)
	column.Append(computed, batch.All(1))
	return column, nil
}

func (n *narrator) setField(field reflect.Value, text string) (err error) {
	var value any
	switch {
	case !field.CanSet():
		return errors.New("it is not exported")
	case field.Type() == timeType:
		value, err = time.Parse(time.DateTime, n.dated(text))
	case field.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
	case field.Kind() == reflect.String:
		value = text
	case field.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(text)
	case field.CanInt():
		value, err = strconv.ParseInt(text, 10, field.Type().Bits())
	case field.CanUint():
		value, err = strconv.ParseUint(text, 10, field.Type().Bits())
	case field.CanFloat():
		value, err = strconv.ParseFloat(text, 64)
	default:
		return fmt.Errorf("values of the type %s cannot be typed in", gotype.Name(field.Type()))
	}
	if err != nil {
		return fmt.Errorf("it has the type %s", gotype.Name(field.Type()))
	}
	field.Set(reflect.ValueOf(value).Convert(field.Type()))
	return nil
}

// raisedByHand is the cause of what such an act does.
const raisedByHand = "the watermark that you set"

// raising returns the act of moving every watermark to a time, or by one.
func raising(text string) act {
	text = unquoted(text)
	return func(n *narrator, job *local.Job) error {
		if !slices.ContainsFunc(n.steps, makesTime) {
			return mistakef("no step here uses event time, so there is no watermark to move")
		}
		now, known := jobWatermark(job)
		watermark, err := n.watermarkOf(text, now, known)
		if err != nil {
			return err
		}
		if known && watermark <= now {
			return mistakef("the watermark is at %s, and never goes back", n.time(now))
		}
		n.scene.cause = raisedByHand
		for _, step := range n.steps {
			if makesTime(step) && err == nil {
				err = job.Raise(step, watermark)
			}
		}
		return err
	}
}

func (n *narrator) watermarkOf(text string, now int64, known bool) (int64, error) {
	if by, ok := strings.CutPrefix(text, "+"); ok && known {
		if d, err := time.ParseDuration(strings.ReplaceAll(by, " ", "")); err == nil {
			return now + d.Milliseconds(), nil
		}
	}
	t, err := time.Parse(time.DateTime, n.dated(text))
	switch {
	case err != nil && known:
		return 0, mistakef("write a time such as %s, or a step such as +5s", n.time(now))
	case err != nil:
		return 0, mistakef("write a time such as 2025-03-01 10:00:10")
	case n.instants:
		return datetime.FromWall(t.UnixMilli(), n.zone), nil
	default:
		return t.UnixMilli(), nil
	}
}
