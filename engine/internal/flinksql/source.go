package flinksql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/connector/memory"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// source is a table that is read. It is defined last, when all its readers are known.
type source struct {
	definition
	scan *plan.Scan
	// identity is equal for the scans that one definition serves.
	identity [2]any
	// declared is nil for files that were guessed.
	declared *catalog.Table
	// columns names those of the scan, then the event time if it is computed, then
	// any that only Flink needs. Used tells which of them the statement reads.
	columns []string
	used    []bool
	// watermark is over all of the scan's columns, or nil. The event time is the
	// column eventTime.
	watermark *plan.Watermark
	eventTime int
	// holdsTimeBack keeps the watermark from moving before the input ends.
	holdsTimeBack bool
	// text is set if Flink reads the files in other types, and converts them.
	text *textFiles
}

func (q *query) scan(n *plan.Node, scan *plan.Scan) *block {
	if given, ok := scan.Source.(memory.Source); ok {
		return q.values(n, given.Rows, scan.Read)
	}
	s := q.sourceOf(n.Span, scan)
	r := s.relation()
	b := &block{from: []*relation{r}}
	for _, c := range scan.Read {
		b.columns = append(b.columns, r.column(c, scan.Physical[c].Type))
	}
	if s.watermark != nil && s.eventTime == len(scan.Physical) {
		b.eventTime = r.column(s.eventTime, s.watermark.Time.Type)
	}
	if s.text != nil && s.text.isData != nil {
		b.where = []*expr.Expr{over(s.text.stored(r), s.text.isData)}
	}
	return b
}

func (s *source) relation() *relation {
	return &relation{name: s.name, alias: s.name, columns: s.columns, use: func(column int) {
		if column != plan.None {
			s.used[column] = true
		}
	}}
}

func (g *generator) sourceOf(at diag.Span, scan *plan.Scan) *source {
	s := &source{scan: scan, identity: [2]any{scan.Origin}, columns: types.NamesOf(scan.Physical)}
	if w := scan.Watermark; w != nil {
		physical := func(read int) int { return scan.Read[read] }
		s.watermark = &plan.Watermark{Column: w.Column, Time: w.Time.Renumber(physical), Mark: w.Mark.Renumber(physical)}
		s.identity[1] = fmt.Sprintf("%q", []string{w.Column, s.watermark.Time.Format(s.columns), s.watermark.Mark.Format(s.columns)})
	}
	if known := slices.IndexFunc(g.sources, func(known *source) bool { return known.identity == s.identity }); known >= 0 {
		return g.sources[known]
	}
	s.definition = definition{name: scan.Table, span: at, options: map[string]string{}}
	if s.declared, _ = scan.Declared.(*catalog.Table); s.declared != nil {
		s.options, s.partitionKeys = s.declared.OptionValues(), s.declared.PartitionKeys
	}
	if s.watermark != nil {
		if s.eventTime = s.watermark.Time.Index; s.watermark.Time.Op != expr.OpColumn {
			s.eventTime = s.addName(s.watermark.Column)
		}
	}
	files, isFiles, err := filesystem.Describe(scan.Source)
	switch g.fail(diag.At(at, diag.IO, err)); {
	case isFiles && err == nil:
		g.readFiles(s, files)
	case s.declared == nil || s.declared.Guess != nil:
		g.refuse(at, "Flink cannot read "+scan.Table+" without declared columns", "declare them with CREATE TABLE, or save the rows to a file with %save")
	}
	s.name, s.used = g.names.claim(s.name), make([]bool, len(s.columns))
	g.sources = append(g.sources, s)
	return s
}

// addName adds a column under a name that is free, and returns its index.
func (s *source) addName(name string) int {
	taken := namespace{}
	for _, column := range s.columns {
		taken[strings.ToLower(column)] = true
	}
	s.columns = append(s.columns, taken.claim(name))
	return len(s.columns) - 1
}

