package syntax

import (
	"slices"
	"strings"
)

var typeWords = []string{
	"STRING", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT", "FLOAT", "REAL", "DOUBLE",
	"DECIMAL", "DEC", "NUMERIC", "CHAR", "CHARACTER", "VARCHAR", "BINARY", "VARBINARY", "BYTES", "DATE",
	"TIME", "TIMESTAMP", "TIMESTAMP_LTZ", "INTERVAL", "ARRAY", "MULTISET", "MAP", "ROW", "NULL",
	"VARIANT", "RAW", "STRUCTURED",
}

func isTypeWord(word string) bool { return slices.Contains(typeWords, word) }

func (p *parser) typeName() *TypeName {
	defer p.leave(p.enter())
	start := p.peek().At
	t := p.baseType()
	for {
		t.NotNull = p.nullability()
		t.Place = p.since(start)
		collection := p.acceptAny("ARRAY", "MULTISET")
		if collection == "" {
			return t
		}
		t = &TypeName{Name: collection, Elems: []*TypeName{t}}
		p.grow()
	}
}

// nullability parses NULL or NOT NULL, and reports whether it was the latter.
func (p *parser) nullability() bool {
	// The NULL of RETURNING INT NULL ON ERROR is not the type's.
	if p.at("NULL ON") || p.accept("NULL") {
		return false
	}
	return p.begins("NOT NULL")
}

func (p *parser) baseType() *TypeName {
	if !isTypeWord(p.peek().key) {
		p.unknownType()
		return &TypeName{}
	}
	t := &TypeName{Name: p.next().key}
	switch t.Name {
	case "INTEGER":
		t.Name = "INT"
	case "REAL":
		t.Name = "FLOAT"
	case "DOUBLE":
		p.accept("PRECISION")
	case "DECIMAL", "DEC", "NUMERIC":
		t.Name, t.Params = "DECIMAL", p.typeParams(2)
	case "CHAR", "CHARACTER", "BINARY":
		t.Name = strings.TrimSuffix(t.Name, "ACTER")
		if p.accept("VARYING") {
			t.Name = "VAR" + t.Name
		}
		t.Params = p.typeParams(1)
	case "VARCHAR", "VARBINARY", "TIMESTAMP_LTZ":
		t.Params = p.typeParams(1)
	case "TIME", "TIMESTAMP":
		t.Params = p.typeParams(1)
		t.Name = p.withTimeZone(t.Name)
	case "INTERVAL":
		t.Interval = new(p.intervalRange())
	case "ARRAY", "MULTISET", "MAP":
		p.elementTypes(t)
	case "ROW":
		t.Fields = p.rowFields()
	case "RAW", "STRUCTURED":
		p.classType(t)
	}
	p.refuse("", "CHARACTER SET")
	return t
}

func (p *parser) unknownType() {
	token := p.peek()
	if token.Kind != WordToken {
		p.expected("a type")
		return
	}
	err := p.fail(token.At, "there is no type named %s", token.Text())
	switch token.key {
	case "TEXT", "CLOB", "NVARCHAR", "VARCHAR2", "UUID", "JSON":
		err.Hint = "use STRING"
	case "DATETIME":
		err.Hint = "use TIMESTAMP(3)"
	case "TIMESTAMPTZ":
		err.Hint = "use TIMESTAMP_LTZ(3)"
	case "BOOL":
		err.Hint = "use BOOLEAN"
	case "LONG", "INT8", "INT64":
		err.Hint = "use BIGINT"
	case "FLOAT8", "FLOAT64":
		err.Hint = "use DOUBLE"
	case "BLOB", "BYTEA":
		err.Hint = "use BYTES"
	case "STRUCT":
		err.Hint = "use ROW<name type, ...>"
	default:
		err.Hint = spellingHint(token, typeWords)
	}
}

// typeParams parses up to most numbers in parentheses, if there are any.
func (p *parser) typeParams(most int) []int {
	if !p.accept("(") {
		return nil
	}
	params := []int{p.integer()}
	for len(params) < most && p.accept(",") {
		params = append(params, p.integer())
	}
	p.expect(")")
	return params
}

func (p *parser) withTimeZone(name string) string {
	switch {
	case p.begins("WITHOUT TIME ZONE"):
		return name
	case p.accept("WITH TIME ZONE"):
		return name + " WITH TIME ZONE"
	case !p.begins("WITH LOCAL TIME ZONE"):
		return name
	case name == "TIMESTAMP":
		return "TIMESTAMP_LTZ"
	}
	return name + " WITH LOCAL TIME ZONE"
}

func (p *parser) elementTypes(t *TypeName) {
	p.expect("<")
	t.Elems = []*TypeName{p.typeName()}
	if t.Name == "MAP" {
		p.expect(",")
		t.Elems = append(t.Elems, p.typeName())
	}
	p.expect(">")
}

func (p *parser) rowFields() []FieldType {
	if p.accept("<>") || p.accept("< >") || p.accept("( )") {
		return nil
	}
	if p.at("(") {
		return parenList(p, p.fieldType)
	}
	p.expect("<")
	fields := commaList(p, p.fieldType)
	p.expect(">")
	return fields
}

func (p *parser) fieldType() FieldType {
	start := p.peek().At
	field := FieldType{Name: p.ident("a field name"), Type: p.typeName()}
	if p.peek().Kind == StringToken {
		field.Comment = p.text("a comment").Text
	}
	field.Place = p.since(start)
	return field
}

// classType parses the rest of RAW('class', 'serializer') and of
// STRUCTURED<'class', fields>.
func (p *parser) classType(t *TypeName) {
	if t.Name == "RAW" {
		p.expect("(")
		t.Class = p.text("a class name").Text
		p.expect(",")
		p.text("a serializer")
		p.expect(")")
		return
	}
	p.expect("<")
	t.Class = p.text("a class name").Text
	if p.accept(",") {
		t.Fields = commaList(p, p.fieldType)
	}
	p.expect(">")
}
