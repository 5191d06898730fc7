package table

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/syntax"
)

// Scan returns a table or view of the catalog. The name may start with a
// catalog and a database.
func (e *Environment) Scan(name string) *Table {
	path := e.tableName("Scan", name)
	return e.step("Scan").relation(&syntax.TableRef{Place: path.Place, Name: path}, nil)
}

// As names the table for the conditions and columns of a join, as in "b", and
// its columns too, as in "b(id, price)".
func (t *Table) As(alias string) *Table {
	s := t.step("As")
	aliased := parse(s, alias, syntax.ParseAlias)
	if aliased != nil {
		aliased.Table = s.from
	}
	return s.relation(aliased, nil)
}

// Where keeps the rows for which a condition is TRUE.
func (t *Table) Where(condition string) *Table {
	s := t.step("Where")
	return s.relation(s.from, parse(s, condition, syntax.ParseExpr)).withWindowsOf(t)
}

// Select computes columns, as in "id, price * 2 AS twice". Aggregates are over
// all rows, or over a window if they have OVER.
func (t *Table) Select(columns string) *Table {
	s := t.step("Select")
	return s.query(t.selectBlock(s, parse(s, columns, syntax.ParseSelectList)))
}

func (t *Table) selectBlock(s *step, items []syntax.SelectItem) *syntax.Select {
	block := &syntax.Select{Place: s.place, Items: items, From: s.from}
	if t != nil {
		block.Windows = t.overWindows
	}
	return block
}

// Distinct keeps one of each set of equal rows.
func (t *Table) Distinct() *Table {
	s := t.step("Distinct")
	block := s.all(s.from)
	block.Distinct = true
	return s.query(block)
}

// Window puts each row in its windows, and adds the columns window_start,
// window_end and window_time, by which to group. It takes a window function of
// SQL without the table: "TUMBLE(ts, INTERVAL '10' SECOND)", or
// "HOP(ts, slide, size)".
func (t *Table) Window(window string) *Table {
	s := t.step("Window")
	call := parse(s, window, syntax.ParseGroupWindow)
	if call != nil {
		call.Args[0].(*syntax.TableArg).Query = s.all(s.from)
	}
	return s.relation(&syntax.TableFunc{Place: s.place, Call: call}, nil)
}

// OverWindow names windows for OVER in the next Select or AddColumns, as in
// "w AS (PARTITION BY id ORDER BY ts)".
func (t *Table) OverWindow(windows string) *Table {
	s := t.step("OverWindow")
	named := parse(s, windows, syntax.ParseWindowList)
	result := s.relation(s.from, nil).withWindowsOf(t)
	result.overWindows = slices.Concat(result.overWindows, named)
	return result
}

func (t *Table) withWindowsOf(input *Table) *Table {
	if input != nil {
		t.overWindows = input.overWindows
	}
	return t
}

// GroupedTable is a table whose rows are grouped, and wait for Select.
type GroupedTable struct {
	input *Table
	keys  *syntax.GroupBy
	err   error
}

// GroupBy groups the rows by expressions, which may use ROLLUP, CUBE and
// GROUPING SETS.
func (t *Table) GroupBy(keys string) *GroupedTable {
	s := t.step("GroupBy")
	items := parse(s, keys, syntax.ParseGroupList)
	return &GroupedTable{input: t, keys: &syntax.GroupBy{Place: s.place, Items: items}, err: s.err}
}

// Err returns the first mistake so far. The keys are checked by Select, since
// they may use its aliases.
func (g *GroupedTable) Err() error { return g.err }

// Select computes a row from the keys and aggregates of each group. A Where
// after it is SQL's HAVING.
func (g *GroupedTable) Select(columns string) *Table {
	s := g.input.step("Select")
	s.fail(g.err)
	block := g.input.selectBlock(s, parse(s, columns, syntax.ParseSelectList))
	block.GroupBy = g.keys
	return s.query(block)
}
