package syntax

// ObjectKind is a kind of thing in a catalog.
type ObjectKind string

// The kinds of object.
const (
	CatalogObject  ObjectKind = "CATALOG"
	DatabaseObject ObjectKind = "DATABASE"
	TableObject    ObjectKind = "TABLE"
	ViewObject     ObjectKind = "VIEW"
	FunctionObject ObjectKind = "FUNCTION"
)

// CreateTable is CREATE TABLE, REPLACE TABLE or CREATE OR REPLACE TABLE.
type CreateTable struct {
	Place
	Temporary   bool
	IfNotExists bool
	OrReplace   bool // CREATE OR REPLACE
	Replace     bool // REPLACE, of a table that must exist
	Name        *Name
	Schema
	Comment       string
	Distribution  *Distribution
	PartitionedBy []Ident
	Options       []Option
	Like          *Like
	Query         Query // after AS
}

// Schema is the list in parentheses that defines a table.
type Schema struct {
	Columns   []*Column
	Watermark *Watermark
	// PrimaryKey is also set when the key is declared on its column.
	PrimaryKey *PrimaryKey
}

// Column defines a column. A computed one has Expr and no Type. Both are nil
// only in CREATE TABLE t (b, a) AS query, which puts the columns in order.
type Column struct {
	Place
	Name     Ident
	Type     *TypeName
	Expr     Expr
	Metadata *Metadata
	Comment  string
	First    bool  // FIRST, in ALTER TABLE
	After    Ident // AFTER column, in ALTER TABLE
}

// Metadata is METADATA [FROM 'key'] [VIRTUAL].
type Metadata struct {
	Place
	Key     string // empty without FROM
	Virtual bool
}

// Watermark is WATERMARK FOR column AS expression.
type Watermark struct {
	Place
	Column *Name
	Expr   Expr
}

// PrimaryKey is [CONSTRAINT name] PRIMARY KEY (columns) [NOT ENFORCED].
type PrimaryKey struct {
	Place
	Name        Ident
	Columns     []Ident
	NotEnforced bool
}

// Distribution is DISTRIBUTED [BY [HASH|RANGE] (columns)] [INTO n BUCKETS].
type Distribution struct {
	Place
	Kind    string // HASH, RANGE or empty
	Columns []Ident
	Buckets int // 0 unless written
}

// Like is LIKE table [(options)].
type Like struct {
	Place
	Table   *Name
	Options []LikeOption
}

// LikeOption tells what to take from the table after LIKE.
type LikeOption struct {
	Place
	Strategy string // INCLUDING, EXCLUDING or OVERWRITING
	// Feature is ALL, CONSTRAINTS, DISTRIBUTION, GENERATED, METADATA, OPTIONS,
	// PARTITIONS or WATERMARKS.
	Feature string
}

// CreateView is CREATE VIEW. Query.Span() is the text that defines it.
type CreateView struct {
	Place
	Temporary   bool
	IfNotExists bool
	OrReplace   bool
	Name        *Name
	Columns     []Ident
	Comment     string
	Query       Query
}

// CreateNamespace is CREATE CATALOG or CREATE DATABASE.
type CreateNamespace struct {
	Place
	Kind        ObjectKind
	IfNotExists bool
	Name        *Name
	Comment     string
	Options     []Option
}

// Function is the body of CREATE FUNCTION and ALTER FUNCTION.
type Function struct {
	Temporary, System bool
	Name              *Name
	Class             string
	Language          string // upper case; empty unless written
	Resources         []string
	Options           []Option
}

// CreateFunction is CREATE FUNCTION name AS 'class'.
type CreateFunction struct {
	Place
	IfNotExists bool
	Function
}

// AlterFunction is ALTER FUNCTION name AS 'class'.
type AlterFunction struct {
	Place
	IfExists bool
	Function
}

// Drop is DROP CATALOG, DATABASE, TABLE, VIEW or FUNCTION.
type Drop struct {
	Place
	Kind              ObjectKind
	Temporary, System bool
	IfExists          bool
	Name              *Name
	Cascade           bool
}

// AlterAction is what an Alter does.
type AlterAction string

// The actions, with the fields of Alter that each one sets.
const (
	RenameObject   AlterAction = "RENAME TO"        // NewName
	SetOptions     AlterAction = "SET"              // Options
	ResetOptions   AlterAction = "RESET"            // Options, without values
	SetComment     AlterAction = "COMMENT"          // Comment
	SetQuery       AlterAction = "AS"               // Query
	AddToSchema    AlterAction = "ADD"              // Schema
	ModifySchema   AlterAction = "MODIFY"           // Schema
	RenameColumn   AlterAction = "RENAME"           // Targets (one), NewName
	DropColumns    AlterAction = "DROP"             // Targets
	DropPrimaryKey AlterAction = "DROP PRIMARY KEY" // none
	DropConstraint AlterAction = "DROP CONSTRAINT"  // Targets (one)
	DropWatermark  AlterAction = "DROP WATERMARK"   // none
)

// Alter is ALTER CATALOG, DATABASE, TABLE or VIEW.
type Alter struct {
	Place
	Kind     ObjectKind
	IfExists bool
	Name     *Name
	Action   AlterAction
	NewName  *Name
	Options  []Option
	Comment  string
	Query    Query
	Schema   Schema
	Targets  []*Name
}

func (*CreateTable) statement()     {}
func (*CreateView) statement()      {}
func (*CreateNamespace) statement() {}
func (*CreateFunction) statement()  {}
func (*AlterFunction) statement()   {}
func (*Drop) statement()            {}
func (*Alter) statement()           {}