// metadataOf returns the declaration of one of the scan's columns, if that is metadata.
func (s *source) metadataOf(column int) (catalog.Column, bool) {
	if s.declared == nil {
		return catalog.Column{}, false
	}
	declared := s.declared.Columns[s.declared.Index(s.scan.Physical[column].Name)]
	return declared, declared.Metadata != nil
}

func (g *generator) defineSource(s *source) {
	if g.err != nil {
		return
	}
	r := s.relation()
	values := make([]*expr.Expr, len(s.scan.Physical))
	for c, field := range s.scan.Physical {
		values[c] = r.column(c, field.Type)
	}
	if s.watermark != nil {
		for _, c := range expr.Columns(s.watermark.Time, s.watermark.Mark) {
			s.used[c] = true
		}
	}
	if s.text != nil {
		values = g.defineText(s, r)
	} else {
		for c := range values {
			s.addStored(c, s.columns[c], s.scan.Physical[c].Type)
		}
	}
	if s.watermark != nil && g.err == nil {
		g.defineWatermark(s, r, values)
	}
	if s.declared != nil && s.text == nil {
		s.addKey(s.declared.PrimaryKey)
	}
	if s.options["connector"] != "kafka" && s.options["connector"] != "upsert-kafka" {
		g.moveIdleTimeout(s)
	}
	keepFilters(&s.definition)
	g.define(&s.definition)
}

// addStored declares one of the scan's columns as the connector gives it.
func (s *source) addStored(column int, name string, t types.Type) {
	if declared, ok := s.metadataOf(column); ok {
		s.addColumn(name, t, metadataClause(declared)+" VIRTUAL")
	} else {
		s.addColumn(name, t, "")
	}
}

// moveIdleTimeout makes a setting of the option, which only some of Flink's sources take.
func (g *generator) moveIdleTimeout(s *source) {
	if timeout, ok := s.options[catalog.IdleTimeoutOption]; ok && s.scan.Traits.Unbounded {
		g.Settings["table.exec.source.idle-timeout"] = timeout
	}
	delete(s.options, catalog.IdleTimeoutOption)
}

// defineWatermark declares the event time. Values holds the scan's columns in terms
// of stored ones, which are all that a computed column can read.
func (g *generator) defineWatermark(s *source, r *relation, values []*expr.Expr) {
	w, name := s.watermark, quoted(s.columns[s.eventTime])
	if value := over(values, w.Time); s.eventTime == len(values) || s.text != nil && !isColumn(value) {
		if s.text != nil && s.text.isData != nil { // the header needs a time too, and must not move the watermark
			value = g.must(g.build.Case(s.span, []*expr.Expr{over(s.text.stored(r), s.text.isData)}, []*expr.Expr{value, earliest(value.Type)}))
		}
		s.lines = append(s.lines, name+" AS "+g.sql(value))
	}
	mark := g.sql(w.Mark.Rewrite(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Equal(w.Time):
			return r.column(s.eventTime, e.Type)
		case e.Op == expr.OpColumn:
			return r.column(e.Index, e.Type)
		default:
			return nil
		}
	}))
	if s.holdsTimeBack {
		mark = g.sql(earliest(w.Time.Type))
	}
	s.lines = append(s.lines, "WATERMARK FOR "+name+" AS "+mark)
	switch isKafka := strings.HasSuffix(s.options["connector"], "kafka"); {
	case !g.streaming:
	case isKafka:
		s.options["scan.watermark.emit.strategy"] = "on-event"
	case !slices.ContainsFunc(g.sources, func(other *source) bool { return strings.HasSuffix(other.options["connector"], "kafka") }):
		g.Settings[watermarkIntervalKey] = "0 ms" // it would keep Kafka's partitions from becoming idle
	}
}

// earliest returns a time before that of any row.
func earliest(t types.Type) *expr.Expr {
	return expr.Literal(batch.Of(t.Required(), datetime.Days(1000, 1, 1)*datetime.MillisPerDay))
}
