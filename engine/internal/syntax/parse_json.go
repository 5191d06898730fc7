package syntax

// jsonArguments parses the arguments of a JSON function into the form that Call
// describes, and reports whether this is one.
func (p *parser) jsonArguments(call *Call) bool {
	switch call.Name {
	case "JSON_EXISTS":
		call.Args = []Expr{p.jsonInput(), p.exprAfter(","), p.symbolOr("FALSE", "TRUE", "UNKNOWN", "ERROR")}
		if call.Args[2].Span().Text() != "" {
			p.expect("ON ERROR")
		}
	case "JSON_VALUE":
		call.Args = []Expr{p.jsonInput(), p.exprAfter(",")}
		p.jsonReturning(call)
		onEmpty, onError := p.jsonBehaviours("NULL", "ERROR", "DEFAULT")
		call.Args = append(call.Args, onEmpty.action, onEmpty.value, onError.action, onError.value)
	case "JSON_QUERY":
		call.Args = []Expr{p.jsonInput(), p.exprAfter(",")}
		p.jsonReturning(call)
		wrapper := p.jsonWrapper()
		onEmpty, onError := p.jsonBehaviours("NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT")
		call.Args = append(call.Args, wrapper, onEmpty.action, onError.action)
	case "JSON_OBJECT", "JSON_OBJECTAGG":
		p.jsonConstructor(call, "NULL", p.jsonMember)
	case "JSON_ARRAY", "JSON_ARRAYAGG":
		p.jsonConstructor(call, "ABSENT", func() []Expr { return []Expr{p.jsonInput()} })
	default:
		return false
	}
	return true
}

func (p *parser) jsonInput() Expr {
	e := p.expr()
	p.refuse("", "FORMAT JSON")
	return e
}

func (p *parser) jsonReturning(call *Call) {
	if p.accept("RETURNING") {
		call.Returning = p.typeName()
	}
}

// jsonBehaviour is an ON EMPTY or ON ERROR clause.
type jsonBehaviour struct {
	action *Symbol
	value  Expr // after DEFAULT
}

func (p *parser) jsonBehaviours(actions ...string) (onEmpty, onError jsonBehaviour) {
	null := &Literal{Place: p.implied(), Kind: NullLiteral}
	onEmpty = jsonBehaviour{&Symbol{Place: p.implied(), Name: "NULL"}, null}
	onError = onEmpty
	for {
		clause := jsonBehaviour{p.symbolOr(actions...), null}
		if clause.action.At.Text() == "" {
			return onEmpty, onError
		}
		if clause.action.Name == "DEFAULT" {
			clause.value = p.expr()
		}
		p.expect("ON")
		if p.expectAny("EMPTY", "ERROR") == "EMPTY" {
			onEmpty = clause
		} else {
			onError = clause
		}
	}
}

func (p *parser) jsonWrapper() *Symbol {
	start := p.peek().At
	name := "WITHOUT"
	switch p.acceptAny("WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL", "WITH") {
	case "":
		return &Symbol{Place: p.implied(), Name: name}
	case "WITH CONDITIONAL":
		name = "CONDITIONAL"
	case "WITH UNCONDITIONAL", "WITH":
		name = "UNCONDITIONAL"
	}
	p.accept("ARRAY")
	p.expect("WRAPPER")
	return &Symbol{Place: p.since(start), Name: name}
}

// jsonConstructor parses entries and a final NULL ON NULL or ABSENT ON NULL.
func (p *parser) jsonConstructor(call *Call, usual string, entry func() []Expr) {
	onNull := &Symbol{Place: p.implied(), Name: usual}
	call.Args = []Expr{onNull}
	if !p.at(")") && !p.at("NULL ON") && !p.at("ABSENT ON") {
		for _, exprs := range commaList(p, entry) {
			call.Args = append(call.Args, exprs...)
		}
	}
	if call.Name == "JSON_ARRAYAGG" && p.begins("ORDER BY") {
		call.WithinGroup = commaList(p, p.orderItem)
	}
	if p.at("NULL") || p.at("ABSENT") {
		*onNull = *p.symbolOr("NULL", "ABSENT")
		p.expect("ON NULL")
	}
	p.jsonReturning(call)
}

// jsonMember parses [KEY] key VALUE value, or key : value.
func (p *parser) jsonMember() []Expr {
	// Columns may be named key and value: KEY VALUE v, but KEY value VALUE v.
	valueFollows := startsExpr(p.ahead(3)) && p.ahead(4).key != "ON"
	keyIsColumn := p.at("KEY VALUE") && (!p.at("KEY VALUE VALUE") || !valueFollows)
	if !keyIsColumn && startsExpr(p.ahead(1)) {
		p.accept("KEY")
	}
	key := p.expr()
	if p.acceptAny("VALUE", ":") == "" {
		p.expected("VALUE").Hintf("write each member as 'key' VALUE value")
	}
	return []Expr{key, p.jsonInput()}
}
