package types

// Storage is how a column holds the values of a type. Few storages serve many
// types, so that few kernels do too.
type Storage uint8

const (
	// StoreBool holds BOOLEAN, and the type of a bare NULL.
	StoreBool Storage = iota
	// StoreInt holds every integer as an int64 within its type's range; DATE
	// as days since 1970; TIME as milliseconds since midnight; timestamps as
	// ticks since 1970 (see TicksPerSecond); intervals as months or milliseconds.
	StoreInt
	// StoreFloat holds DOUBLE, and FLOAT as a float64 that a float32 can hold.
	StoreFloat
	// StoreDecimal holds the unscaled value in 128 bits.
	StoreDecimal
	// StoreString holds UTF-8 text, or bytes.
	StoreString
	// StoreList holds ARRAY, MAP and MULTISET as ranges of child columns.
	StoreList
	// StoreRow holds a child column for each field.
	StoreRow
	// StoreRecord holds boxed Go values.
	StoreRecord
)

// Storage returns how a column holds t.
func (t Type) Storage() Storage {
	switch t.Kind {
	case KindNull, KindBoolean:
		return StoreBool
	case KindFloat, KindDouble:
		return StoreFloat
	case KindDecimal:
		return StoreDecimal
	case KindChar, KindVarchar, KindBinary, KindVarbinary, KindVariant:
		return StoreString
	case KindArray, KindMap, KindMultiset:
		return StoreList
	case KindRow:
		return StoreRow
	case KindRecord:
		return StoreRecord
	default:
		return StoreInt
	}
}

// TicksPerSecond returns the unit of a timestamp: milliseconds up to precision
// 3, which makes an event time its own watermark unit, microseconds up to 6,
// and nanoseconds beyond. Nanoseconds reach only from 1678 to 2261.
func (t Type) TicksPerSecond() int64 {
	switch {
	case t.Precision <= 3:
		return 1e3
	case t.Precision <= 6:
		return 1e6
	default:
		return 1e9
	}
}

// IntegerBits returns the width of an integer type.
func (t Type) IntegerBits() int { return 8 << (t.Kind - KindTinyInt) }

// Wrap keeps the low bits of n that fit the integer type t, as Java's
// arithmetic does on overflow.
func (t Type) Wrap(n int64) int64 {
	spare := 64 - t.IntegerBits()
	return n << spare >> spare
}
