package flinksql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// textFiles is a table whose files Flink's formats cannot read as runnel does: they
// have a header, or spell values in their own way. Flink reads such fields as text,
// and computed columns convert them. A conversion is taken only if reading the files
// both ways shows that the rows are the same.
type textFiles struct {
	path string
	// fields are the scan's columns as Flink reads them, and places their indexes
	// among the source's columns.
	fields []types.Field
	places []int
	// variants holds the options to try, plainest first.
	variants []map[string]string
	// header holds the fields of the header line, and isData is the condition over
	// fields that leaves it out. Both are nil if there is none.
	header []string
	isData *expr.Expr
}

// comparedRows is the most rows of a table that are read both ways.
const comparedRows = 2_000_000

// stored returns the fields as columns of a relation.
func (t *textFiles) stored(r *relation) []*expr.Expr {
	values := make([]*expr.Expr, len(t.fields))
	for c, field := range t.fields {
		values[c] = r.column(t.places[c], field.Type)
	}
	return values
}

func (g *generator) readAsText(s *source, files filesystem.Description, variants []map[string]string) {
	t, isCSV := &textFiles{path: files.Path, variants: variants}, strings.EqualFold(s.options["format"], "csv")
	withHeader := hasHeader(variants[0])
	if isCSV {
		options := maps.Clone(variants[0])
		delete(options, headerOption)
		delete(options, "csv.null-literal")
		delete(options, catalog.IdleTimeoutOption)
		skippingBlanks := maps.Clone(options)
		skippingBlanks["csv.allow-comments"] = "true"
		t.variants = []map[string]string{options, skippingBlanks}
		delete(s.options, headerOption)
		delete(s.options, "csv.null-literal")
	}
	for c, field := range s.scan.Physical {
		_, isMetadata := s.metadataOf(c)
		isMoment := field.Type.Storage() == types.StoreInt && !field.Type.IsInteger()
		if place := c; isMetadata || slices.Contains(s.partitionKeys, field.Name) || !isCSV && !isMoment {
			t.fields, t.places = append(t.fields, field), append(t.places, place)
		} else {
			place = s.addName(field.Name + "_text")
			if !isCSV { // JSON is read by name, so it is the converted column that gets another
				s.columns[c], s.columns[place] = s.columns[s.addName(field.Name+"_value")], field.Name
				s.columns = s.columns[:place+1]
			}
			t.fields, t.places = append(t.fields, types.Field{Name: s.columns[place], Type: types.String}), append(t.places, place)
		}
	}
	if s.text = t; withHeader {
		g.readHeader(s)
	}
}

// open reads some of the fields as Flink will, under one variant of the options.
func (g *generator) open(s *source, variant map[string]string, fields []int, condition *expr.Expr) *rowReader {
	t, table := s.text, connector.Table{Name: s.name, Span: s.span, PartitionKeys: s.partitionKeys, Zone: g.zone}
	for c, field := range t.fields {
		if _, isMetadata := s.metadataOf(c); !isMetadata {
			table.Columns = append(table.Columns, field)
		}
	}
	options := map[string]string{"connector": "filesystem", "format": s.options["format"]}
	maps.Copy(options, variant)
	options["path"] = t.path
	for key, value := range options {
		table.Options = append(table.Options, connector.Option{Key: key, Value: value})
	}
	declared, err := filesystem.Factory().NewSource(table)
	if err != nil {
		return &rowReader{taken: &batch.Batch{}, err: err}
	}
	if condition != nil {
		condition = condition.Renumber(func(field int) int { return slices.Index(fields, field) })
	}
	return newRowReader(declared, fields, typesAt(t.fields, fields), condition)
}

func typesAt(fields []types.Field, places []int) (list []types.Type) {
	for _, c := range places {
		list = append(list, fields[c].Type)
	}
	return list
}

// readHeader finds the condition that tells data from the header. One field is
// enough if its name is no value of its type.
func (g *generator) readHeader(s *source) {
	t := s.text
	var fields []int
	for c, place := range t.places {
		if place != c {
			fields = append(fields, c)
		}
	}
	var first *batch.Batch
	var err error
	for _, variant := range t.variants {
		rows := g.open(s, variant, fields, nil)
		first, err = rows.take(1)
		if rows.close(); err == nil {
			break
		}
	}
	if err != nil || first.Size == 0 {
		g.refuse(s.span, "Flink cannot skip the header of "+s.scan.Table+", which is not a line like the others or cannot be read here", saveFirst)
		return
	}
	t.header = make([]string, len(t.fields))
	var differs, decisive []*expr.Expr
	for i, c := range fields {
		t.header[c] = first.Columns[i].Strings[0]
		differs = append(differs, g.apply("IS DISTINCT FROM", expr.Column(c, types.String), textLiteral(t.header[c])))
		if t := s.scan.Physical[c].Type; t.IsNumeric() || t.Storage() == types.StoreInt {
			if name := first.Columns[i].Strings[0]; len(name) > 1 && !strings.ContainsAny(name, "0123456789") {
				decisive = append(decisive, differs[i])
			}
		}
	}
	if t.isData = expr.Or(differs...); decisive != nil {
		t.isData = decisive[0]
	}
}

// defineText declares the fields and the columns that the statement reads of them.
// It returns each of those in terms of the fields.
func (g *generator) defineText(s *source, r *relation) []*expr.Expr {
	t, stored := s.text, s.text.stored(r)
	var wanted []int
	for c, field := range t.fields {
		switch _, isMetadata := s.metadataOf(c); {
		case isMetadata:
		case s.used[c]:
			wanted = append(wanted, c)
		case !slices.Contains(s.partitionKeys, field.Name): // Flink may read it all the same
			field.Type = types.String
		}
		s.addStored(c, field.Name, field.Type)
	}
	var conversions []*expr.Expr
	var mismatch error
	for _, variant := range t.variants {
		found, err := (&trial{generator: g, source: s, variant: variant, columns: wanted}).run()
		if mismatch = cmp.Or(mismatch, err); err == nil {
			conversions, mismatch = found, nil
			for key, value := range variant {
				if key != "path" {
					s.options[key] = value
				}
			}
			break
		}
	}
	values := slices.Clone(stored)
	if g.fail(mismatch); mismatch != nil {
		return values
	}
	for i, c := range wanted {
		if values[c] = over(stored, conversions[i]); t.places[c] != c && (s.watermark == nil || s.eventTime != c) {
			s.lines = append(s.lines, quoted(s.columns[c])+" AS "+g.sql(values[c]))
		}
	}
	return values
}
