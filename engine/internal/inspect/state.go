package inspect

import (
	"errors"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/agg"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/insight"
)

// eachRow shows the first rows of a table of state to see, and returns how many it had.
func eachRow(table state.Table, limit int, see func(b *batch.Batch, i int32)) (n int) {
	enough := errors.New("enough")
	// A table on disk may fail to be read; the job then finds that out too.
	_ = table.Dump(func(b *batch.Batch) error {
		for _, i := range b.Rows() {
			if n == limit {
				return enough
			}
			n++
			see(b, i)
		}
		return nil
	})
	return n
}

func columnNamed(table state.Table, name string) int {
	return slices.IndexFunc(table.Columns, func(f types.Field) bool { return f.Name == name })
}

// stateOf lists the first rows of each table of a stage that has any.
func (s *speller) stateOf(stage local.Stage, step string, limit int) (tables []*insight.State) {
	process, isGo := stage.Step.Node.Op.(*plan.Process)
	for _, table := range stage.State {
		// The graph shows the watermark, and the timers of windows follow from those.
		if makesTime(stage.Step) || isGo && process.Windows != "" && table.Name == "timers" {
			continue
		}
		shown := &insight.State{Step: step, Name: table.Name}
		seen := eachRow(table, limit, func(b *batch.Batch, i int32) {
			values := s.stateRow(stage.Step, table, b, i)
			shown.Columns, shown.Rows = nil, append(shown.Rows, nil)
			for _, value := range values {
				shown.Columns, shown.Rows[len(shown.Rows)-1] = append(shown.Columns, value.Name), append(shown.Rows[len(shown.Rows)-1], insight.Shorten(value.Text, 2*longestCell))
			}
		})
		entries, _ := table.Size()
		if shown.Total = max(entries, int64(seen)); seen > 0 {
			tables = append(tables, shown)
		}
	}
	return tables
}

// stateRow turns the saved form of a row of state into what people would expect of it.
func (s *speller) stateRow(step *physical.Step, table state.Table, b *batch.Batch, i int32) (values []insight.Value) {
	rest := 0
	if saved := step.Grouping.SavedColumns(); step.Strategy != "" && len(step.Grouping.Input) > 0 && startsWith(table.Columns, saved) {
		values, rest = s.resultsSoFar(step, b, i), len(saved)
	}
	_, isGo := step.Node.Op.(*plan.Process)
	for c := rest; c < len(b.Columns); c++ {
		value, column := insight.Value{Name: table.Columns[c].Name, Text: s.cell(b.Columns[c], i)}, b.Columns[c]
		isTime := column.Type.Storage() == types.StoreInt && !column.IsNull(int(i))
		switch name := value.Name; {
		case name == "matches" && column.IsNull(int(i)), isGo && table.Name == "timers" && strings.HasPrefix(name, "window_"),
			name == "last_window_end" && !step.Sliced, name == "name" && isGo && len(step.Node.Funcs()) == 0:
			continue
		case isGo && table.Name == "timers" && name == "domain":
			value.Text = []string{"event time", "processing time"}[column.Ints[i]]
		case isTime && (strings.Contains(name, "window_") || isGo && table.Name == "timers" && name == "time"):
			value.Text = s.calendar.Spell(column.Ints[i])
		case isTime && column.Type.Kind == types.KindBigInt && c >= len(b.Columns)-3 && (name == "watermark" || isGo && name == "timestamp"):
			if value.Text = "none"; isKnown(column.Ints[i]) {
				value.Text = s.time(column.Ints[i])
			}
		case isGo && name == "name":
			value.Text = strings.TrimPrefix(value.Text, "state ")
		}
		values = append(values, value)
	}
	return values
}

func startsWith(columns, start []types.Field) bool {
	return len(columns) >= len(start) && slices.EqualFunc(columns[:len(start)], start, func(a, b types.Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) })
}

// resultsSoFar gives the keys of a saved group, and what its aggregates would give now.
func (s *speller) resultsSoFar(step *physical.Step, b *batch.Batch, i int32) (values []insight.Value) {
	spec := step.Grouping
	fields := slices.Concat(spec.SavedColumns()[:len(spec.Keys)], step.Node.Fields()[len(step.Node.Columns)-len(spec.Calls):])
	groups, results := agg.NewGroups(spec), batch.NewVectors(types.TypesOf(fields))
	groups.Merge(b.Columns[:len(spec.SavedColumns())], []int32{i})
	groups.Results(batch.All(1), results)
	for c, field := range fields {
		values = append(values, insight.Value{Name: field.Name, Text: s.cell(results[c], 0)})
	}
	return values
}

// mostExamined bounds the rows of a table in which windows or keys are looked for.
const mostExamined = 100_000

// openWindows adds a stage's windows in event time to a set. It also returns the time
// of its first timer in event time, or batch.FinalWatermark.
func openWindows(stage local.Stage, windows map[task.Span]bool) (firstTimer int64) {
	firstTimer = batch.FinalWatermark
	_, isGo := stage.Step.Node.Op.(*plan.Process)
	var window *plan.Window
	if !isGo {
		if window = windowOfStep(stage.Step.Node); window == nil || window.ByClock {
			return firstTimer
		}
	}
	for _, table := range stage.State {
		start, end, last := columnNamed(table, "window_start"), columnNamed(table, "window_end"), columnNamed(table, "last_window_end")
		if end < 0 || isGo && table.Name != "timers" {
			continue
		}
		eachRow(table, mostExamined, func(b *batch.Batch, i int32) {
			at := func(c int) int64 { return b.Columns[c].Ints[i] }
			switch {
			case isGo && at(start-2) != int64(task.EventTime):
			case isGo && (at(start) == at(end) || at(start) == batch.NoTime):
				firstTimer = min(firstTimer, at(start-1))
			case start >= 0:
				windows[task.Span{Start: at(start), End: at(end)}] = true
			default:
				for e := at(end); e == at(end) || last >= 0 && window.Slide > 0 && e <= at(last); e += max(window.Slide, 1) {
					windows[task.Span{Start: window.Start(e), End: e}] = true
				}
			}
		})
	}
	return firstTimer
}

func windowOfStep(n *plan.Node) *plan.Window {
	if op, ok := n.Op.(*plan.AssignWindows); ok {
		return op.Window
	}
	return n.AwaitedWindow()
}
