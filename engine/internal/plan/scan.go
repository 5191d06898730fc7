package plan

import (
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// Scan reads a source.
type Scan struct {
	Table  string
	Source connector.Source
	// Declared is the *catalog.Table that is read, or nil if nobody declared one.
	Declared any
	// Origin is comparable, and equal in scans that would read the same rows.
	Origin any
	// Analyzed is what ANALYZE TABLE found of all of Physical, or nil.
	Analyzed *connector.Statistics
	// Traits are the source's when the scan was made; asking may list a folder.
	Traits connector.SourceTraits
	// Physical describes all of the source's columns, and Read lists those that
	// the scan decodes, ascending.
	Physical []types.Field
	Read     []int
	// Conditions let the source skip rows that a filter above would drop.
	Conditions []connector.Condition
	// Watermark is nil if the rows have no event time.
	Watermark *Watermark
	// Key lists those of Physical that are the primary key, if there is one.
	Key []int
	// Limit is the most rows that are wanted of the source, or 0.
	Limit int64
	// Notes tell the user what was guessed about the source.
	Notes []string
	// Tuning is set for a source of Go records.
	Tuning *Tuning
}

// Watermark says how rows move event time on. It belongs to the scan, because
// each file or partition keeps its own, and no filter may hide a row from it.
type Watermark struct {
	// Column names the event time. Time computes it and Mark the watermark,
	// both from the scan's columns and in milliseconds.
	Column     string
	Time, Mark *expr.Expr
}

// IsInstant reports whether the event time is a TIMESTAMP_LTZ.
func (w *Watermark) IsInstant() bool { return w.Time.Type.Kind == types.KindTimestampLTZ }

// NewScan returns a scan of all of a source's columns.
func NewScan(table string, source connector.Source, columns []types.Field) *Scan {
	scan := &Scan{Table: table, Source: source, Traits: source.Traits(), Physical: columns, Read: make([]int, len(columns))}
	scan.Origin = scan
	for i := range scan.Read {
		scan.Read[i] = i
	}
	return scan
}

// Name implements Op.
func (*Scan) Name() string { return "Scan" }

// Detail implements Op.
func (s *Scan) Detail([]*Node) string {
	names := types.NamesOf(s.fields())
	parts := []string{s.Table + " (" + strings.Join(names, ", ") + ")"}
	if s.Limit > 0 {
		parts = append(parts, "hint LIMIT "+strconv.FormatInt(s.Limit, 10))
	}
	if s.Watermark != nil {
		parts = append(parts, "watermark "+s.Watermark.Mark.Format(names))
	}
	for _, c := range s.Conditions {
		parts = append(parts, "hint "+s.format(c))
	}
	return strings.Join(parts, ", ")
}

func (s *Scan) format(c connector.Condition) string {
	values := make([]string, c.Values.Len())
	for i := range values {
		value := batch.NewVector(c.Values.Type)
		value.Append(c.Values, []int32{int32(i)})
		values[i] = expr.Literal(value).Format(nil)
	}
	list := strings.Join(values, ", ")
	if c.Test == connector.In {
		list = "(" + list + ")"
	}
	return strings.TrimSpace(s.Physical[c.Column].Name + " " + string(c.Test) + " " + list)
}

func (s *Scan) fields() []types.Field {
	fields := make([]types.Field, len(s.Read))
	for i, c := range s.Read {
		fields[i] = s.Physical[c]
	}
	return fields
}

func (s *Scan) derive(n *Node) {
	n.Columns, n.Unbounded, n.Updating = columnsOf(s.fields()), s.Traits.Unbounded, s.Traits.Updating
	if s.Traits.Timed {
		n.Columns[0].Role = EventTime
	}
}

// Sink writes its input.
type Sink struct {
	Table     string
	Sink      connector.Sink
	Overwrite bool
	// Declared is the *catalog.Table that is written, or nil if nobody declared one.
	Declared any
	// Ordered is set if the sink wants one sequence of rows, as a person does.
	Ordered bool
	// Tuning is set for a sink of Go records.
	Tuning *Tuning
}

// Name implements Op.
func (*Sink) Name() string { return "Sink" }

// Detail implements Op.
func (s *Sink) Detail([]*Node) string { return s.Table }

func (*Sink) derive(*Node) {}

// Normalize keeps the latest row of each key, and so turns changes that may be
// repeated, or lack the old row, into a proper changelog.
type Normalize struct{ Keys []int }

// Name implements Op.
func (*Normalize) Name() string { return "Normalize" }

// Detail implements Op.
func (z *Normalize) Detail(inputs []*Node) string {
	return "by " + strings.Join(inputs[0].Pick(z.Keys).Names(), ", ")
}

func (*Normalize) derive(n *Node) { n.Columns, n.Updating = n.Inputs[0].Columns, true }
