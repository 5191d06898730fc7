package parquet

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

// layout is how a column, or a part of one, is written.
type layout struct {
	typ      types.Type
	optional bool
	parts    []*layout
	// repetition is the level of a list's further elements.
	repetition uint8
	// leaves holds the indexes of all leaves below it, or its own.
	leaves []int
}

// leafLayout is how the values of a leaf are written.
type leafLayout struct {
	path   []string
	stored spec.Type
	top    levels
	// appendPlain adds a value as PLAIN. A boolean takes a whole byte.
	appendPlain func(buf []byte, v *batch.Vector, i int32) []byte
}

// layOut adds a field to the schema. At holds the levels of its parent.
func (o *Output) layOut(f types.Field, above []string, at levels) (l *layout, err error) {
	path := append(slices.Clip(above), f.Name)
	if len(path) > maxDepth {
		return nil, fmt.Errorf("column %q is nested beyond the limit of %d levels", path[0], maxDepth)
	}
	l = &layout{typ: f.Type, optional: !f.Type.NotNull}
	entry := spec.SchemaElement{Name: f.Name, RepetitionType: thrift.New(spec.Required)}
	if l.optional {
		entry.RepetitionType.V, at.definition = spec.Optional, at.definition+1
	}
	if f.Type.Storage() == types.StoreList || f.Type.Kind == types.KindRow && len(f.Type.Fields) > 0 {
		return l, o.layOutParts(l, entry, path, at)
	}
	leaf := leafLayout{path: path, top: at}
	if leaf.appendPlain = describeLeaf(&entry, f.Type); leaf.appendPlain == nil {
		return nil, fmt.Errorf("the parquet format cannot hold column %q of type %s", path[0], f.Type)
	}
	leaf.stored, l.leaves = entry.Type.V, []int{len(o.leaves)}
	o.schema, o.leaves = append(o.schema, entry), append(o.leaves, leaf)
	return l, nil
}

func (o *Output) layOutParts(l *layout, entry spec.SchemaElement, path []string, at levels) error {
	fields := l.typ.Fields
	entry.NumChildren.Set(int32(len(fields)))
	if l.typ.Kind != types.KindRow {
		outer := entry
		entry = spec.SchemaElement{Name: "list", RepetitionType: thrift.New(spec.Repeated), NumChildren: outer.NumChildren}
		annotate(&outer, &spec.ListType{}, deprecated.List)
		if l.typ.Kind != types.KindArray {
			entry.Name = "key_value"
			annotate(&outer, &spec.MapType{}, deprecated.Map)
			fields = types.Map(fields[0].Type.Required(), fields[1].Type).Fields
		}
		outer.NumChildren.Set(1)
		o.schema, path = append(o.schema, outer), append(path, entry.Name)
		at = levels{at.repetition + 1, at.definition + 1}
	}
	o.schema, l.repetition = append(o.schema, entry), at.repetition
	for _, f := range fields {
		part, err := o.layOut(f, path, at)
		if err != nil {
			return err
		}
		l.parts, l.leaves = append(l.parts, part), append(l.leaves, part.leaves...)
	}
	return nil
}

func annotate(entry *spec.SchemaElement, logical spec.LogicalTypeValue, old deprecated.ConvertedType) {
	entry.LogicalType.Value = logical
	entry.ConvertedType.Set(old)
}

