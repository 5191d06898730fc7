// Package field reads and writes single values as data files spell them, and
// guesses a column's type from its values.
package field

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
)

// Rules is a family of spellings.
type Rules uint8

// The rules.
const (
	FlinkCSV Rules = iota
	FlinkJSON
	FlinkJSONISO // FlinkJSON with a T in timestamps
	// Guessed reads what people write, and refuses a value that it cannot hold
	// exactly, since nobody asked for the column's type.
	Guessed
	// Chosen is Guessed for a type that the user named. It rounds and drops
	// leading zeros, as a cast would.
	Chosen
)

// Spelling says how a column's values are written.
type Spelling struct {
	Rules Rules

	// The rest applies to Guessed and Chosen only.
	Numbers NumberStyle
	Dates   DateStyle
	// Zone is the zone of a TIMESTAMP_LTZ that is written without an offset.
	Zone *time.Location
}

// Column is a column of a file, or a part of one.
type Column struct {
	Name     string
	Type     types.Type
	Spelling Spelling
	// Parts has a column for each of Type.Fields.
	Parts []Column
}

// Declared returns the columns of a table whose values all follow the same rules.
func Declared(fields []types.Field, rules Rules) []Column {
	columns := make([]Column, len(fields))
	for i, f := range fields {
		columns[i] = Column{Name: f.Name, Type: f.Type, Spelling: Spelling{Rules: rules}, Parts: Declared(f.Type.Fields, rules)}
	}
	return columns
}

// Fields returns the names and types of columns.
func Fields(columns []Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return fields
}

// IsScalar reports whether t has no parts and can be spelt in a file.
func IsScalar(t types.Type) bool { return t.Kind < types.KindArray }

// Outcome is what became of a value.
type Outcome uint8

// The outcomes.
const (
	Stored Outcome = iota
	// Unreadable is text that spells no value of the type.
	Unreadable
	// Overflowed is a DECIMAL with too many digits, which Flink reads as NULL.
	Overflowed
)

// Parser reads the values of one scalar column, for one goroutine at a time.
type Parser struct {
	Type types.Type
	Spelling

	arena batch.Arena
	// The bounds of an integer type.
	least, most int64
	stamps      stampReader
}

// NewParser returns a parser for a column whose type is scalar.
func NewParser(c Column) *Parser {
	p := &Parser{Type: c.Type, Spelling: c.Spelling}
	switch {
	case c.Type.IsInteger():
		p.least = -1 << (c.Type.IntegerBits() - 1)
		p.most = -(p.least + 1)
	case c.Type.IsInterval():
		p.least, p.most = -1<<63, 1<<63-1
	case c.Type.IsTimestamp():
		p.stamps = newStampReader(c)
	}
	return p
}

func (p *Parser) strict() bool { return p.Rules < Guessed }

