package inspect

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/text"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/internal/insight"
)

// speller writes the rows and times of one job.
type speller struct {
	zone *time.Location
	// instants is set if event time is a TIMESTAMP_LTZ, which people read in zone.
	instants bool
	calendar insight.Calendar
}

func newSpeller(steps []*physical.Step, zone *time.Location) *speller {
	s := &speller{zone: zone}
	for _, step := range steps {
		if scan, ok := step.Node.Op.(*plan.Scan); ok && scan.Watermark != nil && scan.Watermark.IsInstant() {
			s.instants = true
		}
	}
	return s
}

// wall returns an event time or a watermark as the bounds of windows count it.
func (s *speller) wall(millis int64) int64 {
	if s.instants {
		return datetime.ToWall(millis, s.zone)
	}
	return millis
}

func (s *speller) time(millis int64) string { return s.calendar.Spell(s.wall(millis)) }

func (s *speller) window(w task.Span) string {
	return s.calendar.Spell(w.Start) + "–" + s.calendar.Spell(w.End)
}

// briefTimes leaves out the zone that fmt gives each time in UTC.
var briefTimes = strings.NewReplacer(" +0000 UTC", "")

// longestCell keeps one huge value from swamping an explanation.
const longestCell = 60

func (s *speller) cell(v *batch.Vector, i int32) string {
	if v.Type.Kind != types.KindRecord {
		whole := string(text.Append(nil, v, int(i), s.zone))
		if v.Type.IsTimestamp() {
			return strings.TrimSuffix(whole, ".000")
		}
		return whole
	}
	if timed, ok := v.Records[i].(interface {
		DescribeIn(*insight.Calendar) string
	}); ok {
		return briefTimes.Replace(timed.DescribeIn(&s.calendar))
	}
	return briefTimes.Replace(task.Describe(v.Records[i]))
}

func (s *speller) cells(columns []*batch.Vector, i int32) []string {
	cells := make([]string, len(columns))
	for c, column := range columns {
		cells[c] = s.cell(column, i)
	}
	return cells
}

func isRecords(b *batch.Batch) bool {
	return len(b.Columns) > 0 && b.Columns[0].Type.Kind == types.KindRecord
}

// row leaves out the key that follows a record.
func (s *speller) row(b *batch.Batch, i int32) string {
	if isRecords(b) {
		return briefTimes.Replace(gofn.Show(b.Columns[0].Records[i]))
	}
	cells := s.cells(b.Columns, i)
	for c, cell := range cells {
		cells[c] = insight.Shorten(cell, longestCell)
	}
	return "(" + strings.Join(cells, ", ") + ")"
}

// values is like cells, but takes a struct apart.
func (s *speller) values(b *batch.Batch, i int32) []string {
	if !isRecords(b) {
		return s.cells(b.Columns, i)
	}
	record := b.Columns[0].Records[i]
	if !hasFields(b.Columns[0].Type.Go) {
		return []string{gotype.Sprint(record)}
	}
	var values []string
	for _, field := range reflect.ValueOf(record).Fields() {
		if field.Type() == timeType && field.CanInterface() {
			values = append(values, field.Interface().(time.Time).Format("2006-01-02 15:04:05.999"))
		} else {
			values = append(values, fmt.Sprint(field))
		}
	}
	return values
}

var timeType = reflect.TypeFor[time.Time]()

func hasFields(t reflect.Type) bool { return t.Kind() == reflect.Struct && t != timeType }

// namesOf names the values of a step's rows.
func namesOf(n *plan.Node) (names []string) {
	switch {
	case !n.HasRecords():
		return n.Names()
	case !hasFields(n.Record()):
		return []string{"value"}
	}
	for field := range n.Record().Fields() {
		names = append(names, gotype.FieldName(field))
	}
	return names
}

func rows(n int64) string { return counted(n, "row", "rows") }

// counted writes a number with the words that follow one, or many.
func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return insight.Number(n) + " " + many
}

// span writes milliseconds exactly, or beyond a minute rounded up to two units.
func span(millis int64) string {
	const second, minute, hour, day = 1000, 60_000, 3_600_000, 86_400_000
	up := func(unit int64) int64 { return (millis + unit - 1) / unit }
	switch {
	case millis < second:
		return fmt.Sprint(millis, " ms")
	case millis < 2*minute:
		return fmt.Sprint(float64(millis)/second, " s")
	case millis < 2*hour:
		return fmt.Sprint(up(minute), " min")
	case millis < 2*day:
		return fmt.Sprint(up(hour), " h")
	default:
		return insight.Number(up(day)) + " days"
	}
}

func title(step *physical.Step) string {
	return strings.TrimSpace(step.Name() + " " + insight.Shorten(step.Detail(), 2*longestCell))
}

// sourceOf names the source at the start of a step's first input.
func sourceOf(step *physical.Step) string {
	for len(step.Inputs) > 0 {
		step = step.Inputs[0].From
	}
	return step.Node.Op.(*plan.Scan).Table
}

// originName names what makes a watermark, with its split if the source has several.
func originName(step *physical.Step, split string) string {
	switch {
	case split == "" && step.Tuning.Label != "":
		return step.Tuning.Label
	case split == "":
		return sourceOf(step) + placeOf(step)
	case len(step.Inputs) > 0:
		return split + " of " + step.Name()
	case len(step.Splits) > 1:
		return split + " of " + sourceOf(step)
	default:
		return sourceOf(step)
	}
}

// placeOf tells apart the Go sources of a job, which go by the method that made them.
func placeOf(step *physical.Step) string {
	for len(step.Inputs) > 0 {
		step = step.Inputs[0].From
	}
	if step.Tuning.Label != "" {
		return " " + step.Tuning.Label
	}
	return " at " + step.Node.Span.String()
}
