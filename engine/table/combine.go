package table

import (
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// Join pairs the rows for which a condition is TRUE. The condition, and the
// steps up to the next Select, can name each side as it was scanned or by As.
func (t *Table) Join(right *Table, condition string) *Table {
	return t.join("Join", syntax.InnerJoin, right, condition)
}

// LeftOuterJoin is like Join, but keeps the unpaired rows of t, with NULLs.
func (t *Table) LeftOuterJoin(right *Table, condition string) *Table {
	return t.join("LeftOuterJoin", syntax.LeftJoin, right, condition)
}

// RightOuterJoin is like Join, but keeps the unpaired rows of right, with NULLs.
func (t *Table) RightOuterJoin(right *Table, condition string) *Table {
	return t.join("RightOuterJoin", syntax.RightJoin, right, condition)
}

// FullOuterJoin is like Join, but keeps the unpaired rows of both, with NULLs.
func (t *Table) FullOuterJoin(right *Table, condition string) *Table {
	return t.join("FullOuterJoin", syntax.FullJoin, right, condition)
}

func (t *Table) join(name string, kind syntax.JoinKind, right *Table, condition string) *Table {
	s := t.step(name)
	join := &syntax.Join{Kind: kind, Left: s.from, Right: s.include(right)}
	join.On = parse(s, condition, syntax.ParseExpr)
	join.Place = s.place
	return s.relation(join, nil)
}

// JoinLateral pairs each row with those that a table function or UNNEST makes
// of it, as in "words(line) AS w(word)".
func (t *Table) JoinLateral(call string) *Table {
	return t.joinLateral("JoinLateral", syntax.InnerJoin, call)
}

// LeftOuterJoinLateral is like JoinLateral, but keeps a row of which the
// function makes none, with NULLs.
func (t *Table) LeftOuterJoinLateral(call string) *Table {
	return t.joinLateral("LeftOuterJoinLateral", syntax.LeftJoin, call)
}

func (t *Table) joinLateral(name string, kind syntax.JoinKind, call string) *Table {
	s := t.step(name)
	right := parse(s, call, syntax.ParseTableItem)
	inner := right
	if aliased, ok := right.(*syntax.Aliased); ok {
		inner = aliased.Table
	}
	switch inner := inner.(type) {
	case *syntax.Unnest:
	case *syntax.TableFunc:
		inner.Lateral = true
	default:
		s.fail(diag.Errorf(s.place.At, diag.Invalid, "%s needs the call of a table function, or UNNEST", name).Hintf("for a table, use Join"))
	}
	always := &syntax.Literal{Place: s.place, Kind: syntax.BoolLiteral, Text: "TRUE"}
	return s.relation(&syntax.Join{Place: s.place, Kind: kind, Left: s.from, Right: right, On: always}, nil)
}

// Union returns the distinct rows of both tables. Columns are matched by
// position, here and in the other set operations.
func (t *Table) Union(other *Table) *Table { return t.setOp("Union", syntax.Union, false, other) }

// UnionAll returns the rows of both tables.
func (t *Table) UnionAll(other *Table) *Table { return t.setOp("UnionAll", syntax.Union, true, other) }

// Intersect returns the distinct rows that are in both tables.
func (t *Table) Intersect(other *Table) *Table {
	return t.setOp("Intersect", syntax.Intersect, false, other)
}

// IntersectAll returns each row as often as the table with fewer copies has it.
func (t *Table) IntersectAll(other *Table) *Table {
	return t.setOp("IntersectAll", syntax.Intersect, true, other)
}

// Minus returns the distinct rows of t that other lacks: SQL's EXCEPT.
func (t *Table) Minus(other *Table) *Table { return t.setOp("Minus", syntax.Except, false, other) }

// MinusAll takes one copy of a row from t for each that other has.
func (t *Table) MinusAll(other *Table) *Table { return t.setOp("MinusAll", syntax.Except, true, other) }

func (t *Table) setOp(name string, op syntax.SetOpKind, all bool, other *Table) *Table {
	s := t.step(name)
	inputs := []syntax.Query{s.all(s.from), s.all(s.include(other))}
	return s.query(&syntax.SetOp{Place: s.place, Op: op, All: all, Inputs: inputs})
}
