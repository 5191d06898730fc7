package syntax

// Statement is one SQL statement. Every Query is one.
type Statement interface {
	Node
	statement()
}

// Insert is [EXECUTE] INSERT INTO or INSERT OVERWRITE.
type Insert struct {
	Place
	Overwrite bool
	Table     *Name
	Hints     []Hint
	Partition []PartitionValue
	Columns   []*Name // a column, or a path to a field within one
	Query     Query
}

// PartitionValue is one entry of PARTITION (column = value, ...).
type PartitionValue struct {
	Place
	Column Ident
	Value  Expr // a *Literal or *Param; nil only in ANALYZE TABLE
}

// StatementSet is [EXECUTE] STATEMENT SET BEGIN insert; ... END.
type StatementSet struct {
	Place
	Inserts []*Insert
}

// BeginStatementSet is BEGIN STATEMENT SET, after which a client collects
// inserts until EndStatementSet.
type BeginStatementSet struct{ Place }

// EndStatementSet is END.
type EndStatementSet struct{ Place }

// Set is SET 'key' = 'value', or SET alone, which lists the settings.
type Set struct {
	Place
	Option *Option // nil for SET alone
}

// Reset is RESET 'key', or RESET alone, which resets every setting.
type Reset struct {
	Place
	Key *Literal // a string; nil for RESET alone
}

// Use is USE CATALOG name, or USE name for a database.
type Use struct {
	Place
	Kind ObjectKind
	Name *Name
}

// Show is a SHOW statement other than SHOW CREATE.
type Show struct {
	Place
	// What is CATALOGS, CURRENT CATALOG, DATABASES, CURRENT DATABASE, TABLES,
	// VIEWS, COLUMNS, FUNCTIONS, USER FUNCTIONS or PARTITIONS.
	What      string
	In        *Name // after FROM or IN; the table of COLUMNS and PARTITIONS
	Like      *ShowFilter
	Partition []PartitionValue
}

// ShowFilter is [NOT] LIKE|ILIKE 'pattern'.
type ShowFilter struct {
	Place
	Not, IgnoreCase bool
	Pattern         string
}

// ShowCreate is SHOW CREATE TABLE, VIEW or CATALOG.
type ShowCreate struct {
	Place
	Kind ObjectKind
	Name *Name
}

// Describe is DESCRIBE or DESC. It has a Name or a Query; DESCRIBE 'path' is a
// query of all of the file's columns.
type Describe struct {
	Place
	Kind     ObjectKind // TableObject stands for views and queries too
	Extended bool
	Name     *Name
	Query    Query
}

// Summarize is SUMMARIZE. A table or a path is a query of all of its columns.
type Summarize struct {
	Place
	Query Query
}

// Explain is EXPLAIN [ANALYZE] [PLAN FOR | details] statement.
type Explain struct {
	Place
	Analyze bool
	// Details are ESTIMATED_COST, CHANGELOG_MODE, JSON_EXECUTION_PLAN and
	// PLAN_ADVICE.
	Details []string
	// Statement is a Query, an *Insert, a *StatementSet, or a *CreateTable with
	// a query.
	Statement Statement
}

// Analyze is ANALYZE TABLE name COMPUTE STATISTICS.
type Analyze struct {
	Place
	Table      *Name
	Partition  []PartitionValue
	AllColumns bool
	Columns    []Ident
}

func (*Insert) statement()            {}
func (*StatementSet) statement()      {}
func (*BeginStatementSet) statement() {}
func (*EndStatementSet) statement()   {}
func (*Set) statement()               {}
func (*Reset) statement()             {}
func (*Use) statement()               {}
func (*Show) statement()              {}
func (*ShowCreate) statement()        {}
func (*Describe) statement()          {}
func (*Summarize) statement()         {}
func (*Explain) statement()           {}
func (*Analyze) statement()           {}
