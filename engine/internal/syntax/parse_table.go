package syntax

import "github.com/runnel/runnel/internal/diag"

// joins parses a FROM clause.
func (p *parser) joins() TableExpr {
	defer p.leave(p.enter())
	start := p.peek().At
	left := p.table()
	for {
		join := p.join()
		if join == nil {
			return left
		}
		join.Left, join.Place = left, p.since(start)
		left = join
		p.grow()
	}
}

// join parses a join from its keyword on, or returns nil if none comes next.
func (p *parser) join() *Join {
	start := p.peek().At
	switch {
	case p.accept(","):
		return &Join{Kind: CrossJoin, Comma: true, Right: p.table()}
	case p.accept("CROSS APPLY"):
		return &Join{Kind: CrossJoin, Right: lateral(p.table())}
	case p.accept("OUTER APPLY"):
		always := &Literal{Place: p.since(start), Kind: BoolLiteral, Text: "TRUE"}
		return &Join{Kind: LeftJoin, Right: lateral(p.table()), On: always}
	}

	join := &Join{Natural: p.accept("NATURAL")}
	switch join.Kind = JoinKind(p.acceptAny("INNER", "LEFT", "RIGHT", "FULL", "CROSS")); join.Kind {
	case LeftJoin, RightJoin, FullJoin:
		p.accept("OUTER")
	case "":
		if !join.Natural && !p.at("JOIN") {
			return nil
		}
		join.Kind = InnerJoin
	}
	p.expect("JOIN")
	keywords := p.since(start).At
	join.Right = p.table()
	p.joinCondition(join, keywords)
	return join
}

func (p *parser) joinCondition(join *Join, keywords diag.Span) {
	written := p.at("ON") || p.at("USING")
	switch {
	case join.Kind == CrossJoin && (written || join.Natural):
		p.fail(keywords, "a CROSS JOIN takes no condition").Hintf("write JOIN to match rows")
	case join.Natural && written:
		p.fail(p.peek().At, "a NATURAL JOIN takes no ON or USING").Hintf("remove NATURAL, or the condition")
	case join.Natural, join.Kind == CrossJoin:
	case p.accept("ON"):
		join.On = p.expr()
	case p.accept("USING"):
		join.Using = parenList(p, p.columnName)
	default:
		if err := p.expected("ON or USING"); err.Hint == "" {
			err.Hint = "to pair every row with every row, write CROSS JOIN or ON TRUE"
		}
	}
}

// lateral lets a table refer to those on its left.
func lateral(table TableExpr) TableExpr {
	switch t := table.(type) {
	case *Aliased:
		lateral(t.Table)
	case *DerivedTable:
		t.Lateral = true
	case *TableFunc:
		t.Lateral = true
	}
	return table
}

// table parses one side of a join.
func (p *parser) table() TableExpr {
	start := p.peek().At
	table := p.tableSource()
	if p.begins("FOR SYSTEM_TIME AS OF") {
		asOf := p.expr()
		table = &Snapshot{Place: p.since(start), Table: table, AsOf: asOf}
	}
	if p.accept("MATCH_RECOGNIZE") {
		table = p.matchRecognize(start, table)
	}
	if p.ahead(1).key == "(" {
		p.refuse("", "PIVOT", "UNPIVOT", "EXTEND")
	}
	if alias := p.alias(); alias.Name != "" {
		aliased := &Aliased{Table: table, Alias: alias}
		if p.at("(") {
			aliased.Columns = parenList(p, p.columnName)
		}
		aliased.Place = p.since(start)
		table = aliased
	}
	p.refuse("", "TABLESAMPLE")
	return table
}

func (p *parser) tableSource() TableExpr {
	start := p.peek().At
	isLateral := (p.ahead(1).key == "(" || isName(p.ahead(1))) && p.accept("LATERAL")
	switch token := p.peek(); {
	case token.Kind == ParamToken:
		return p.param()
	case token.Kind == StringToken:
		path, hints := p.text("a path").Text, p.hints()
		return &FileRef{Place: p.since(start), Path: path, Hints: hints}
	case p.at("(") && p.queryAt(p.pos+1):
		query := parenthesized(p, p.query)
		return &DerivedTable{Place: p.since(start), Query: query, Lateral: isLateral}
	case p.at("("):
		return parenthesized(p, p.joins)
	case p.at("UNNEST ("):
		p.next()
		args, ordinality := parenList(p, p.scalarArgument), p.begins("WITH ORDINALITY")
		return &Unnest{Place: p.since(start), Args: args, Ordinality: ordinality}
	case p.accept("TABLE ("):
		call := p.tableCall(p.name("a table function"))
		p.expect(")")
		return &TableFunc{Place: p.since(start), Call: call, Lateral: isLateral}
	case p.at("SELECT"), p.at("VALUES ("):
		p.expected("a table").Hintf("put the query in parentheses")
	}

	name := p.name("a table")
	if p.at("(") {
		call := p.tableCall(name)
		return &TableFunc{Place: p.since(start), Call: call, Lateral: isLateral}
	}
	hints := p.hints()
	return &TableRef{Place: p.since(start), Name: name, Hints: hints}
}

// tableCall parses the arguments of a function in FROM.
func (p *parser) tableCall(name *Name) *Call {
	defer p.leave(p.enter())
	call := newCall(name)
	p.expect("(")
	p.arguments(call, p.tableArgument)
	p.expect(")")
	call.Place = p.since(name.At)
	return call
}

func (p *parser) tableArgument() Expr {
	start := p.peek().At
	if p.at("MODEL") && isName(p.ahead(1)) {
		p.unsupported(start, "models")
	}
	if p.at("DEFAULT ,") || p.at("DEFAULT )") {
		return &Symbol{Place: p.next().Place, Name: "DEFAULT"}
	}
	query := p.argumentQuery()
	if query == nil {
		return p.scalarArgument()
	}
	// Several keys need parentheses, since a comma starts the next argument.
	arg := &TableArg{Query: query}
	if p.begins("PARTITION BY") {
		arg.PartitionBy = oneOrList(p, p.expr)
	}
	if p.begins("ORDER BY") {
		arg.OrderBy = oneOrList(p, p.orderItem)
	}
	arg.Place = p.since(start)
	return arg
}

// argumentQuery parses a table passed to a function, or returns nil if none
// comes next.
func (p *parser) argumentQuery() Query {
	start := p.peek().At
	switch {
	case p.at("TABLE (") && p.queryAt(p.pos+2):
		p.next()
		return parenthesized(p, p.query)
	case p.accept("TABLE ("):
		query := p.allRowsOf(start)
		p.expect(")")
		return query
	case p.at("TABLE") && (isName(p.ahead(1)) || p.ahead(1).Kind == StringToken || p.ahead(1).Kind == ParamToken):
		p.next()
		return p.allRowsOf(start)
	case p.at("(") && p.queryAt(p.pos+1):
		switch p.token(p.closer[p.pos] + 1).key {
		case ",", ")", "PARTITION", "ORDER":
			return parenthesized(p, p.query)
		}
	}
	return nil
}

// allRowsOf parses a table, a path or a table function as a query of it all.
func (p *parser) allRowsOf(start diag.Span) Query {
	table := p.tableSource()
	place := p.since(start)
	if ref, ok := table.(*TableRef); ok && ref.Hints == nil {
		return &ExplicitTable{Place: place, Name: ref.Name}
	}
	return &Select{Place: place, Items: []SelectItem{{Place: place, Expr: &Star{Place: place}}}, From: table}
}

// oneOrList parses one item, or several in parentheses.
func oneOrList[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return parenList(p, item)
	}
	return []T{item()}
}
