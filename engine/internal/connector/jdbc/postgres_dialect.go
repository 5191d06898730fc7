package jdbc

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/types"
)

func (*postgres) quoteTable(name string) string { return QuotePostgresTable(name) }

// QuotePostgresTable reads [schema.]table, in which a part may be in double quotes.
func QuotePostgresTable(name string) string {
	var parts []string
	var part strings.Builder
	quoted := false
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case quoted && strings.HasPrefix(name[i:], `""`):
			part.WriteByte(c)
			i++
		case c == '"' && (quoted || part.Len() == 0):
			quoted = !quoted
		case c == '.' && !quoted && parts == nil:
			parts = append(parts, quote(part.String()))
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	return strings.Join(append(parts, quote(part.String())), ".")
}

func (*postgres) placeholder(n int) string { return "$" + strconv.Itoa(n) }

func (*postgres) bytes(cell []byte) ([]byte, bool) {
	digits, ok := bytes.CutPrefix(cell, []byte(`\x`))
	value, err := hex.AppendDecode(nil, digits)
	return value, ok && err == nil
}

// A cast to text would trim a CHAR.
func (*postgres) selected(c column) string {
	if c.declared.IsText() && c.natural.Kind != types.KindChar {
		return quote(c.name) + "::text"
	}
	return quote(c.name)
}

func (p *postgres) operand(c column, op string) (text, cast string, ok bool) {
	name, declared, natural := quote(c.name), c.declared, c.natural
	isEquality := op == "=" || op == "IN"
	switch {
	case declared.IsText() && !c.sortsByBytes: // a parameter might not fit the encoding
		return "", "", false
	case declared.IsText() && c.typeName == "uuid" && isEquality:
		return name, "::uuid", true
	case declared.IsText() && natural.Kind == types.KindChar: // padding is ignored, which finds more
		return name, "::bpchar", isEquality
	case declared.IsText() && isEquality: // in any collation, the same bytes are equal
		return p.selected(c), "::text", true
	case declared.IsText():
		return p.selected(c) + ` COLLATE "C"`, "::text", true
	case declared.IsInteger():
		return name, "::bigint", natural.IsInteger() || natural.Kind == types.KindDecimal
	case declared.Kind == types.KindDecimal: // the values must not be rounded as they are read
		return name, "::numeric", natural.IsInteger() || natural.Kind == types.KindDecimal && natural.Scale <= declared.Scale
	case declared.IsTimestamp():
		// Cutting off digits moves a value down, so it may come to equal a constant.
		holds := declared.Precision >= natural.Precision || op == ">" || op == ">="
		return name, "", declared.Kind == natural.Kind && declared.Precision <= 6 && holds
	case declared.IsBinary():
		return name, "", natural.IsBinary()
	default:
		return name, "", declared.Kind == natural.Kind && (declared.Kind == types.KindBoolean || declared.Kind == types.KindDate)
	}
}

// postgresType returns the type for what format_type calls one.
func postgresType(typeName string) types.Type {
	if element, ok := strings.CutSuffix(typeName, "[]"); ok {
		return types.Array(postgresType(element))
	}
	bare, numbers := typeParameters(typeName)
	digits := append(numbers, 6)[0]
	switch bare {
	case "boolean":
		return types.Boolean
	case "smallint":
		return types.SmallInt
	case "integer":
		return types.Int
	case "bigint":
		return types.BigInt
	case "real":
		return types.Float
	case "double precision":
		return types.Double
	case "numeric":
		if t, ok := decimalType(numbers); ok {
			return t
		} else if numbers == nil {
			return types.Decimal(types.MaxDecimalPrecision, 18)
		}
	case "character", "bpchar":
		return types.Char(append(numbers, types.MaxLength)[0])
	case "character varying":
		return types.Varchar(append(numbers, types.MaxLength)[0])
	case "bytea":
		return types.Bytes
	case "date":
		return types.Date
	case "time without time zone":
		return types.Time(min(digits, 3))
	case "timestamp without time zone":
		return types.Timestamp(digits)
	case "timestamp with time zone":
		return types.TimestampLTZ(digits)
	}
	return types.String
}

// arrayElements splits the text of an array of one dimension. NULL is nil.
func arrayElements(text []byte) (elements [][]byte, ok bool) {
	if len(text) < 2 || text[0] != '{' {
		return nil, false
	}
	for text = text[1:]; len(text) > 1; text = text[1:] {
		element := []byte{}
		if text[0] == '"' {
			for text = text[1:]; len(text) > 2 && text[0] != '"'; text = text[1:] {
				if text[0] == '\\' {
					text = text[1:]
				}
				element = append(element, text[0])
			}
			text = text[1:]
		} else if end := bytes.IndexAny(text, ",}"); end > 0 && text[0] != '{' {
			if element, text = text[:end], text[end:]; string(element) == "NULL" {
				element = nil
			}
		} else {
			return nil, false
		}
		if elements = append(elements, element); len(text) == 0 {
			return nil, false
		}
	}
	return elements, true
}

func arrayText(elements []any) string {
	var parts []string
	for _, text := range postgresTexts(elements) {
		if text == nil {
			parts = append(parts, "NULL")
		} else {
			parts = append(parts, `"`+strings.ReplaceAll(strings.ReplaceAll(string(text), `\`, `\\`), `"`, `\"`)+`"`)
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// canEqual reports whether a constant could be a value of the column. The server
// would refuse one that could not.
func canEqual(db database, c column, value any) bool {
	text, isText := value.(string)
	if _, isPostgres := db.(*postgres); !isPostgres || !isText {
		return true
	}
	if c.typeName == "uuid" {
		digits, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
		return err == nil && len(digits) == 16 && len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-'
	}
	return !strings.Contains(text, "\x00") && utf8.ValidString(text) && (c.declared.IsText() || !strings.HasPrefix(text, "0000-"))
}