// describeLeaf completes a leaf's entry in the schema, and returns how to write
// its values, or nil if they cannot be.
func describeLeaf(entry *spec.SchemaElement, t types.Type) func([]byte, *batch.Vector, int32) []byte {
	entry.Type.Set(spec.Int32)
	switch t.Kind {
	case types.KindNull:
		entry.LogicalType.Value = &spec.NullType{}
	case types.KindBoolean:
		entry.Type.Set(spec.Boolean)
		return appendBool
	case types.KindTinyInt:
		annotate(entry, &spec.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case types.KindSmallInt:
		annotate(entry, &spec.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case types.KindInt:
	case types.KindDate:
		annotate(entry, &spec.DateType{}, deprecated.Date)
	case types.KindTime:
		entry.LogicalType.Value = &spec.TimeType{Unit: spec.TimeUnit{Value: &spec.MilliSeconds{}}}
	case types.KindBigInt, types.KindTimestamp, types.KindTimestampLTZ:
		if entry.Type.Set(spec.Int64); t.IsTimestamp() {
			describeTimestamp(entry, t)
		}
		return func(buf []byte, v *batch.Vector, i int32) []byte { return le.AppendUint64(buf, uint64(v.Ints[i])) }
	case types.KindFloat:
		entry.Type.Set(spec.Float)
		return func(buf []byte, v *batch.Vector, i int32) []byte {
			return le.AppendUint32(buf, math.Float32bits(float32(v.Floats[i])))
		}
	case types.KindDouble:
		entry.Type.Set(spec.Double)
		return func(buf []byte, v *batch.Vector, i int32) []byte {
			return le.AppendUint64(buf, math.Float64bits(v.Floats[i]))
		}
	case types.KindDecimal:
		return describeDecimal(entry, t)
	case types.KindChar, types.KindVarchar, types.KindVariant, types.KindBinary, types.KindVarbinary:
		if entry.Type.Set(spec.ByteArray); t.IsText() {
			annotate(entry, &spec.StringType{}, deprecated.UTF8)
		} else if t.Kind == types.KindVariant {
			annotate(entry, &spec.JsonType{}, deprecated.Json)
		}
		return func(buf []byte, v *batch.Vector, i int32) []byte {
			return append(le.AppendUint32(buf, uint32(len(v.Strings[i]))), v.Strings[i]...)
		}
	default:
		return nil
	}
	return func(buf []byte, v *batch.Vector, i int32) []byte { return le.AppendUint32(buf, uint32(v.Ints[i])) }
}

func appendBool(buf []byte, v *batch.Vector, i int32) []byte {
	if v.Bools[i] {
		return append(buf, 1)
	}
	return append(buf, 0)
}

func describeTimestamp(entry *spec.SchemaElement, t types.Type) {
	logical := &spec.TimestampType{IsAdjustedToUTC: t.Kind == types.KindTimestampLTZ}
	switch entry.LogicalType.Value = logical; t.TicksPerSecond() {
	case 1e3:
		logical.Unit.Value = &spec.MilliSeconds{}
		entry.ConvertedType.Set(deprecated.TimestampMillis)
	case 1e6:
		logical.Unit.Value = &spec.MicroSeconds{}
		entry.ConvertedType.Set(deprecated.TimestampMicros)
	default:
		logical.Unit.Value = &spec.NanoSeconds{}
	}
}

func describeDecimal(entry *spec.SchemaElement, t types.Type) func([]byte, *batch.Vector, int32) []byte {
	const int32Digits, int64Digits = 9, 18
	annotate(entry, &spec.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}, deprecated.Decimal)
	entry.Precision, entry.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
	if t.Precision <= int32Digits {
		return func(buf []byte, v *batch.Vector, i int32) []byte {
			return le.AppendUint32(buf, uint32(v.Decimals[i].Lo))
		}
	}
	if entry.Type.Set(spec.Int64); t.Precision <= int64Digits {
		return func(buf []byte, v *batch.Vector, i int32) []byte { return le.AppendUint64(buf, v.Decimals[i].Lo) }
	}
	width := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Precision)), nil).BitLen()/8 + 1
	entry.Type, entry.TypeLength = thrift.New(spec.FixedLenByteArray), thrift.New(int32(width))
	return func(buf []byte, v *batch.Vector, i int32) []byte {
		var whole [16]byte
		be.PutUint64(whole[:], uint64(v.Decimals[i].Hi))
		be.PutUint64(whole[8:], v.Decimals[i].Lo)
		return append(buf, whole[len(whole)-width:]...)
	}
}
