package flinksql

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/types"
)

// spelling reads a value from a field.
type spelling func(field *expr.Expr) *expr.Expr

var (
	// numberMarks holds pairs of what to replace in a number, and by what.
	numberMarks  = [][]string{{",", ""}, {",", "."}, {".", "", ",", "."}, {" ", "", ",", "."}}
	datePatterns = []string{"yyyy/M/d", "d.M.yyyy", "d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy", "d MMM yyyy", "MMM d, yyyy", "MMMM d, yyyy"}
)

// spellings returns the ways to read a type from a field, the most usual first.
// Unless the field is text, it is the value already.
func (g *generator) spellings(to types.Type, isText bool) []spelling {
	if !isText {
		return []spelling{func(field *expr.Expr) *expr.Expr { return field }}
	}
	var prepared []spelling
	replacing := func(pairs ...string) {
		prepared = append(prepared, func(field *expr.Expr) *expr.Expr { return g.replaced(field, pairs) })
	}
	switch replacing(); {
	case len(to.Fields) > 0:
		return nil
	case to.IsText():
		return append(prepared, func(field *expr.Expr) *expr.Expr { return g.apply("LTRIM", field) })
	case to.IsNumeric():
		for _, pairs := range numberMarks {
			replacing(pairs...)
		}
	case to.Kind == types.KindDate:
		for _, pattern := range datePatterns {
			prepared = append(prepared, g.byPattern("TO_DATE", pattern))
		}
	case to.IsTimestamp():
		replacing("T", " ")
		replacing("T", " ", "Z", "")
		prepared = append(prepared, g.timestampSpellings(to)...)
	}
	list := make([]spelling, len(prepared))
	for i, prepare := range prepared {
		list[i] = func(field *expr.Expr) *expr.Expr { return g.must(g.build.Cast(prepare(field), to)) }
	}
	return list
}

func (g *generator) timestampSpellings(to types.Type) (list []spelling) {
	if to.Kind == types.KindTimestampLTZ {
		for _, pattern := range []string{"yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd HH:mm:ss.SSS"} {
			list = append(list, func(field *expr.Expr) *expr.Expr {
				return g.apply("TO_TIMESTAMP_LTZ", g.replaced(field, []string{"T", " ", "Z", ""}), textLiteral(pattern), textLiteral("UTC"))
			})
		}
		return list
	}
	for _, date := range append([]string{"yyyy-MM-dd"}, datePatterns...) {
		list = append(list, g.byPattern("TO_TIMESTAMP", date+" H:mm:ss"), g.byPattern("TO_TIMESTAMP", date+" H:mm"))
	}
	return list
}

func (g *generator) replaced(field *expr.Expr, pairs []string) *expr.Expr {
	for pair := range slices.Chunk(pairs, 2) {
		field = g.apply("REPLACE", field, textLiteral(pair[0]), textLiteral(pair[1]))
	}
	return field
}

func (g *generator) byPattern(function, pattern string) spelling {
	return func(field *expr.Expr) *expr.Expr { return g.apply(function, field, textLiteral(pattern)) }
}
