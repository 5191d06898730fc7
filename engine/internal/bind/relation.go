package bind

import (
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Relation is a FROM clause that is already bound, with the names of its
// tables. The Table API builds one step by step.
type Relation struct{ scope scope }

// RelationOf returns the rows of a plan, under no table's name.
func RelationOf(n *plan.Node) Relation { return Relation{scopeOf(n, "")} }

// Include returns a table expression that stands for r, and a binder that knows it.
func (b Binder) Include(span diag.Span, r Relation) (Binder, syntax.TableExpr) {
	name, others := "}", b.param // which no ${name} can spell
	for _, taken := b.included(name); taken; _, taken = b.included(name) {
		name += "}"
	}
	b.param = func(wanted string) (any, bool) {
		if wanted == name {
			return r, true
		}
		return others(wanted)
	}
	return b, &syntax.Param{Place: syntax.Place{At: span}, Name: name}
}

func (b Binder) included(name string) (Relation, bool) {
	value, _ := b.param(name)
	r, ok := value.(Relation)
	return r, ok
}

// Relation binds a FROM clause, and a WHERE unless that is nil.
func (b Binder) Relation(from syntax.TableExpr, where syntax.Expr) (Relation, error) {
	s, err := b.from(from)
	if err == nil {
		s.node, err = b.inQuery("WHERE", s).where(where)
	}
	return Relation{s}, err
}