// View returns text as a string without copying it. The string must not outlive
// the text's next change.
func View(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// Parse stores the value that text spells at position i of v. It keeps no
// reference to text.
func (p *Parser) Parse(text []byte, v *batch.Vector, i int) Outcome {
	s, ok := View(text), false
	if p.Type.IsText() {
		if ok = utf8.Valid(text); ok {
			v.Strings[i] = p.arena.Copy(text)
		}
		return storedIf(ok)
	}
	if !p.strict() {
		if s = strings.TrimSpace(s); s == "" || isNullWord(s) {
			v.SetNull(i)
			return Stored
		}
	}
	switch p.Type.Kind {
	case types.KindNull:
		v.SetNull(i)
		ok = true
	case types.KindBoolean:
		v.Bools[i], ok = p.boolean(s)
	case types.KindFloat, types.KindDouble:
		v.Floats[i], ok = p.float(s)
	case types.KindDecimal:
		return p.decimal(s, v, i)
	case types.KindBinary, types.KindVarbinary:
		decoded, err := base64.StdEncoding.DecodeString(trim(s))
		v.Strings[i], ok = View(decoded), err == nil
	case types.KindDate:
		v.Ints[i], ok = p.date(s)
	case types.KindTime:
		v.Ints[i], ok = p.time(s)
	case types.KindTimestamp, types.KindTimestampLTZ:
		v.Ints[i], ok = p.timestamp(s)
	default:
		v.Ints[i], ok = p.integer(s)
	}
	return storedIf(ok)
}

// ParseKnown is Parse for a caller that may know text to be valid UTF-8.
func (p *Parser) ParseKnown(text []byte, valid bool, v *batch.Vector, i int) Outcome {
	switch {
	case valid && p.Type.IsText():
		v.Strings[i] = p.arena.Copy(text)
		return Stored
	case p.Type.IsInteger():
		if n, ok := plainInteger(text); ok && p.least <= n && n <= p.most {
			v.Ints[i] = n
			return Stored
		}
	case p.Type.IsTimestamp():
		if ticks, ok := p.stamps.read(text); ok {
			v.Ints[i] = ticks
			return Stored
		}
	}
	return p.Parse(text, v, i)
}

func storedIf(ok bool) Outcome {
	if ok {
		return Stored
	}
	return Unreadable
}

// boolean follows Java for a declared table: whatever is not "true" is false.
func (p *Parser) boolean(s string) (value, ok bool) {
	value = strings.EqualFold(trim(s), "true")
	switch {
	case value || p.strict() || strings.EqualFold(s, "false"):
		return value, true
	case p.Rules == Chosen:
		value = isAny(s, "1", "t", "y", "yes")
		return value, value || isAny(s, "0", "f", "n", "no")
	}
	return false, false
}

func isAny(s string, words ...string) bool {
	for _, word := range words {
		if len(s) == len(word) && strings.EqualFold(s, word) {
			return true
		}
	}
	return false
}

// isNullWord reports whether s is a common way to say that a value is missing.
// In a column of text it is text like any other.
func isNullWord(s string) bool {
	return s != "" && s[0]-'0' > 9 && isAny(s, "NA", "N/A", "#N/A", "NULL", "None", `\N`, "-")
}

// trim drops spaces and control characters at both ends, as Java does.
func trim(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// Complaint says why text was not stored.
func (p *Parser) Complaint(text []byte) string {
	value := format.Quote(string(text))
	switch {
	case !utf8.Valid(text):
		return value + " is not UTF-8 text"
	case p.Rules == Guessed:
		return fmt.Sprintf("%s does not fit %s, the type guessed from the first rows", value, p.Type)
	case p.strict() && p.example() != "":
		return fmt.Sprintf("cannot read %s as %s, which is written like %s", value, p.Type, p.example())
	}
	return fmt.Sprintf("cannot read %s as %s", value, p.Type)
}

func (p *Parser) example() string {
	stamp := "2024-01-31" + string(p.Rules.dateTimeSeparator()) + "13:45:00"
	switch p.Type.Kind {
	case types.KindDate:
		return "2024-01-31"
	case types.KindTime:
		return "13:45:00"
	case types.KindTimestamp:
		return stamp
	case types.KindTimestampLTZ:
		return stamp + "Z"
	}
	return ""
}

func (r Rules) dateTimeSeparator() byte {
	if r == FlinkJSONISO {
		return 'T'
	}
	return ' '
}

// Remedy returns the next step after a value did not fit a guessed or chosen
// type. The column is at path, and reader is the function that takes options.
func (p *Parser) Remedy(reader, path string, text []byte) string {
	if !utf8.Valid(text) {
		return fmt.Sprintf("name the file's encoding: %s(..., encoding => 'windows-1252')", reader)
	}
	if p.Rules == Chosen {
		return fmt.Sprintf("choose another type, or to read such values as NULL, use %s(..., ignore_errors => true)", reader)
	}
	wider := "STRING"
	if n, ok := readNumeral(strings.TrimSpace(string(text)), p.Numbers); ok && p.Type.IsInteger() && !n.isCode() && !n.isWhole() {
		wider = "DOUBLE"
	}
	return RemedyByType(reader, path, wider)
}

// RemedyByType returns the advice to give the column at path another type.
func RemedyByType(reader, path, typeName string) string {
	return fmt.Sprintf("use %s(..., %s), or sample_size => -1 to guess from every row", reader, typesOption(path, typeName))
}

func typesOption(path, typeName string) string {
	if strings.ContainsAny(path, ",(") {
		path = "`" + path + "`"
	}
	return fmt.Sprintf("types => '%s %s'", strings.ReplaceAll(path, "'", "''"), typeName)
}

// forcing returns the options that give a column a type which some values do not fit.
func forcing(path string, t types.Type) string {
	return typesOption(path, t.String()) + ", ignore_errors => true"
}
