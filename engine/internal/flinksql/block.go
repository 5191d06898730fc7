package flinksql

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/types"
)

// block is a SELECT in the making. Steps of a plan are added to it for as long as
// the order of SQL's clauses allows; then it is closed, and a new one reads it.
//
// Nothing is written until the statement is complete. It is then written from the
// outside in, so that each block selects only what is read of it.
type block struct {
	// columns and the clauses are expressions over terms.
	columns []*expr.Expr
	names   []string
	hints   []func() string
	from    []*relation
	where   []*expr.Expr
	// groupBy is nil unless the rows are aggregated.
	groupBy  func() string
	having   []*expr.Expr
	distinct bool
	// hasOver is set if a column may hold an OVER.
	hasOver bool
	order   []orderKey
	// limit holds LIMIT and OFFSET as they are written.
	limit string

	// A set operation has only names, an operator and parts.
	operator string
	parts    []*block

	// eventTime is a column that the table in from computes, or nil.
	eventTime *expr.Expr
}

type orderKey struct {
	value *expr.Expr
	plan.SortKey
}

// relation is an item of FROM.
type relation struct {
	// name is that of a table or a step, and columns are its own. Reading one of
	// them calls use with its index.
	name    string
	columns []string
	use     func(column int)
	// source, if set, writes what is read instead of name.
	source func() string
	// alias stands before each column if qualified is set.
	alias     string
	qualified bool
	// listsColumns makes the alias name the columns.
	listsColumns bool
	// joiner, asOf and on are the parts of a join around the item.
	joiner   string
	asOf, on func() string
}

// term is a value that SQL has ready: a column of a relation, or a piece of text
// such as an aggregate. It is the Owner of an expr.OpPending.
type term struct {
	relation *relation
	column   int
	write    func() string
	binding  precedence
}

func written(t types.Type, write func() string) *expr.Expr {
	return &expr.Expr{Op: expr.OpPending, Type: t, Owner: &term{write: write, binding: atom}}
}

func (r *relation) column(index int, t types.Type) *expr.Expr {
	write := func() string {
		if r.use != nil {
			r.use(index)
		}
		if r.qualified {
			return quoted(r.alias) + "." + quoted(r.columns[index])
		}
		return quoted(r.columns[index])
	}
	return &expr.Expr{Op: expr.OpPending, Type: t, Owner: &term{relation: r, column: index, write: write, binding: atom}}
}

// columnOf returns the term of e if that is a column of a relation, or nil.
func columnOf(e *expr.Expr) *term {
	if t, ok := e.Owner.(*term); ok && t.relation != nil {
		return t
	}
	return nil
}

func isColumn(e *expr.Expr) bool { return columnOf(e) != nil }

func isLiteral(e *expr.Expr) bool { return e.Op == expr.OpLiteral }

func isNull(e *expr.Expr) bool { return isLiteral(e) && e.Value.IsNull(0) }

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// over restates an expression of a plan over the values of its input's columns.
func over(columns []*expr.Expr, e *expr.Expr) *expr.Expr {
	return e.Substitute(func(c *expr.Expr) *expr.Expr { return columns[c.Index] })
}

func (b *block) pick(columns []int) []*expr.Expr {
	values := make([]*expr.Expr, len(columns))
	for i, c := range columns {
		values[i] = b.columns[c]
	}
	return values
}

// isOpen reports whether the block's rows are still those of its FROM and WHERE.
func (b *block) isOpen() bool {
	return b.groupBy == nil && !b.distinct && !b.hasOver && b.limit == "" && b.parts == nil
}

// isBare reports whether the block only picks columns of its FROM.
func (b *block) isBare() bool {
	return b.isOpen() && b.where == nil && b.hints == nil && b.from != nil && all(b.columns, isColumn)
}

// isNamed reports whether the block only picks columns of one table or step.
func (b *block) isNamed() bool { return b.isBare() && len(b.from) == 1 && b.from[0].source == nil }

