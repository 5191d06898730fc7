// Package syntax parses Flink SQL into a tree whose nodes know their place.
//
// The parser checks form alone: it resolves no names, evaluates no literals
// and does not know what the engine can run.
package syntax

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// Node is any part of the tree.
type Node interface {
	Span() diag.Span
}

// Place is embedded in every node.
type Place struct {
	At diag.Span
}

// Span returns the text that the node was parsed from.
func (p Place) Span() diag.Span { return p.At }

// Ident is one name, in its written letter case and without quotes. The zero
// Ident stands for an optional name that was left out.
type Ident struct {
	Place
	Name   string
	Quoted bool
}

// Name is a dotted path of one or more names. As an expression it refers to a
// column, or to a field within one.
type Name struct {
	Place
	Parts []Ident
}

// Last returns the final part of the path.
func (n *Name) Last() Ident { return n.Parts[len(n.Parts)-1] }

// texts returns the parts of the path.
func (n *Name) texts() []string {
	parts := make([]string, len(n.Parts))
	for i, part := range n.Parts {
		parts[i] = part.Name
	}
	return parts
}

// String joins the parts with dots, unquoted, for use in messages.
func (n *Name) String() string { return strings.Join(n.texts(), ".") }

// Option is 'key' = 'value', in a WITH clause, a hint or SET.
type Option struct {
	Place
	Key, Value         string
	KeySpan, ValueSpan diag.Span
}

// Hint is one entry of a /*+ ... */ comment: NAME, NAME(a, b) or
// NAME('key' = 'value').
type Hint struct {
	Place
	Name    string // upper case
	Args    []string
	Options []Option
}

// TypeName is a data type as written.
//
// Name is the upper-case name with synonyms resolved: BOOLEAN, TINYINT,
// SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, CHAR, VARCHAR, STRING, BINARY,
// VARBINARY, BYTES, DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, INTERVAL, ARRAY,
// MULTISET, MAP, ROW, NULL, VARIANT, RAW, STRUCTURED, TIME WITH LOCAL TIME ZONE,
// TIME WITH TIME ZONE or TIMESTAMP WITH TIME ZONE. Any other name is an error
// of the parser.
type TypeName struct {
	Place
	Name     string
	Params   []int          // length, or precision and scale, as far as written
	Elems    []*TypeName    // the element of ARRAY and MULTISET; key and value of MAP
	Fields   []FieldType    // of ROW and STRUCTURED
	Interval *IntervalRange // of INTERVAL
	Class    string         // the Java class of RAW and STRUCTURED
	NotNull  bool
}

// FieldType is one field of a ROW type.
type FieldType struct {
	Place
	Name    Ident
	Type    *TypeName
	Comment string
}

// IntervalRange is the units of an interval, such as DAY(3) TO SECOND(2).
type IntervalRange struct {
	Place
	// From and To are singular and upper case: YEAR, QUARTER, MONTH, WEEK, DAY,
	// HOUR, MINUTE or SECOND. To equals From when one unit is written.
	From, To string
	// Precision counts the digits of the leading unit, and Fraction those after
	// the point of the seconds. Each is -1 unless written.
	Precision, Fraction int
}
