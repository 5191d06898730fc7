package syntax

import "github.com/runnel/runnel/internal/diag"

// precedence tells how tightly an operator binds. The order is Flink's, in
// which || binds as tightly as *, and IS NULL less tightly than =.
type precedence int

const (
	precNone precedence = iota
	precOr
	precAnd
	precNot
	precIs
	precCompare
	precPredicate // BETWEEN, IN, LIKE, SIMILAR TO
	precAdd
	precMultiply
	precSign
)

func (p *parser) expr() Expr { return p.exprAbove(precNone) }

// exprAbove parses an expression whose operators bind more tightly than floor.
func (p *parser) exprAbove(floor precedence) Expr {
	defer p.leave(p.enter())
	start := p.peek().At
	left := p.operand()
	for {
		prec := p.infixPrecedence()
		if prec <= floor {
			return left
		}
		if prec == precOr || prec == precAnd {
			left = p.junction(start, left, prec)
			continue
		}
		left = p.infix(start, left, prec)
		p.grow()
	}
}

// infixPrecedence returns the precedence of the operator that comes next.
func (p *parser) infixPrecedence() precedence {
	after := p.ahead(1)
	switch p.peek().key {
	case "OR":
		return precOr
	case "AND":
		return precAnd
	case "IS":
		if p.at("IS DISTINCT") || p.at("IS NOT DISTINCT") {
			return precCompare
		}
		return precIs
	case "=", "<>", "!=", "<", "<=", ">", ">=":
		return precCompare
	case "NOT", "BETWEEN", "IN", "LIKE":
		return precPredicate
	case "+", "-":
		return precAdd
	case "*", "/", "%", "||":
		return precMultiply
	// The remaining words are aliases, unless the rest of the operator follows.
	case "SIMILAR":
		return onlyIf(after.key == "TO", precPredicate)
	case "OVERLAPS", "CONTAINS", "EQUALS", "PRECEDES", "SUCCEEDS", "IMMEDIATELY":
		return onlyIf(startsExpr(after) && !startsClause(after.key), precCompare)
	case "MEMBER", "SUBMULTISET":
		return onlyIf(after.key == "OF", precCompare)
	case "MULTISET":
		return onlyIf(after.key == "UNION" || after.key == "INTERSECT" || after.key == "EXCEPT", precAdd)
	}
	return precNone
}

func onlyIf(isOperator bool, prec precedence) precedence {
	if isOperator {
		return prec
	}
	return precNone
}

// operator makes a call that reaches from start through the last token.
func (p *parser) operator(start diag.Span, name string, nameSpan diag.Span, args ...Expr) *Call {
	return &Call{Place: p.since(start), Name: name, NameSpan: nameSpan, Args: args}
}

// junction parses a run of ANDs or of ORs into one call.
func (p *parser) junction(start diag.Span, first Expr, prec precedence) Expr {
	op := p.peek()
	args := appendFlat(nil, op.key, first)
	for p.accept(op.key) {
		args = appendFlat(args, op.key, p.exprAbove(prec))
	}
	return p.operator(start, op.key, op.At, args...)
}

func appendFlat(args []Expr, op string, e Expr) []Expr {
	if call, ok := e.(*Call); ok && call.Name == op && call.Func == nil {
		return append(args, call.Args...)
	}
	return append(args, e)
}

func (p *parser) infix(start diag.Span, left Expr, prec precedence) Expr {
	if prec == precPredicate {
		return p.predicate(start, left)
	}
	op := p.next()
	name := op.key
	switch name {
	case "IS":
		return p.is(start, op.At, left)
	case "!=":
		name = "<>"
	case "IMMEDIATELY":
		name += " " + p.expectAny("PRECEDES", "SUCCEEDS")
	case "MEMBER", "SUBMULTISET":
		name += " " + p.next().key
	case "MULTISET":
		name += " " + p.next().key
		if p.acceptAny("ALL", "DISTINCT") == "DISTINCT" {
			name += " DISTINCT"
		} else {
			name += " ALL"
		}
	}
	if prec == precCompare && op.Kind == PunctToken && (p.at("ALL (") || p.at("ANY (") || p.at("SOME (")) {
		return p.quantified(start, left, name)
	}
	nameSpan := p.since(op.At).At
	return p.operator(start, name, nameSpan, left, p.exprAbove(prec))
}

