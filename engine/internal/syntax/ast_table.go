package syntax

// TableExpr is an entry of a FROM clause. Wrappers nest in the order written:
// Aliased around MatchRecognize around Snapshot around TableRef.
type TableExpr interface {
	Node
	tableExpr()
}

// TableRef names a table, a view or an entry of a WITH clause.
type TableRef struct {
	Place
	Name  *Name
	Hints []Hint
}

// FileRef is FROM 'path'.
type FileRef struct {
	Place
	Path  string
	Hints []Hint
}

// DerivedTable is [LATERAL] (query).
type DerivedTable struct {
	Place
	Query   Query
	Lateral bool
}

// TableFunc is [LATERAL] TABLE(f(...)) or [LATERAL] f(...).
type TableFunc struct {
	Place
	Call    *Call
	Lateral bool
}

// Unnest is UNNEST(...) [WITH ORDINALITY], which is always lateral.
type Unnest struct {
	Place
	Args       []Expr
	Ordinality bool
}

// Snapshot is table FOR SYSTEM_TIME AS OF time.
type Snapshot struct {
	Place
	Table TableExpr
	AsOf  Expr
}

// Aliased is table [AS] alias [(columns)].
type Aliased struct {
	Place
	Table   TableExpr
	Alias   Ident
	Columns []Ident
}

// JoinKind tells which rows a join keeps.
type JoinKind string

// The kinds of join.
const (
	CrossJoin JoinKind = "CROSS"
	InnerJoin JoinKind = "INNER"
	LeftJoin  JoinKind = "LEFT"
	RightJoin JoinKind = "RIGHT"
	FullJoin  JoinKind = "FULL"
)

// Join joins two tables. A cross join has no condition, and any other has
// exactly one of Natural, On and Using. As in Flink, a comma binds as tightly
// as JOIN does.
//
// CROSS APPLY is a cross join and OUTER APPLY a left join ON TRUE, each with a
// lateral right side.
type Join struct {
	Place
	Kind        JoinKind
	Left, Right TableExpr
	Comma       bool // a cross join written as a comma
	Natural     bool
	On          Expr
	Using       []Ident
}

// MatchRecognize is table MATCH_RECOGNIZE (...).
type MatchRecognize struct {
	Place
	Table       TableExpr
	PartitionBy []Expr
	OrderBy     []OrderItem
	Measures    []SelectItem
	AllRows     bool       // ALL ROWS PER MATCH, not ONE ROW
	Skip        *AfterSkip // nil unless written
	Pattern     *Pattern
	Within      Expr
	Subsets     []Subset
	Defines     []Define
}

// SkipKind tells where matching resumes after a match.
type SkipKind string

// The places to resume. SKIP TO variable is SkipToLast.
const (
	SkipToNextRow   SkipKind = "TO NEXT ROW"
	SkipPastLastRow SkipKind = "PAST LAST ROW"
	SkipToFirst     SkipKind = "TO FIRST"
	SkipToLast      SkipKind = "TO LAST"
)

// AfterSkip is an AFTER MATCH SKIP clause.
type AfterSkip struct {
	Place
	Kind     SkipKind
	Variable Ident // for SkipToFirst and SkipToLast
}

// PatternKind is the form of a row pattern.
type PatternKind string

// The forms of row pattern.
const (
	PatternVariable    PatternKind = "variable"
	PatternSequence    PatternKind = "sequence"    // A B
	PatternAlternation PatternKind = "alternation" // A | B
	PatternRepeat      PatternKind = "repeat"      // A*, A+, A?, A{n,m}; one item
	PatternExclude     PatternKind = "exclude"     // {- A -}; one item
	PatternPermute     PatternKind = "permute"     // PERMUTE(A, B)
	PatternStart       PatternKind = "start"       // ^
	PatternEnd         PatternKind = "end"         // $
)

// Pattern is a row pattern, or a part of one.
type Pattern struct {
	Place
	Kind      PatternKind
	Variable  Ident
	Items     []*Pattern
	Min, Max  int // of a repeat; Max is -1 without a bound
	Reluctant bool
}

// Subset is one entry of a SUBSET clause.
type Subset struct {
	Place
	Name      Ident
	Variables []Ident
}

// Define is one entry of a DEFINE clause.
type Define struct {
	Place
	Variable Ident
	Cond     Expr
}

func (*TableRef) tableExpr()       {}
func (*FileRef) tableExpr()        {}
func (*Param) tableExpr()          {}
func (*DerivedTable) tableExpr()   {}
func (*TableFunc) tableExpr()      {}
func (*Unnest) tableExpr()         {}
func (*Snapshot) tableExpr()       {}
func (*Aliased) tableExpr()        {}
func (*Join) tableExpr()           {}
func (*MatchRecognize) tableExpr() {}
