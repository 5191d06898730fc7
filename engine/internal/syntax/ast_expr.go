package syntax

import "github.com/runnel/runnel/internal/diag"

// Expr is an expression. Parentheses and a unary plus leave no node. Negated
// predicates (NOT IN, NOT BETWEEN, NOT LIKE, IS NOT JSON) are a Call of "NOT"
// around the plain form.
type Expr interface {
	Node
	expr()
}

// Star is * or t.* in a select list, or the t.* of COUNT(t.*).
type Star struct {
	Place
	Qualifier *Name // nil for a bare *
}

// LiteralKind tells how a literal was written.
type LiteralKind int

// The kinds of literal, with what Literal.Text holds.
const (
	NullLiteral         LiteralKind = iota // empty
	BoolLiteral                            // TRUE, FALSE, or UNKNOWN for a BOOLEAN null
	IntegerLiteral                         // digits, perhaps after a minus
	DecimalLiteral                         // the same with a point: 1.5, 1. or .5
	DoubleLiteral                          // the same with an exponent
	StringLiteral                          // the characters, with escapes resolved
	BinaryLiteral                          // an even count of hexadecimal digits
	DateLiteral                            // what the quotes hold, unchecked
	TimeLiteral                            // the same
	TimestampLiteral                       // the same
	TimestampLTZLiteral                    // the same, after TIMESTAMP WITH LOCAL TIME ZONE
)

// Literal is a constant, not yet converted to a value.
type Literal struct {
	Place
	Kind LiteralKind
	Text string
}

// Interval is a literal such as INTERVAL -'1 02' DAY TO HOUR. The form
// INTERVAL 5 DAY has the text "5", and INTERVAL n DAY is n * INTERVAL '1' DAY.
type Interval struct {
	Place
	Negative bool   // a minus stands before the quotes
	Text     string // what the quotes hold, unchecked; it may have its own sign
	Range    IntervalRange
}

// Param is ${name}. In a FROM clause it is a TableExpr.
type Param struct {
	Place
	Name string
}

// Symbol is a keyword among the arguments of a Call, in upper case.
type Symbol struct {
	Place
	Name string
}

// Call is an operator or a function, applied to arguments.
//
// The operators are + - * / % || = <> < <= > >=, AND and OR (with two or more
// arguments), NOT, NEGATE, IS [NOT] NULL, IS [NOT] TRUE, IS [NOT] FALSE,
// IS [NOT] DISTINCT FROM, LIKE and SIMILAR TO (text, pattern[, escape]), ITEM
// (collection, index), and OVERLAPS, whose two arguments are ROW calls. ARRAY,
// MAP, MULTISET and ROW are the constructors; (a, b) is ROW too. Rarer ones are
// CONTAINS, EQUALS, [IMMEDIATELY] PRECEDES and SUCCEEDS, MEMBER OF,
// SUBMULTISET OF, IS EMPTY, IS A SET, MULTISET UNION|INTERSECT|EXCEPT
// ALL|DISTINCT, RUNNING and FINAL in MATCH_RECOGNIZE, and DATETIME MINUS for
// (a - b) DAY, with the interval type in Returning.
//
// Special syntax becomes positional arguments. Capitals are a Symbol, and units
// of time are singular:
//
//	EXTRACT(UNIT, x)
//	FLOOR(x[, UNIT]), CEIL(x[, UNIT])       CEILING is CEIL
//	TIMESTAMPADD(UNIT, n, t), TIMESTAMPDIFF(UNIT, from, to)
//	TRIM(BOTH|LEADING|TRAILING, characters, text)
//	POSITION(needle, text[, from])
//	SUBSTRING(text, from[, length])
//	OVERLAY(text, placing, from[, length])
//	DESCRIPTOR(name, ...)                   each argument is a *Name
//
// The JSON functions always get every argument, with defaults filled in:
//
//	IS JSON(x, VALUE|OBJECT|ARRAY|SCALAR)
//	JSON_EXISTS(json, path, FALSE|TRUE|UNKNOWN|ERROR)
//	JSON_VALUE(json, path, onEmpty, default, onError, default)
//	JSON_QUERY(json, path, WITHOUT|CONDITIONAL|UNCONDITIONAL, onEmpty, onError)
//	JSON_OBJECT(NULL|ABSENT, key, value, ...), JSON_OBJECTAGG(NULL|ABSENT, key, value)
//	JSON_ARRAY(ABSENT|NULL, value, ...), JSON_ARRAYAGG(ABSENT|NULL, value)
//
// The first choice is the default. In JSON_VALUE, onEmpty and onError are NULL,
// ERROR or DEFAULT, and each default is a NULL literal unless written. In
// JSON_QUERY they are NULL, ERROR, EMPTY ARRAY or EMPTY OBJECT.
type Call struct {
	Place
	// Name is upper case. For a qualified function it is the last part.
	Name string
	// NameSpan is the function's name or the operator, as written.
	NameSpan diag.Span
	// Func is the name as written in f(...), and nil for an operator or for
	// CURRENT_DATE and its like without parentheses.
	Func *Name
	Args []Expr
	// ArgNames is nil unless some argument is written name => value. Then it is
	// as long as Args, with the zero Ident for each positional argument.
	ArgNames []Ident

	Distinct    bool
	Star        bool        // f(*); Args is empty
	Returning   *TypeName   // RETURNING in a JSON function
	Nulls       string      // "IGNORE" or "RESPECT" NULLS, if written
	WithinGroup []OrderItem // WITHIN GROUP (ORDER BY ...), or ORDER BY in the parentheses
	Filter      Expr        // FILTER (WHERE ...)
	Over        *Window
}

