package syntax

// queryAt reports whether a query starts at a token. It looks through
// parentheses, to tell ((SELECT 1) UNION ...) from ((SELECT 1) + 1).
func (p *parser) queryAt(i int) bool {
	for ; p.token(i).key == "("; i++ {
		switch after := p.token(p.closer[i] + 1); after.key {
		case ")", ";", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH":
		default:
			if after.Kind != endToken {
				return false
			}
		}
	}
	switch p.token(i).key {
	case "SELECT", "WITH":
		return true
	case "VALUES":
		return startsExpr(p.token(i + 1))
	case "TABLE":
		return isName(p.token(i + 1))
	}
	return false
}

func (p *parser) query() Query {
	defer p.leave(p.enter())
	start := p.peek().At
	if !p.accept("WITH") {
		return p.orderedQuery()
	}
	with := &With{Recursive: isName(p.ahead(1)) && p.accept("RECURSIVE")}
	with.Tables = commaList(p, p.commonTable)
	if p.at("INSERT") {
		p.expected("a query").Hintf("put the WITH clause after INSERT INTO and the table's name")
	}
	with.Body = p.orderedQuery()
	with.Place = p.since(start)
	return with
}

func (p *parser) commonTable() CommonTable {
	start := p.peek().At
	table := CommonTable{Name: p.ident("a name for the query")}
	if p.at("(") && !p.queryAt(p.pos+1) {
		table.Columns = parenList(p, p.columnName)
	}
	p.expect("AS")
	table.Query = parenthesized(p, p.query)
	table.Place = p.since(start)
	return table
}

func (p *parser) orderedQuery() Query {
	start := p.peek().At
	o := &Ordered{Query: p.setOperations(p.intersections, "UNION", "EXCEPT")}
	if p.begins("ORDER BY") {
		o.OrderBy = commaList(p, p.orderItem)
	}
	p.limits(o)
	p.queryEnd = p.pos
	if o.OrderBy == nil && o.Limit == nil && o.Offset == nil {
		return o.Query
	}
	o.Place = p.since(start)
	return o
}

func (p *parser) limits(o *Ordered) {
	limited := p.accept("LIMIT")
	if limited && !p.accept("ALL") {
		o.Limit = p.rowCount()
		if p.at(",") {
			p.fail(p.peek().At, "LIMIT takes one number").Hintf("write LIMIT count OFFSET start")
		}
	}
	if p.accept("OFFSET") {
		o.Offset = p.rowCount()
		p.acceptAny("ROWS", "ROW")
	}
	if !limited && p.accept("FETCH") {
		p.expectAny("FIRST", "NEXT")
		o.Limit = p.rowCount()
		p.expectAny("ROWS", "ROW")
		p.expect("ONLY")
	}
}

func (p *parser) rowCount() Expr {
	switch token := p.peek(); {
	case token.Kind == ParamToken:
		return p.param()
	case token.Kind == NumberToken && numberKind(token.Text()) == IntegerLiteral:
		return p.number()
	}
	p.expected("a whole number of rows")
	return nil
}

func (p *parser) orderItem() OrderItem {
	start := p.peek().At
	item := OrderItem{Expr: p.expr(), Desc: p.acceptAny("ASC", "DESC") == "DESC"}
	if p.accept("NULLS") {
		item.Nulls = NullsLast
		if p.expectAny("FIRST", "LAST") == "FIRST" {
			item.Nulls = NullsFirst
		}
	}
	item.Place = p.since(start)
	return item
}

func (p *parser) intersections() Query { return p.setOperations(p.simpleQuery, "INTERSECT") }

// setOperations parses inputs joined by operations of one precedence.
func (p *parser) setOperations(input func() Query, ops ...string) Query {
	start := p.peek().At
	result := input()
	var run *SetOp
	for {
		op := SetOpKind(p.acceptAny(ops...))
		if op == "" {
			return result
		}
		all := p.acceptAny("ALL", "DISTINCT") == "ALL"
		if run == nil || run.Op != op || run.All != all {
			run = &SetOp{Op: op, All: all, Inputs: []Query{result}}
			result = run
			p.grow()
		}
		run.Inputs = append(run.Inputs, input())
		run.Place = p.since(start)
	}
}

