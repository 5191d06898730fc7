package jdbc

import (
	"cmp"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
)

// mostArguments keeps a statement well within what both databases take.
const mostArguments = 10_000

// selection builds a SELECT whose values are all bound.
type selection struct {
	*session
	where []string
	args  []any
}

func (s *selection) bind(value any) string {
	s.args = append(s.args, value)
	return s.db.placeholder(len(s.args))
}

// narrow adds a condition, unless that could lose a row.
func (s *selection) narrow(condition connector.Condition) {
	c, op := s.columns[condition.Column], string(condition.Test)
	if condition.Test == connector.IsNull || condition.Test == connector.IsNotNull {
		s.where = append(s.where, quote(c.name)+" "+op)
		return
	}
	operand, cast, ok := s.db.operand(c, op)
	if !ok || !types.StoredAlike(c.declared, condition.Values.Type) || len(s.args)+condition.Values.Len() > mostArguments {
		return
	}
	var values []string
	for i := range condition.Values.Len() {
		if value := argument(condition.Values, i); canEqual(s.db, c, value) {
			values = append(values, s.bind(value)+cast)
		}
	}
	switch {
	case values != nil:
		s.where = append(s.where, operand+" "+op+" ("+strings.Join(values, ", ")+")")
	case op == "=" || op == "IN":
		s.where = append(s.where, "1 = 0")
	}
}

// sql returns the query for some columns. A limit of 0 is none.
func (s *selection) sql(read []int, limit int64) string {
	list := make([]string, len(read))
	for k, c := range read {
		list[k] = s.db.selected(s.columns[c])
	}
	text := "SELECT " + cmp.Or(strings.Join(list, ", "), "1") + " FROM " + s.db.quoteTable(s.remote)
	if s.where != nil {
		text += " WHERE " + strings.Join(s.where, " AND ")
	}
	if limit > 0 {
		text += " LIMIT " + s.bind(limit)
	}
	return text
}
