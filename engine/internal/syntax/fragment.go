package syntax

import "github.com/runnel/runnel/internal/diag"

// The functions of this file parse the parts of statements that the Table API takes.

// ParseSelectList parses what follows SELECT.
func ParseSelectList(text diag.Span) ([]SelectItem, error) {
	return parseAll(text, "list", func(p *parser) []SelectItem { return commaList(p, p.selectItem) })
}

// ParseGroupList parses what follows GROUP BY.
func ParseGroupList(text diag.Span) ([]Expr, error) {
	return parseAll(text, "list", func(p *parser) []Expr { return commaList(p, p.groupItem) })
}

// ParseOrderList parses what follows ORDER BY.
func ParseOrderList(text diag.Span) ([]OrderItem, error) {
	return parseAll(text, "list", func(p *parser) []OrderItem { return commaList(p, p.orderItem) })
}

// ParseWindowList parses what follows WINDOW.
func ParseWindowList(text diag.Span) ([]NamedWindow, error) {
	return parseAll(text, "list", func(p *parser) []NamedWindow { return commaList(p, p.namedWindow) })
}

// ParseColumnList parses names of columns.
func ParseColumnList(text diag.Span) ([]Ident, error) {
	return parseAll(text, "list", func(p *parser) []Ident { return commaList(p, p.columnName) })
}

// ParseTableName parses [[catalog.]database.]table.
func ParseTableName(text diag.Span) (*Name, error) {
	return parseAll(text, "name", (*parser).tableName)
}

// ParseSchema parses what stands in the parentheses of CREATE TABLE.
func ParseSchema(text diag.Span) (Schema, error) {
	return parseAll(text, "schema", func(p *parser) (schema Schema) {
		commaList(p, func() *Column { return p.schemaEntry(&schema) })
		return schema
	})
}

// ParseAlias parses alias [(columns)]. The result has no table yet.
func ParseAlias(text diag.Span) (*Aliased, error) {
	return parseAll(text, "alias", func(p *parser) *Aliased {
		aliased := &Aliased{Place: Place{text}, Alias: p.ident("a name for the table")}
		if p.at("(") {
			aliased.Columns = parenList(p, p.columnName)
		}
		return aliased
	})
}

// ParseTableItem parses one table of a FROM clause.
func ParseTableItem(text diag.Span) (TableExpr, error) {
	return parseAll(text, "table", (*parser).joins)
}

// ParseGroupWindow parses KIND(time, ...) [PARTITION BY keys] as the call of the
// table function of that name. Its first argument has no query yet.
func ParseGroupWindow(text diag.Span) (*Call, error) {
	return parseAll(text, "window", func(p *parser) *Call {
		call, rows := newCall(p.name("a kind of window, such as TUMBLE")), &TableArg{Place: Place{text}}
		p.expect("(")
		column := p.columnPath()
		call.Place, call.Args = Place{text}, []Expr{rows, p.operator(column.At, "DESCRIPTOR", column.At, column)}
		for p.accept(",") {
			call.Args = append(call.Args, p.expr())
		}
		if p.expect(")"); p.begins("PARTITION BY") {
			rows.PartitionBy = p.partitionKeys()
		}
		return call
	})
}
