// Package types describes Flink SQL's data types.
package types

import (
	"math"
	"reflect"
	"slices"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds. The numeric ones are listed from narrow to wide.
const (
	KindNull Kind = iota // the type of a bare NULL
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindDecimal
	KindFloat
	KindDouble
	KindChar
	KindVarchar
	KindBinary
	KindVarbinary
	KindDate
	KindTime
	KindTimestamp
	KindTimestampLTZ
	KindIntervalMonths // INTERVAL YEAR TO MONTH
	KindIntervalMillis // INTERVAL DAY TO SECOND
	KindArray
	KindMap
	KindMultiset
	KindRow
	KindVariant // any JSON value, held as its text in one canonical form
	KindRecord  // a Go value that SQL does not look into
)

// Limits on the parameters of types.
const (
	MaxLength           = math.MaxInt32
	MaxDecimalPrecision = 38
	MaxTimePrecision    = 9
)

// Type is a data type. It is immutable, and nullable unless NotNull is set.
type Type struct {
	Kind    Kind
	NotNull bool
	// Precision is the length of text or bytes, the digits of a DECIMAL, or
	// the fractional digits of a time.
	Precision int
	Scale     int
	// Fields holds a ROW's fields, an ARRAY's element, a MAP's key and value,
	// or a MULTISET's element and its count.
	Fields []Field
	// Class makes a ROW the STRUCTURED type of that name.
	Class string
	// Go is the type of a record.
	Go reflect.Type
}

// Field is a named part of a row.
type Field struct {
	Name string
	Type Type
}

// The types without parameters.
var (
	Null           = Type{Kind: KindNull}
	Boolean        = Type{Kind: KindBoolean}
	TinyInt        = Type{Kind: KindTinyInt}
	SmallInt       = Type{Kind: KindSmallInt}
	Int            = Type{Kind: KindInt}
	BigInt         = Type{Kind: KindBigInt}
	Float          = Type{Kind: KindFloat}
	Double         = Type{Kind: KindDouble}
	String         = Varchar(MaxLength)
	Bytes          = Varbinary(MaxLength)
	Variant        = Type{Kind: KindVariant}
	Date           = Type{Kind: KindDate}
	IntervalMonths = Type{Kind: KindIntervalMonths}
	IntervalMillis = Type{Kind: KindIntervalMillis, Precision: 3}
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// Char returns CHAR(length).
func Char(length int) Type { return Type{Kind: KindChar, Precision: length} }

// Varchar returns VARCHAR(length).
func Varchar(length int) Type { return Type{Kind: KindVarchar, Precision: length} }

// Binary returns BINARY(length).
func Binary(length int) Type { return Type{Kind: KindBinary, Precision: length} }

// Varbinary returns VARBINARY(length).
func Varbinary(length int) Type { return Type{Kind: KindVarbinary, Precision: length} }

// Time returns TIME(precision).
func Time(precision int) Type { return Type{Kind: KindTime, Precision: precision} }

// Timestamp returns TIMESTAMP(precision).
func Timestamp(precision int) Type { return Type{Kind: KindTimestamp, Precision: precision} }

// TimestampLTZ returns TIMESTAMP_LTZ(precision).
func TimestampLTZ(precision int) Type { return Type{Kind: KindTimestampLTZ, Precision: precision} }

// Array returns ARRAY<element>.
func Array(element Type) Type {
	return Type{Kind: KindArray, Fields: []Field{{"element", element}}}
}

// Map returns MAP<key, value>.
func Map(key, value Type) Type {
	return Type{Kind: KindMap, Fields: []Field{{"key", key}, {"value", value}}}
}

// Multiset returns MULTISET<element>.
func Multiset(element Type) Type {
	return Type{Kind: KindMultiset, Fields: []Field{{"element", element}, {"count", Int.Required()}}}
}

// Row returns ROW<fields>.
func Row(fields ...Field) Type { return Type{Kind: KindRow, Fields: fields} }

// Structured returns STRUCTURED<class, fields>.
func Structured(class string, fields ...Field) Type {
	return Type{Kind: KindRow, Class: class, Fields: fields}
}

// Record returns the type of a stream of Go values.
func Record(t reflect.Type) Type { return Type{Kind: KindRecord, NotNull: true, Go: t} }

// Required returns t NOT NULL.
func (t Type) Required() Type { return t.WithNullable(false) }

// Optional returns t, allowing NULL.
func (t Type) Optional() Type { return t.WithNullable(true) }

// WithNullable returns t, allowing NULL or not.
func (t Type) WithNullable(nullable bool) Type {
	t.NotNull = !nullable && t.Kind != KindNull
	return t
}

// Same reports whether two types are equal but for nullability.
func (t Type) Same(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale && t.Go == u.Go && t.Class == u.Class &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) })
}

// IsInteger reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t Type) IsInteger() bool { return KindTinyInt <= t.Kind && t.Kind <= KindBigInt }

// IsApproximate reports whether t is FLOAT or DOUBLE.
func (t Type) IsApproximate() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether t is a number.
func (t Type) IsNumeric() bool { return KindTinyInt <= t.Kind && t.Kind <= KindDouble }

// IsText reports whether t is CHAR or VARCHAR.
func (t Type) IsText() bool { return t.Kind == KindChar || t.Kind == KindVarchar }

// IsBinary reports whether t is BINARY or VARBINARY.
func (t Type) IsBinary() bool { return t.Kind == KindBinary || t.Kind == KindVarbinary }

// IsTimestamp reports whether t is TIMESTAMP or TIMESTAMP_LTZ.
func (t Type) IsTimestamp() bool { return t.Kind == KindTimestamp || t.Kind == KindTimestampLTZ }

// IsInterval reports whether t is an interval.
func (t Type) IsInterval() bool { return t.Kind == KindIntervalMonths || t.Kind == KindIntervalMillis }

// TypesOf returns the types of fields.
func TypesOf(fields []Field) []Type {
	list := make([]Type, len(fields))
	for i, f := range fields {
		list[i] = f.Type
	}
	return list
}

// NamesOf returns the names of fields.
func NamesOf(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
