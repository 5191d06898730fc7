package parquet

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/types"
)

// physical is how a leaf's values are stored.
type physical struct {
	stored spec.Type
	// width is the bytes of a value, or 0 if each has its length before it.
	width int
	plain plainDecoder
	// signed is set if the old kind of bounds can be trusted, and unordered if no
	// bounds can.
	signed, unordered bool
}

// leafType chooses the SQL type of a leaf. An annotation that is unknown, or does
// not suit the stored type, is ignored, as the format asks.
func leafType(s *spec.SchemaElement) (types.Type, physical, error) {
	p := physical{stored: s.Type.V}
	var t types.Type
	switch logical := logicalType(s); p.stored {
	case spec.Boolean:
		t, p.signed = types.Boolean, true
	case spec.Int32:
		p.width = 4
		t = p.integerType(logical, types.Int, plainInt32)
	case spec.Int64:
		p.width = 8
		t = p.integerType(logical, types.BigInt, plainInt64)
	case spec.Int96:
		t = types.Timestamp(6)
		p.width, p.plain, p.unordered = 12, plainInt96(t, true), true
	case spec.Float:
		t, p.width, p.plain, p.signed = types.Float, 4, plainFloat, true
	case spec.Double:
		t, p.width, p.plain, p.signed = types.Double, 8, plainDouble, true
	case spec.FixedLenByteArray:
		if p.width = int(s.TypeLength.V); p.width <= 0 || p.width > maxPageBytes {
			return t, p, errSchema
		}
		t = p.bytesType(logical)
		p.unordered = p.unordered || s.ConvertedType.V == deprecated.Interval
	case spec.ByteArray:
		t = p.bytesType(logical)
	default:
		return t, p, fmt.Errorf("its column %q has a type that is not supported", s.Name)
	}
	if _, ok := s.LogicalType.Value.(*spec.NullType); ok {
		t = types.Null
	}
	if d, ok := logicalType(s).(*spec.DecimalType); ok && (d.Precision < 1 || d.Scale < 0 || d.Scale > d.Precision || d.Precision > maxDecimalDigits) {
		return t, p, fmt.Errorf("its column %q is a %s, which is not supported", s.Name, d)
	}
	return t, p, nil
}

// maxDecimalDigits is the precision of the widest decimals, which are read as text.
const maxDecimalDigits = 1000

// logicalType returns a leaf's annotation in its modern form, or nil.
func logicalType(s *spec.SchemaElement) spec.LogicalTypeValue {
	if s.LogicalType.Value != nil || !s.ConvertedType.Valid {
		return s.LogicalType.Value
	}
	millis, micros := spec.TimeUnit{Value: &spec.MilliSeconds{}}, spec.TimeUnit{Value: &spec.MicroSeconds{}}
	switch old := s.ConvertedType.V; old {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &spec.StringType{}
	case deprecated.Decimal:
		return &spec.DecimalType{Precision: s.Precision.V, Scale: s.Scale.V}
	case deprecated.Date:
		return &spec.DateType{}
	case deprecated.TimeMillis:
		return &spec.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &spec.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &spec.TimestampType{Unit: millis, IsAdjustedToUTC: true}
	case deprecated.TimestampMicros:
		return &spec.TimestampType{Unit: micros, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &spec.IntType{BitWidth: 8 << (old - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &spec.IntType{BitWidth: 8 << (old - deprecated.Int8), IsSigned: true}
	}
	return nil
}

func (p *physical) integerType(logical spec.LogicalTypeValue, bare types.Type, plain plainDecoder) types.Type {
	p.plain, p.signed = plain, true
	switch l := logical.(type) {
	case *spec.IntType:
		return p.sizedType(l, bare)
	case *spec.DecimalType:
		p.plain = plainIntegerDecimal(p.width)
		return types.Decimal(min(int(l.Precision), types.MaxDecimalPrecision), min(int(l.Scale), types.MaxDecimalPrecision))
	case *spec.DateType:
		if p.stored == spec.Int32 {
			return types.Date
		}
	case *spec.TimeType:
		if l.Unit.Value != nil {
			p.plain = inRange(dividedBy(plain, int64(time.Millisecond/l.Unit.Value.Duration())), 0, millisPerDay-1)
			return types.Time(3)
		}
	case *spec.TimestampType:
		if l.Unit.Value != nil && p.stored == spec.Int64 {
			precision := map[time.Duration]int{time.Millisecond: 3, time.Microsecond: 6, time.Nanosecond: 9}[l.Unit.Value.Duration()]
			if l.IsAdjustedToUTC {
				return types.TimestampLTZ(precision)
			}
			return types.Timestamp(precision)
		}
	}
	return bare
}

// sizedType gives an unsigned integer the next wider type.
func (p *physical) sizedType(l *spec.IntType, bare types.Type) types.Type {
	p.signed = l.IsSigned
	switch {
	case !l.IsSigned && p.stored == spec.Int64:
		p.plain = plainUint64
		return types.Decimal(20, 0)
	case !l.IsSigned && l.BitWidth > 16:
		p.plain = plainUint32
		return types.BigInt
	case p.stored == spec.Int64 || l.BitWidth > 16 || l.BitWidth > 8 && !l.IsSigned:
		return bare
	case l.BitWidth > 8 || !l.IsSigned:
		p.plain = inRange(p.plain, -1<<15, 1<<15-1)
		return types.SmallInt
	default:
		p.plain = inRange(p.plain, -1<<7, 1<<7-1)
		return types.TinyInt
	}
}

func (p *physical) bytesType(logical spec.LogicalTypeValue) types.Type {
	p.plain = plainBytes(p.width)
	switch l := logical.(type) {
	case *spec.StringType, *spec.EnumType, *spec.JsonType:
		return types.String
	case *spec.DecimalType:
		if l.Precision > types.MaxDecimalPrecision {
			p.plain, p.unordered = eachValue(p.width, wideDecimal(int(l.Scale))), true
			return types.String
		}
		p.plain = eachValue(p.width, bytesDecimal)
		return types.Decimal(int(l.Precision), int(l.Scale))
	case *spec.UUIDType:
		if p.width == 16 {
			p.plain = eachValue(p.width, uuid)
			return types.String
		}
	case *spec.Float16Type:
		if p.width == 2 {
			p.plain = eachValue(p.width, halfFloat)
			return types.Float
		}
	}
	return types.Bytes
}
