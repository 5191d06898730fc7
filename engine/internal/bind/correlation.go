package bind

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
)

// correlation is what a subquery reads of the query around it.
type correlation struct {
	around exprBinder
	// params holds those values, over the rows around. Within the subquery each
	// is an expr.OpOuter.
	params []*expr.Expr
}

// column resolves a name in the nearest query that has it. A name in other
// letter case counts only if no query has it as written.
func (b exprBinder) column(name *syntax.Name) (*expr.Expr, error) {
	for _, exact := range []bool{true, false} {
		if value, found, err := b.claimed(name, exact); found {
			return value, err
		}
	}
	value, _, err := b.scope.resolve(name)
	return value, err
}

func (b exprBinder) claimed(name *syntax.Name, exact bool) (value *expr.Expr, found bool, err error) {
	if b.scope.claims(name, exact) {
		value, _, err = b.scope.resolve(name)
		return value, true, err
	}
	if b.outer == nil {
		return nil, false, nil
	}
	if value, found, err = b.outer.around.claimed(name, exact); !found || err != nil {
		return nil, found, err
	}
	index := intern(&b.outer.params, value)
	return &expr.Expr{Op: expr.OpOuter, Type: value.Type, Index: index, Name: name.Last().Name, Owner: b.outer}, true, nil
}

// claims reports whether a name starts with a column or a table of the scope.
func (s scope) claims(name *syntax.Name, exact bool) bool {
	parts, known := s.withoutDatabase(name.Parts, 1), columnNames(s.unqualified())
	if len(parts) > 1 {
		// A table's name must not be taken for a column that has no fields.
		known = s.tables()
		for _, column := range s.unqualified() {
			if column.value.Type.Kind == types.KindRow {
				known = append(known, column.name)
			}
		}
	}
	return slices.ContainsFunc(known, func(k string) bool { return k == parts[0].Name || !exact && strings.EqualFold(k, parts[0].Name) })
}

func (c *correlation) isParam(e *expr.Expr) bool { return e.Op == expr.OpOuter && e.Owner == c }

func (c *correlation) isReadBy(e *expr.Expr) bool { return e.Any(c.isParam) }

// reaches reports whether n, or a step that leads to it, reads a parameter.
func (c *correlation) reaches(n *plan.Node) (found bool) {
	plan.Walk(func(n *plan.Node) { found = found || slices.ContainsFunc(n.Exprs(), c.isReadBy) }, n)
	return found
}

// supply returns e with values in place of the parameters.
func (c *correlation) supply(e *expr.Expr, values []*expr.Expr) *expr.Expr {
	return e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if c.isParam(e) {
			return values[e.Index].At(e.Span)
		}
		return nil
	})
}

// paramKeys joins columns of a left side with the leading ones of a right side.
func paramKeys(columns []int) []plan.JoinKey {
	keys := make([]plan.JoinKey, len(columns))
	for i, column := range columns {
		keys[i] = plan.JoinKey{Columns: [2]int{column, i}, NullMatches: true}
	}
	return keys
}
