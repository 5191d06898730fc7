package table

import (
	"strconv"

	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// ordering gathers OrderBy, Offset and Limit, which are one clause in SQL.
type ordering struct {
	input  *Table
	clause syntax.Ordered
}

// OrderBy sorts the rows, as in "price DESC, id". A stream needs a Limit next.
func (t *Table) OrderBy(keys string) *Table {
	s := t.step("OrderBy")
	return s.ordered(ordering{t, syntax.Ordered{OrderBy: parse(s, keys, syntax.ParseOrderList)}})
}

// Offset leaves out the first rows.
func (t *Table) Offset(rows int) *Table {
	order := ordering{input: t}
	if t != nil && t.order != nil && t.order.clause.Offset == nil {
		order = *t.order
	}
	s := order.input.step("Offset")
	order.clause.Offset = s.count(rows)
	return s.ordered(order)
}

// Limit keeps only the first rows.
func (t *Table) Limit(rows int) *Table {
	order := ordering{input: t}
	if t != nil && t.order != nil {
		order = *t.order
	}
	s := order.input.step("Limit")
	order.clause.Limit = s.count(rows)
	return s.ordered(order)
}

func (s *step) count(rows int) syntax.Expr {
	if rows < 0 {
		s.fail(diag.Errorf(s.place.At, diag.Invalid, "%s needs a number of rows, not %d", s.name, rows))
	}
	return &syntax.Literal{Place: s.place, Kind: syntax.IntegerLiteral, Text: strconv.Itoa(rows)}
}

func (s *step) ordered(order ordering) *Table {
	order.clause.Place, order.clause.Query = s.place, s.all(s.from)
	t := s.query(&order.clause)
	if t.Err() == nil && order.clause.Limit == nil {
		t.order = &order
	}
	return t
}
