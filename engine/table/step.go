package table

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/bind"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// step builds one call of the Table API as the syntax of a query, and hands
// that to the binder. It keeps its first mistake.
type step struct {
	name   string
	owner  *Environment
	binder bind.Binder
	// place is that of the step's text, or else of its call.
	place syntax.Place
	// from stands for the table that the step was called on.
	from syntax.TableExpr
	err  error
}

func (e *Environment) step(name string) *step {
	site := e.env.Host.Site()
	if !site.Known() {
		site = (&diag.Source{Name: name}).Whole()
	}
	return &step{name: name, owner: e, binder: e.binder(), place: syntax.Place{At: site}}
}

func (t *Table) step(name string) *step {
	owner := &Environment{env: flow.Of(t).Env} // of a nil table, whose mistake is all that follows
	if t != nil && t.owner != nil {
		owner = t.owner
	}
	s := owner.step(name)
	s.from = s.include(t)
	return s
}

// include returns what stands for a table in the step's query.
func (s *step) include(t *Table) (from syntax.TableExpr) {
	if err := s.owner.checkOwn(t); err != nil {
		s.fail(err)
		return &syntax.Param{}
	}
	s.binder, from = s.binder.Include(s.place.At, t.rows)
	return from
}

// checkOwn returns the reason why a query of e cannot build on a table.
func (e *Environment) checkOwn(t *Table) error {
	switch f := flow.Of(t); {
	case f.Node == nil:
		return f.Err
	case t.owner != e:
		return diag.Errorf(diag.Span{}, diag.Invalid, "this table belongs to another table environment").
			Hintf("tables can be combined only within one; build both from the same")
	default:
		return nil
	}
}

func (s *step) fail(err error) { s.err = cmp.Or(s.err, diag.At(s.place.At, diag.Invalid, err)) }

// parse reads a text that was passed to a step.
func parse[T any](s *step, text string, as func(diag.Span) (T, error)) T {
	s.place.At = s.locate(text)
	parsed, err := as(s.place.At)
	s.fail(err)
	return parsed
}

// locate finds a text in the call. Where that is not at hand, as in a compiled
// program, the text is named after the call.
func (s *step) locate(text string) diag.Span {
	site := s.owner.env.Host.Site()
	for _, quote := range []string{`"`, "`"} {
		if at := strings.LastIndex(site.Text(), quote+text+quote); at >= 0 {
			return site.Slice(at+1, at+1+len(text))
		}
	}
	return (&diag.Source{Name: strings.TrimPrefix(site.String()+": "+s.name, ": "), Text: text}).Whole()
}

// tableName reads a name that Go code gave: a path as SQL writes it, or else the
// name itself.
func (e *Environment) tableName(stepName, name string) *syntax.Name {
	place := syntax.Place{At: e.step(stepName).locate(name)}
	if parsed, err := syntax.ParseTableName(place.At); err == nil {
		return parsed
	}
	return plainName(place, name)
}

// all returns SELECT * FROM a table.
func (s *step) all(from syntax.TableExpr) *syntax.Select {
	return &syntax.Select{Place: s.place, Items: []syntax.SelectItem{{Place: s.place, Expr: &syntax.Star{Place: s.place}}}, From: from}
}

// query ends the step with the table of a query. Whether that can run as a
// stream is judged only when it is run: a LIMIT or a filter may yet follow.
func (s *step) query(q syntax.Query) *Table {
	if s.err != nil {
		return s.owner.unsettled(nil, s.err)
	}
	return s.owner.unsettled(s.binder.Query(q))
}

// relation ends the step with the table of a FROM and a WHERE, in which the
// next step can still name the tables.
func (s *step) relation(from syntax.TableExpr, where syntax.Expr) *Table {
	var rows bind.Relation
	if s.err == nil {
		rows, s.err = s.binder.Relation(from, where)
	}
	s.binder, from = s.binder.Include(s.place.At, rows)
	t := s.query(s.all(from))
	t.rows = rows
	return t
}