// Window is what follows OVER, or the definition in a WINDOW clause.
type Window struct {
	Place
	Base        Ident // the named window that this one is, or extends
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame
}

// Frame is the ROWS or RANGE clause of a window.
type Frame struct {
	Place
	Rows       bool  // ROWS, not RANGE
	Start, End Bound // End is CurrentRow unless written
}

// BoundKind is a kind of frame bound. The kinds are in order of position.
type BoundKind int

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame.
type Bound struct {
	Place
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}

// Case is CASE [operand] WHEN ... END. A list, as in CASE x WHEN 1, 2 THEN r,
// becomes one When for each value, and they share the result.
type Case struct {
	Place
	Operand Expr // nil when each When holds a condition
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct {
	Place
	Cond, Result Expr
}

// Cast is CAST or TRY_CAST.
type Cast struct {
	Place
	Expr Expr
	Type *TypeName
	Try  bool
}

// Field is a field of something other than a name, as in items[1].price.
type Field struct {
	Place
	Expr Expr
	Name Ident
}

// Between is x BETWEEN [SYMMETRIC] low AND high.
type Between struct {
	Place
	Expr, Low, High Expr
	Symmetric       bool
}

// InList is x IN (a, b, ...).
type InList struct {
	Place
	Expr Expr
	List []Expr
}

// InQuery is x IN (query).
type InQuery struct {
	Place
	Expr  Expr
	Query Query
}

// Quantified is x op ALL|SOME|ANY (query). A list of values in place of the
// query becomes a Values.
type Quantified struct {
	Place
	Expr  Expr
	Op    string // = <> < <= > >=
	All   bool
	Query Query
}

// Exists is EXISTS (query).
type Exists struct {
	Place
	Query Query
}

// Subquery is a query used as a value. It is also the sole argument of the
// calls ARRAY(query), MAP(query) and MULTISET(query), which are named
// "ARRAY QUERY", "MAP QUERY" and "MULTISET QUERY".
type Subquery struct {
	Place
	Query Query
}

// TableArg is a table among the arguments of a function in FROM: TABLE t,
// TABLE(t) or a query, with any PARTITION BY and ORDER BY. For TABLE t, Query
// is an *ExplicitTable. In UNNEST a query is a Subquery instead.
type TableArg struct {
	Place
	Query       Query
	PartitionBy []Expr
	OrderBy     []OrderItem
}

func (*Name) expr()       {}
func (*Star) expr()       {}
func (*Literal) expr()    {}
func (*Interval) expr()   {}
func (*Param) expr()      {}
func (*Symbol) expr()     {}
func (*Call) expr()       {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Field) expr()      {}
func (*Between) expr()    {}
func (*InList) expr()     {}
func (*InQuery) expr()    {}
func (*Quantified) expr() {}
func (*Exists) expr()     {}
func (*Subquery) expr()   {}
func (*TableArg) expr()   {}