func (p *parser) simpleQuery() Query {
	start := p.peek().At
	switch {
	case p.at("SELECT"):
		return p.selectBlock()
	case p.at("("):
		return parenthesized(p, p.query)
	case p.accept("VALUES"):
		rows := commaList(p, p.valuesRow)
		return &Values{Place: p.since(start), Rows: rows}
	case p.accept("TABLE"):
		name := p.tableName()
		return &ExplicitTable{Place: p.since(start), Name: name}
	}
	p.expected("a query, such as SELECT")
	return &Select{}
}

func (p *parser) valuesRow() ValuesRow {
	start := p.peek().At
	// VALUES (ROW(1, 2)) has one column, and VALUES ROW(1, 2) two.
	if p.at("(") && !p.queryAt(p.pos+1) && isRowEnd(p.token(p.closer[p.pos]+1)) {
		exprs := parenList(p, p.expr)
		return ValuesRow{Place: p.since(start), Exprs: exprs}
	}
	e := p.expr()
	if row, ok := e.(*Call); ok && row.Name == "ROW" {
		return ValuesRow{Place: p.since(start), Exprs: row.Args}
	}
	return ValuesRow{Place: p.since(start), Exprs: []Expr{e}}
}

// isRowEnd reports whether a token after parentheses shows them to be a whole
// row, not the start of an expression.
func isRowEnd(t Token) bool {
	return t.Kind != PunctToken || t.key == "," || t.key == ")" || t.key == ";"
}

func (p *parser) selectBlock() *Select {
	start := p.next().At
	s := &Select{Hints: p.hints(), Distinct: p.acceptAny("DISTINCT", "ALL") == "DISTINCT"}
	if p.at("TOP") && p.ahead(1).Kind == NumberToken {
		p.fail(p.peek().At, "Flink SQL has no TOP").Hintf("end the query with LIMIT and the number")
	}
	s.Items = commaList(p, p.selectItem)
	if p.accept("FROM") {
		s.From = p.joins()
	}
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.at("GROUP") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	if p.accept("WINDOW") {
		s.Windows = commaList(p, p.namedWindow)
	}
	if p.accept("QUALIFY") {
		s.Qualify = p.expr()
	}
	s.Place = p.since(start)
	return s
}

func (p *parser) selectItem() SelectItem {
	start := p.peek().At
	if p.accept("*") {
		return SelectItem{Place: Place{start}, Expr: &Star{Place: Place{start}}}
	}
	item := SelectItem{Expr: p.expr()}
	if _, star := item.Expr.(*Star); !star {
		item.Alias = p.alias()
	}
	item.Place = p.since(start)
	return item
}

// alias parses [AS] name, if it comes next.
func (p *parser) alias() Ident {
	if p.accept("AS") {
		if token := p.peek(); token.Kind == StringToken {
			p.expected("a name").Hintf("quote a name with backticks, as in `total price`")
		}
		return p.ident("a name")
	}
	if token := p.peek(); !isName(token) || startsClause(token.key) || p.ahead(1).key == "BY" {
		return Ident{}
	}
	p.bareAlias = p.pos + 1
	return p.anyIdent()
}

func (p *parser) groupBy() *GroupBy {
	start := p.peek().At
	p.expect("GROUP BY")
	quantifier := p.acceptAny("ALL", "DISTINCT")
	g := &GroupBy{Distinct: quantifier == "DISTINCT"}
	// Before a list, ALL is the opposite of DISTINCT.
	g.All = quantifier == "ALL" && (!startsExpr(p.peek()) || startsClause(p.peek().key) && p.ahead(1).key != "(")
	if !g.All {
		g.Items = commaList(p, p.groupItem)
	}
	g.Place = p.since(start)
	return g
}

func (p *parser) groupItem() Expr {
	defer p.leave(p.enter())
	start := p.peek().At
	if p.accept("( )") {
		return p.operator(start, "ROW", start)
	}
	if !p.at("GROUPING SETS") && !p.at("ROLLUP (") && !p.at("CUBE (") {
		return p.expr()
	}
	name := p.acceptAny("GROUPING SETS", "ROLLUP", "CUBE")
	nameSpan := p.since(start).At
	return p.operator(start, name, nameSpan, parenList(p, p.groupItem)...)
}

func (p *parser) namedWindow() NamedWindow {
	start := p.peek().At
	name := p.ident("a name for the window")
	p.expect("AS")
	window := p.window()
	return NamedWindow{Place: p.since(start), Name: name, Window: window}
}