func (p *parser) quantified(start diag.Span, left Expr, op string) Expr {
	q := &Quantified{Expr: left, Op: op, All: p.next().key == "ALL"}
	if p.queryAt(p.pos + 1) {
		q.Query = parenthesized(p, p.query)
	} else {
		open := p.peek().At
		rows := parenList(p, p.valuesRow)
		q.Query = &Values{Place: p.since(open), Rows: rows}
	}
	q.Place = p.since(start)
	return q
}

// is parses what follows IS.
func (p *parser) is(start, keyword diag.Span, left Expr) Expr {
	negated := p.accept("NOT")
	name := "IS "
	if negated {
		name = "IS NOT "
	}
	if p.begins("DISTINCT FROM") {
		nameSpan := p.since(keyword).At
		return p.operator(start, name+"DISTINCT FROM", nameSpan, left, p.exprAbove(precCompare))
	}

	args := []Expr{left}
	test := p.acceptAny("NULL", "TRUE", "FALSE", "UNKNOWN", "JSON", "EMPTY", "A SET")
	switch test {
	case "NULL", "TRUE", "FALSE":
		return p.operator(start, name+test, p.since(keyword).At, left)
	case "UNKNOWN":
		return p.operator(start, name+"NULL", p.since(keyword).At, left)
	case "JSON":
		args = append(args, p.symbolOr("VALUE", "OBJECT", "ARRAY", "SCALAR"))
	case "":
		p.expected("NULL, TRUE, FALSE, DISTINCT FROM or JSON")
	}
	call := p.operator(start, "IS "+test, p.since(keyword).At, args...)
	if negated {
		return p.operator(start, "NOT", call.NameSpan, call)
	}
	return call
}

// predicate parses [NOT] BETWEEN, IN, LIKE or SIMILAR TO.
func (p *parser) predicate(start diag.Span, left Expr) Expr {
	keyword := p.peek().At
	negated := p.accept("NOT")
	if negated && p.at("NULL") {
		p.fail(keyword, "expected IS before NOT NULL")
	}
	var result Expr
	switch op := p.expectAny("BETWEEN", "IN", "LIKE", "SIMILAR TO"); op {
	case "BETWEEN":
		result = p.between(start, left)
	case "IN":
		result = p.in(start, left)
	default:
		nameSpan := p.since(keyword).At
		args := []Expr{left, p.exprAbove(precPredicate)}
		if p.accept("ESCAPE") {
			args = append(args, p.exprAbove(precPredicate))
		}
		result = p.operator(start, op, nameSpan, args...)
	}
	if negated {
		return p.operator(start, "NOT", keyword, result)
	}
	return result
}

