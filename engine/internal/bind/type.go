package bind

import (
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Type returns the type that a name spells.
func Type(name *syntax.TypeName) (types.Type, error) {
	t, err := optionalType(name)
	return t.WithNullable(!name.NotNull), err
}

func optionalType(name *syntax.TypeName) (types.Type, error) {
	for _, plain := range []types.Type{
		types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
		types.String, types.Bytes, types.Date, types.Null, types.Variant,
	} {
		if plain.String() == name.Name {
			return plain, nil
		}
	}
	switch name.Name {
	case "DECIMAL":
		return decimalType(name)
	case "CHAR":
		return sized(name, types.Char, 1, 1, types.MaxLength)
	case "BINARY":
		return sized(name, types.Binary, 1, 1, types.MaxLength)
	case "VARCHAR":
		return sized(name, types.Varchar, types.MaxLength, 1, types.MaxLength)
	case "VARBINARY":
		return sized(name, types.Varbinary, types.MaxLength, 1, types.MaxLength)
	case "TIME":
		return sized(name, types.Time, 0, 0, types.MaxTimePrecision)
	case "TIMESTAMP":
		return sized(name, types.Timestamp, 6, 0, types.MaxTimePrecision)
	case "TIMESTAMP_LTZ":
		return sized(name, types.TimestampLTZ, 6, 0, types.MaxTimePrecision)
	case "INTERVAL":
		if unit := name.Interval.From; unit == "YEAR" || unit == "QUARTER" || unit == "MONTH" {
			return types.IntervalMonths, nil
		}
		return types.IntervalMillis, nil
	case "ARRAY", "MULTISET", "MAP":
		return collectionType(name)
	case "ROW", "STRUCTURED":
		return rowType(name)
	default:
		return types.Null, unsupported(name, "the type "+name.Name)
	}
}

func sized(name *syntax.TypeName, of func(int) types.Type, byDefault, least, most int) (types.Type, error) {
	if len(name.Params) == 0 {
		return of(byDefault), nil
	}
	if size := name.Params[0]; size < least || size > most {
		return types.Null, diag.Errorf(name.Span(), diag.Type, "%s takes a size from %d to %d, not %d", name.Name, least, most, size)
	}
	return of(name.Params[0]), nil
}

func decimalType(name *syntax.TypeName) (types.Type, error) {
	t, err := sized(name, func(precision int) types.Type { return types.Decimal(precision, 0) }, 10, 1, types.MaxDecimalPrecision)
	if err != nil || len(name.Params) < 2 {
		return t, err
	}
	if t.Scale = name.Params[1]; t.Scale > t.Precision {
		return t, diag.Errorf(name.Span(), diag.Type, "a DECIMAL of %d digits cannot have %d after the point", t.Precision, t.Scale).
			Hintf("the first number counts all digits")
	}
	return t, nil
}

func collectionType(name *syntax.TypeName) (types.Type, error) {
	parts := make([]types.Type, len(name.Elems))
	for i, element := range name.Elems {
		var err error
		if parts[i], err = Type(element); err != nil {
			return types.Null, err
		}
	}
	switch name.Name {
	case "ARRAY":
		return types.Array(parts[0]), nil
	case "MULTISET":
		return types.Multiset(parts[0]), nil
	default:
		return types.Map(parts[0], parts[1]), nil
	}
}

func rowType(name *syntax.TypeName) (types.Type, error) {
	fields, names := make([]types.Field, len(name.Fields)), make([]syntax.Ident, len(name.Fields))
	for i, field := range name.Fields {
		t, err := Type(field.Type)
		if err != nil {
			return t, err
		}
		fields[i], names[i] = types.Field{Name: field.Name.Name, Type: t}, field.Name
	}
	return types.Structured(name.Class, fields...), checkDistinct(names)
}