// step is a closed block with a name: an entry of WITH.
type step struct {
	name  string
	body  *block
	names []string
	// read is set once something that is written reads the step, and used for each
	// column that it reads.
	read bool
	used []bool
}

// close makes a step of b. Its columns get none of the names to avoid.
func (q *query) close(b *block, avoid ...string) *step {
	if b.limit == "" {
		b.order = nil // nothing reads rows in order
	}
	s, taken := &step{name: q.names.claim(b.purpose()), body: b, used: make([]bool, len(b.columns))}, namespace{}
	for _, name := range avoid {
		taken.claim(name)
	}
	for _, name := range b.names {
		s.names = append(s.names, taken.claim(simplified(name)))
	}
	q.steps = append(q.steps, s)
	return s
}

// purpose names a block after the most that it does.
func (b *block) purpose() string {
	switch {
	case b.parts != nil:
		return "combined"
	case b.limit != "":
		return "limited"
	case b.hasOver:
		return "ranked"
	case b.distinct:
		return "distinct_rows"
	case b.groupBy != nil:
		return "grouped"
	case len(b.from) > 1:
		return "joined"
	case len(b.from) == 1 && b.from[0].source == nil:
		return strings.TrimSuffix(b.from[0].name, "_rows") + "_rows"
	default:
		return "selected"
	}
}

// reader returns a new block over the rows of a step.
func (s *step) reader() *block {
	r := &relation{name: s.name, alias: s.name, columns: s.names, use: func(column int) {
		if s.read = true; column != plan.None {
			s.used[column] = true
		}
	}}
	b := &block{names: s.body.names, from: []*relation{r}}
	for i, value := range s.body.columns {
		b.columns = append(b.columns, r.column(i, value.Type))
	}
	return b
}

func (q *query) wrap(b *block) *block { return q.close(b).reader() }

// wrapInOrder is like wrap, but a batch's rows stay sorted.
func (q *query) wrapInOrder(b *block) *block {
	order, width := b.order, len(b.columns)
	if order == nil || q.streaming && b.limit != "" {
		return q.wrap(b)
	}
	places := make([]int, len(order))
	for k, key := range order {
		if places[k] = slices.IndexFunc(b.columns, key.value.Equal); places[k] < 0 {
			places[k] = len(b.columns)
			b.columns, b.names = append(slices.Clip(b.columns), key.value), append(slices.Clip(b.names), "sort_key")
		}
	}
	outer := q.wrap(b)
	for k, key := range order {
		outer.order = append(outer.order, orderKey{outer.columns[places[k]], key.SortKey})
	}
	outer.columns, outer.names = outer.columns[:width], outer.names[:width]
	return outer
}

// wrapUnless returns b if it fits what is to be added, and else a block that reads it.
func (q *query) wrapUnless(fits bool, b *block) *block {
	if fits {
		b.order = nil
		return b
	}
	return q.wrap(b)
}

// longestRepeat is the most operations that are written again rather than named.
const longestRepeat = 3

// canInline reports whether the block's columns can be written out within exprs,
// without changing how often they are computed or making the text long.
func (b *block) canInline(exprs ...*expr.Expr) bool {
	uses := make([]int, len(b.columns))
	for _, e := range exprs {
		e.Any(func(e *expr.Expr) bool {
			if e.Op == expr.OpColumn {
				uses[e.Index]++
			}
			return false
		})
	}
	for c, value := range b.columns {
		if uses[c] > 1 && (value.Volatile() || operations(value)*(uses[c]-1) > longestRepeat) {
			return false
		}
	}
	return true
}

func operations(e *expr.Expr) (count int) {
	e.Any(func(e *expr.Expr) bool {
		count += min(len(e.Args), 1)
		return false
	})
	return count
}

// refs returns a reference to each of the block's columns.
func (b *block) refs() []*expr.Expr {
	refs := make([]*expr.Expr, len(b.columns))
	for i, value := range b.columns {
		refs[i] = expr.Column(i, value.Type)
	}
	return refs
}
