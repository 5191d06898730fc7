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
	KindRow: "ROW", KindVariant: "VARIANT", KindRecord: "RAW",
}

func (k Kind) String() string { return kindNames[k] }

// String spells t as a CREATE TABLE would, without nullability.
func (t Type) String() string { return t.spell(Type.String) }

func (t Type) plainName() string {
	switch t.Kind {
	case KindVarchar, KindVarbinary, KindChar, KindBinary:
		return t.sizedName()
	case KindTime, KindTimestamp, KindTimestampLTZ:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Precision)
	case KindDecimal:
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale)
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

// Summary is like String, but tells which parts of t are NOT NULL, as DESCRIBE does.
func (t Type) Summary() string { return t.spell(Type.summaryOfPart) }

func (t Type) summaryOfPart() string { return t.Summary() + t.nullability() }

// Serializable spells t in full, as SHOW CREATE does.
func (t Type) Serializable() string {
	switch t.Kind {
	case KindVarchar, KindVarbinary:
		return fmt.Sprintf("%s(%d)%s", t.Kind, t.Precision, t.nullability())
	case KindTimestampLTZ:
		return fmt.Sprintf("TIMESTAMP(%d) WITH LOCAL TIME ZONE%s", t.Precision, t.nullability())
	default:
		return t.spell(Type.Serializable) + t.nullability()
	}
}

func (t Type) nullability() string {
	if t.NotNull {
		return " NOT NULL"
	}
	return ""
}

// spell writes t, and lets part write the types within it.
func (t Type) spell(part func(Type) string) string {
	switch t.Kind {
	case KindArray, KindMultiset:
		return fmt.Sprintf("%s<%s>", t.Kind, part(t.Fields[0].Type))
	case KindMap:
		return fmt.Sprintf("MAP<%s, %s>", part(t.Fields[0].Type), part(t.Fields[1].Type))
	case KindRow:
		var fields []string
		for _, f := range t.Fields {
			fields = append(fields, "`"+strings.ReplaceAll(f.Name, "`", "``")+"` "+part(f.Type))
		}
		if t.Class != "" {
			return "STRUCTURED<" + strings.Join(append([]string{"'" + strings.ReplaceAll(t.Class, "'", "''") + "'"}, fields...), ", ") + ">"
		}
		return "ROW<" + strings.Join(fields, ", ") + ">"
	default:
		return t.plainName()
	}
}
