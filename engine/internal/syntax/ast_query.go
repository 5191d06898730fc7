package syntax

// Query is a statement that yields rows. Parentheses leave no node.
type Query interface {
	Statement
	query()
}

// Select is one SELECT block. Its ORDER BY and LIMIT are in an enclosing
// Ordered.
type Select struct {
	Place
	Hints    []Hint
	Distinct bool
	Items    []SelectItem
	From     TableExpr // nil without FROM
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  []NamedWindow
	Qualify  Expr
}

// SelectItem is one entry of a select list.
type SelectItem struct {
	Place
	Expr  Expr
	Alias Ident
}

// GroupBy is a GROUP BY clause.
//
// An item is an expression, or a Call of "ROLLUP", "CUBE" or "GROUPING SETS"
// whose arguments are items again. (a, b) is a Call of "ROW" with a nil Func,
// and () is one without arguments.
type GroupBy struct {
	Place
	All      bool // GROUP BY ALL, without items
	Distinct bool // GROUP BY DISTINCT drops repeated grouping sets
	Items    []Expr
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Place
	Name   Ident
	Window *Window
}

// Values is a VALUES list.
type Values struct {
	Place
	Rows []ValuesRow
}

// ValuesRow is (a, b), ROW(a, b) or a single value.
type ValuesRow struct {
	Place
	Exprs []Expr
}

// ExplicitTable is TABLE t, which is short for SELECT * FROM t.
type ExplicitTable struct {
	Place
	Name *Name
}

// SetOpKind is UNION, INTERSECT or EXCEPT.
type SetOpKind string

// The set operations.
const (
	Union     SetOpKind = "UNION"
	Intersect SetOpKind = "INTERSECT"
	Except    SetOpKind = "EXCEPT"
)

// SetOp applies one set operation to two or more inputs, from left to right.
type SetOp struct {
	Place
	Op     SetOpKind
	All    bool
	Inputs []Query
}

// Ordered is a query with at least one of ORDER BY, LIMIT or FETCH, and OFFSET.
type Ordered struct {
	Place
	Query   Query
	OrderBy []OrderItem
	// Limit and Offset are nil, a *Param, or an integer *Literal without sign.
	Limit, Offset Expr
}

// NullOrder tells where NULLs sort.
type NullOrder int

// The places of NULLs.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is one key of an ORDER BY.
type OrderItem struct {
	Place
	Expr  Expr
	Desc  bool
	Nulls NullOrder
}

// With is a query after a WITH clause. An ORDER BY that follows is in Body.
type With struct {
	Place
	Recursive bool
	Tables    []CommonTable
	Body      Query
}

// CommonTable is one entry of a WITH clause.
type CommonTable struct {
	Place
	Name    Ident
	Columns []Ident
	Query   Query
}

func (*Select) query()        {}
func (*Values) query()        {}
func (*ExplicitTable) query() {}
func (*SetOp) query()         {}
func (*Ordered) query()       {}
func (*With) query()          {}

func (*Select) statement()        {}
func (*Values) statement()        {}
func (*ExplicitTable) statement() {}
func (*SetOp) statement()         {}
func (*Ordered) statement()       {}
func (*With) statement()          {}
