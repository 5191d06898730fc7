package types

import (
	"fmt"
	"strings"
)

var kindNames = [...]string{
	KindNull: "NULL", KindBoolean: "BOOLEAN", KindTinyInt: "TINYINT", KindSmallInt: "SMALLINT", KindInt: "INT",
	KindBigInt: "BIGINT", KindDecimal: "DECIMAL", KindFloat: "FLOAT", KindDouble: "DOUBLE", KindChar: "CHAR",
	KindVarchar: "VARCHAR", KindBinary: "BINARY", KindVarbinary: "VARBINARY", KindDate: "DATE", KindTime: "TIME",
	KindTimestamp: "TIMESTAMP", KindTimestampLTZ: "TIMESTAMP_LTZ", KindIntervalMonths: "INTERVAL MONTH",
	KindIntervalMillis: "INTERVAL SECOND(3)", KindArray: "ARRAY", KindMap: "MAP", KindMultiset: "MULTISET",
	KindRow: "ROW", KindRecord: "RAW",
}

func (k Kind) String() string { return kindNames[k] }

// String spells t as a CREATE TABLE would, without nullability.
func (t Type) String() string {
	switch t.Kind {
	case KindVarchar, KindVarbinary, KindChar, KindBinary:
		return t.sizedName()
	case KindTime, KindTimestamp, KindTimestampLTZ:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
	case KindDecimal:
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale)
	case KindArray, KindMultiset:
		return fmt.Sprintf("%s<%s>", t.Kind, t.Fields[0].Type)
	case KindMap:
		return fmt.Sprintf("MAP<%s, %s>", t.Fields[0].Type, t.Fields[1].Type)
	case KindRow:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = "`" + strings.ReplaceAll(f.Name, "`", "``") + "` " + f.Type.String()
		}
		return "ROW<" + strings.Join(fields, ", ") + ">"
	default:
		return t.Kind.String()
	}
}

func (t Type) sizedName() string {
	switch {
	case t.Precision < MaxLength:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
	case t.IsText():
		return "STRING"
	default:
		return "BYTES"
	}
}
