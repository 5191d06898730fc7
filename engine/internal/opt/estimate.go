package opt

import (
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Estimate is the expected size of a step's output.
type Estimate struct {
	// Rows is at least 1. For an endless step it only compares with others.
	Rows    float64
	Columns []ColumnEstimate
	// Guessed is set if nothing was known of some source.
	Guessed bool

	sampled int // the length of the columns' samples
}

// ColumnEstimate describes the values of one column.
type ColumnEstimate struct {
	// Width is the mean size of a value in bytes.
	Distinct, Width float64

	sample *batch.Vector // or nil
}

// Bytes returns the size of all rows.
func (e Estimate) Bytes() float64 {
	width := 0.0
	for _, column := range e.Columns {
		width += column.Width
	}
	return e.Rows * max(width, 1)
}

// Groups returns the number of distinct combinations of some columns.
func (e Estimate) Groups(columns []int) float64 {
	groups := 1.0
	for _, c := range columns {
		groups = min(groups*e.Columns[c].Distinct, e.Rows)
	}
	return groups
}

// keeping returns the estimate of a share of the rows, taken at random.
func (e Estimate) keeping(share float64) Estimate {
	kept := Estimate{Rows: e.Rows * share, Columns: slices.Clone(e.Columns), Guessed: e.Guessed}
	for c, column := range e.Columns {
		kept.Columns[c].Distinct *= 1 - math.Pow(1-min(share, 1), e.Rows/column.Distinct)
	}
	return kept
}

// Estimator estimates steps, each once.
type Estimator struct {
	// Samples lets it read a little of the sources. Otherwise it goes by their sizes.
	Samples bool

	known    map[*plan.Node]Estimate
	measured []measurement
}

// The guesses for what cannot be known.
const (
	guessedRows     = 1e6
	guessedElements = 4 // of an array, or of what a FlatMap makes of a record
	mostRows        = 1e30
)

// Estimate returns that of a step.
func (s *Estimator) Estimate(n *plan.Node) Estimate {
	if e, ok := s.known[n]; ok {
		return e
	}
	e := s.derive(n)
	e.Rows = min(max(e.Rows, 1), mostRows)
	columns := make([]ColumnEstimate, len(n.Columns))
	for c := range columns {
		columns[c] = ColumnEstimate{Distinct: e.Rows, Width: widthOf(n.Columns[c].Type)}
		if c < len(e.Columns) {
			columns[c] = e.Columns[c]
			columns[c].Distinct = min(max(columns[c].Distinct, 1), e.Rows)
		}
	}
	if e.Columns = columns; s.known == nil {
		s.known = map[*plan.Node]Estimate{}
	}
	s.known[n] = e
	return e
}

// derive may leave out trailing columns, of which nothing is known.
func (s *Estimator) derive(n *plan.Node) Estimate {
	if scan, ok := n.Op.(*plan.Scan); ok {
		return s.scan(n, scan)
	}
	in := s.Estimate(n.Inputs[0])
	switch op := n.Op.(type) {
	case *plan.Filter:
		return in.keeping(selectivity(op.Condition, in))
	case *plan.Project:
		return projected(op, in)
	case *plan.Join:
		return joined(op, in, s.Estimate(n.Inputs[plan.Right]))
	case *plan.Aggregate:
		e := Estimate{Rows: in.Groups(op.Keys), Guessed: in.Guessed}
		for _, key := range op.Keys {
			e.Columns = append(e.Columns, in.Columns[key])
		}
		return e
	case *plan.Sort:
		return in.keeping(min(max(in.Rows-float64(op.Offset), 0), float64(op.Limit)) / in.Rows)
	case *plan.Rank:
		return in.keeping(min(in.Groups(op.Partition)*float64(op.Last-op.First+1)/in.Rows, 1))
	case *plan.Union:
		return s.united(n.Inputs)
	case *plan.AssignWindows:
		return windowed(op.Window, in)
	case *plan.Unnest:
		return Estimate{Rows: in.Rows * guessedElements, Columns: in.Columns[:len(in.Columns)-1], Guessed: true}
	case *plan.Process:
		if op.Pairing != nil {
			return paired(n, in, s.Estimate(n.Inputs[plan.Right]))
		}
		return processed(op, in)
	case *plan.Once, *plan.Over, *plan.Lookup, *plan.Clock, *plan.Fold, *plan.Normalize, *plan.Partition:
		return in
	default:
		return Estimate{Rows: in.Rows, Guessed: in.Guessed}
	}
}

func projected(op *plan.Project, in Estimate) Estimate {
	e := Estimate{Rows: in.Rows, Guessed: in.Guessed, sampled: in.sampled}
	for _, value := range op.Exprs {
		column := ColumnEstimate{Distinct: in.Groups(expr.Columns(value)), Width: widthOf(value.Type)}
		if value.Op == expr.OpColumn {
			column = in.Columns[value.Index]
		} else if value.Volatile() {
			column.Distinct = in.Rows
		}
		e.Columns = append(e.Columns, column)
	}
	return e
}

func (s *Estimator) united(inputs []*plan.Node) Estimate {
	e := Estimate{Columns: make([]ColumnEstimate, len(inputs[0].Columns))}
	for _, input := range inputs {
		in := s.Estimate(input)
		e.Rows, e.Guessed = e.Rows+in.Rows, e.Guessed || in.Guessed
		for c, column := range in.Columns {
			e.Columns[c].Distinct += column.Distinct
			e.Columns[c].Width += column.Width / float64(len(inputs))
		}
	}
	return e
}

func windowed(window *plan.Window, in Estimate) Estimate {
	e := Estimate{Rows: in.Rows, Columns: in.Columns, Guessed: in.Guessed}
	if window.Slide > 0 {
		e.Rows *= float64(window.Size) / float64(window.Slide)
	}
	return e
}

// processed guesses by the kind of step, as a Go function cannot be looked into.
// paired takes the key of a join of data sets to be unique in the smaller one.
func paired(n *plan.Node, left, right Estimate) Estimate {
	if n.Inputs[plan.Left].Key() == nil {
		return Estimate{Rows: left.Rows * right.Rows, Guessed: left.Guessed || right.Guessed}
	}
	return Estimate{Rows: max(left.Rows, right.Rows), Guessed: true}
}

func processed(op *plan.Process, in Estimate) Estimate {
	const keptByFilter, keptByGroups = 0.5, 0.1
	switch {
	case op.Step.Name == "FlatMap":
		return Estimate{Rows: in.Rows * guessedElements, Guessed: true}
	case op.Step.Name == "Filter":
		return Estimate{Rows: in.Rows * keptByFilter, Guessed: true}
	case op.Alone && op.Batch:
		return Estimate{Rows: in.Rows * keptByGroups, Guessed: true}
	default:
		return Estimate{Rows: in.Rows, Guessed: in.Guessed || op.Step.Name != "Map"}
	}
}
