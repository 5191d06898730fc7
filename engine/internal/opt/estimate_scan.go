package opt

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// measurement is what a source has said of some of its columns. Stats is nil if it could not.
type measurement struct {
	origin     any
	conditions string
	columns    []int
	stats      *connector.Statistics
}

// scan trusts ANALYZE TABLE first, then the source's own statistics, then its size.
func (s *Estimator) scan(n *plan.Node, op *plan.Scan) Estimate {
	e := bySize(op)
	for _, column := range n.Columns {
		e.Columns = append(e.Columns, ColumnEstimate{Distinct: mostRows, Width: widthOf(column.Type)})
	}
	if m := s.measure(op); m.stats != nil {
		e.learn(m.stats, func(c int) int { return slices.Index(m.columns, op.Read[c]) })
		if len(op.Conditions) > 0 { // it knows what the source will skip
			return e
		}
	}
	if op.Analyzed != nil {
		e.learn(op.Analyzed, func(c int) int { return op.Read[c] })
	}
	if op.Limit > 0 {
		e.Rows = min(e.Rows, float64(op.Limit))
	}
	return e
}

func bySize(op *plan.Scan) Estimate {
	if counter, ok := op.Source.(connector.Counter); ok && !op.Traits.Unbounded {
		return Estimate{Rows: float64(counter.RowCount())}
	}
	if op.Traits.Bytes == 0 {
		return Estimate{Rows: guessedRows, Guessed: true}
	}
	width := 0.0
	for _, column := range op.Physical {
		width += widthOf(column.Type)
	}
	return Estimate{Rows: float64(op.Traits.Bytes) / max(width, 1), Guessed: true}
}

// learn takes over statistics. Place gives the index in them of each of e's columns.
func (e *Estimate) learn(stats *connector.Statistics, place func(column int) int) {
	e.Rows, e.Guessed = float64(stats.Rows), false
	for c := range e.Columns {
		column := &e.Columns[c]
		if distinct := stats.Columns[place(c)].Distinct; distinct != connector.Unknown {
			column.Distinct = float64(distinct)
		}
		if stats.Sample == nil || stats.Sample.Size == 0 {
			continue
		}
		if e.sampled, column.sample = stats.Sample.Size, stats.Sample.Columns[place(c)]; column.sample.Type.Storage() == types.StoreString {
			column.Width = meanLength(column.sample)
		}
	}
}

func meanLength(v *batch.Vector) float64 {
	total := 0
	for i, text := range v.Strings[:v.Len()] {
		if !v.IsNull(i) {
			total += len(text)
		}
	}
	return 1 + float64(total)/float64(v.Len())
}

// measure asks a source for its statistics, unless an earlier answer will do. A
// source that fails is left to say so when it is read.
func (s *Estimator) measure(op *plan.Scan) measurement {
	measurer, ok := op.Source.(connector.Measurer)
	if !ok || !s.Samples || op.Traits.Bytes == 0 || op.Traits.Unbounded {
		return measurement{}
	}
	m := measurement{origin: op.Origin, conditions: conditionsOf(op), columns: op.Read}
	for _, earlier := range s.measured {
		isMissing := func(c int) bool { return !slices.Contains(earlier.columns, c) }
		if earlier.origin == m.origin && earlier.conditions == m.conditions && !slices.ContainsFunc(m.columns, isMissing) {
			return earlier
		}
	}
	if stats, err := measurer.Statistics(connector.Scan{Columns: op.Read, Conditions: op.Conditions, Clock: clock.System{}}); err == nil {
		m.stats = &stats
	}
	s.measured = append(s.measured, m)
	return m
}

// conditionsOf spells what a scan lets its source skip.
func conditionsOf(op *plan.Scan) string {
	return fmt.Sprint(op.Limit, (&plan.Scan{Physical: op.Physical, Conditions: op.Conditions}).Detail(nil))
}

func widthOf(t types.Type) float64 {
	const number, text, nested = 8, 24, 64
	switch {
	case len(t.Fields) > 0 || t.Kind == types.KindRecord:
		return nested
	case t.Storage() == types.StoreString:
		return text
	default:
		return number
	}
}