func (p *parser) between(start diag.Span, left Expr) Expr {
	b := &Between{Expr: left, Symmetric: p.acceptAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC"}
	b.Low = p.exprAbove(precAnd)
	p.expect("AND")
	b.High = p.exprAbove(precPredicate)
	b.Place = p.since(start)
	return b
}

func (p *parser) in(start diag.Span, left Expr) Expr {
	if p.at("(") && p.queryAt(p.pos+1) {
		query := parenthesized(p, p.query)
		return &InQuery{Place: p.since(start), Expr: left, Query: query}
	}
	list := parenList(p, p.expr)
	return &InList{Place: p.since(start), Expr: left, List: list}
}

// operand parses a primary expression with its prefixes and suffixes.
func (p *parser) operand() Expr {
	op := p.peek()
	switch {
	case op.key == "NOT":
		p.next()
		return p.operator(op.At, "NOT", op.At, p.exprAbove(precNot))
	case op.key == "-" && p.ahead(1).Kind == NumberToken:
		return p.number()
	case op.key == "-":
		p.next()
		return p.operator(op.At, "NEGATE", op.At, p.exprAbove(precSign))
	case op.key == "+":
		p.next()
		return p.exprAbove(precSign)
	case p.inMatch && (op.key == "RUNNING" || op.key == "FINAL") && isName(p.ahead(1)):
		p.next()
		return p.operator(op.At, op.key, op.At, p.exprAbove(precSign))
	}
	return p.suffixes(op.At, p.primary())
}

func (p *parser) suffixes(start diag.Span, e Expr) Expr {
	for {
		switch token := p.peek(); token.key {
		case "[":
			p.next()
			index := p.expr()
			p.expect("]")
			e = p.operator(start, "ITEM", p.since(token.At).At, e, index)
		case ".":
			p.next()
			name := p.anyIdent()
			e = &Field{Place: p.since(start), Expr: e, Name: name}
		default:
			return e
		}
		p.grow()
	}
}

// startsExpr reports whether an expression can start with a token.
func startsExpr(t Token) bool {
	switch t.key {
	case "(", "{", "?", "-", "+", "NOT", "CASE", "NULL", "TRUE", "FALSE", "UNKNOWN":
		return true
	}
	return isName(t) || t.Kind == StringToken || t.Kind == NumberToken || t.Kind == ParamToken
}

func (p *parser) primary() Expr {
	token := p.peek()
	switch token.Kind {
	case NumberToken:
		return p.number()
	case StringToken:
		return p.stringLiteral()
	case ParamToken:
		return p.param()
	}
	if e := p.keywordExpr(); e != nil {
		return e
	}

	name := p.name("an expression")
	switch {
	case p.accept(". *"):
		return &Star{Place: p.since(token.At), Qualifier: name}
	case p.at("("):
		return p.call(name)
	case len(name.Parts) == 1 && isNiladic(token.key):
		return p.operator(token.At, token.key, token.At)
	}
	return name
}

// keywordExpr parses an expression that a keyword or a sign starts, or returns
// nil if none comes next.
func (p *parser) keywordExpr() Expr {
	switch token, after := p.peek(), p.ahead(1); token.key {
	case "(":
		return p.parenExpr()
	case "{":
		return p.jdbcEscape()
	case "?":
		p.unsupported(token.At, "? as a parameter").Hintf("write ${name}")
	case "NULL":
		return &Literal{Place: p.next().Place, Kind: NullLiteral}
	case "TRUE", "FALSE", "UNKNOWN":
		return &Literal{Place: p.next().Place, Kind: BoolLiteral, Text: token.key}
	case "DATE", "TIME", "TIMESTAMP", "DECIMAL":
		return p.typedLiteral()
	case "CASE":
		return p.caseExpr()
	case "INTERVAL":
		if p.atInterval() {
			return p.interval()
		}
	case "CAST", "TRY_CAST":
		if after.key == "(" {
			return p.cast()
		}
	case "EXISTS":
		if after.key == "(" {
			p.next()
			query := parenthesized(p, p.query)
			return &Exists{Place: p.since(token.At), Query: query}
		}
	case "ARRAY", "MAP", "MULTISET":
		if after.key == "[" || after.key == "(" && p.queryAt(p.pos+2) {
			return p.collection()
		}
	}
	return nil
}

// parenExpr parses a subquery, a row, or an expression in parentheses.
func (p *parser) parenExpr() Expr {
	open := p.peek().At
	if p.queryAt(p.pos + 1) {
		query := parenthesized(p, p.query)
		return &Subquery{Place: p.since(open), Query: query}
	}
	list := parenList(p, p.expr)
	if len(list) > 1 {
		return p.operator(open, "ROW", open, list...)
	}
	if minus, ok := list[0].(*Call); ok && minus.Name == "-" && isIntervalUnit(p.peek()) {
		units := p.intervalRange()
		call := p.operator(open, "DATETIME MINUS", minus.NameSpan, minus.Args...)
		call.Returning = &TypeName{Place: units.Place, Name: "INTERVAL", Interval: &units}
		return call
	}
	return list[0]
}

func (p *parser) collection() Expr {
	keyword := p.next()
	if p.at("(") {
		return p.operator(keyword.At, keyword.key+" QUERY", keyword.At, p.parenExpr())
	}
	var elements []Expr
	if p.expect("["); !p.at("]") {
		elements = commaList(p, p.expr)
	}
	p.expect("]")
	return p.operator(keyword.At, keyword.key, keyword.At, elements...)
}

func (p *parser) cast() Expr {
	keyword := p.next()
	p.expect("(")
	c := &Cast{Expr: p.expr(), Try: keyword.key == "TRY_CAST"}
	p.expect("AS")
	c.Type = p.typeName()
	p.expect(")")
	c.Place = p.since(keyword.At)
	return c
}

func (p *parser) caseExpr() Expr {
	start := p.next().At
	c := &Case{}
	if !p.at("WHEN") {
		c.Operand = p.expr()
	}
	for c.Whens == nil || p.at("WHEN") {
		when := p.peek().At
		p.expect("WHEN")
		conds := []Expr{p.expr()}
		if c.Operand != nil && p.accept(",") {
			conds = append(conds, commaList(p, p.expr)...)
		}
		p.expect("THEN")
		result := p.expr()
		for _, cond := range conds {
			c.Whens = append(c.Whens, When{Place: p.since(when), Cond: cond, Result: result})
		}
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	if !p.accept("END") {
		p.expected("END to close the CASE")
	}
	c.Place = p.since(start)
	return c
}
