package syntax

import (
	"slices"
	"strings"
)

func newCall(name *Name) *Call {
	return &Call{Name: strings.ToUpper(name.Last().Name), NameSpan: name.At, Func: name}
}

// call parses what follows a function's name in an expression.
func (p *parser) call(name *Name) Expr {
	call := newCall(name)
	p.expect("(")
	plainName := len(name.Parts) == 1 && !name.Last().Quoted
	if !plainName || !p.specialArguments(call) {
		p.arguments(call, p.scalarArgument)
		if p.begins("ORDER BY") {
			call.WithinGroup = commaList(p, p.orderItem)
		}
		p.nullTreatment(call)
	}
	p.expect(")")
	p.callSuffixes(call)
	call.Place = p.since(name.At)
	return call
}

// arguments parses an ordinary list of arguments, up to the parenthesis.
func (p *parser) arguments(call *Call, argument func() Expr) {
	if call.Star = p.accept("*"); call.Star || p.at(")") {
		return
	}
	call.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	for more := true; more; more = p.accept(",") {
		if p.ahead(1).key == "=>" {
			call.ArgNames = append(call.ArgNames, make([]Ident, len(call.Args)-len(call.ArgNames))...)
			call.ArgNames = append(call.ArgNames, p.anyIdent())
			p.next()
		} else if call.ArgNames != nil {
			call.ArgNames = append(call.ArgNames, Ident{})
		}
		call.Args = append(call.Args, argument())
	}
}

func (p *parser) scalarArgument() Expr {
	if !p.at("SELECT") && !p.at("WITH") {
		return p.expr()
	}
	query := p.query()
	return &Subquery{Place: Place{query.Span()}, Query: query}
}

func (p *parser) nullTreatment(call *Call) {
	if phrase := p.acceptAny("IGNORE NULLS", "RESPECT NULLS"); phrase != "" {
		call.Nulls = strings.TrimSuffix(phrase, " NULLS")
	}
}

func (p *parser) callSuffixes(call *Call) {
	p.nullTreatment(call)
	p.refuse("", "WITHIN DISTINCT")
	if call.WithinGroup == nil && p.accept("WITHIN GROUP") {
		p.expect("( ORDER BY")
		call.WithinGroup = commaList(p, p.orderItem)
		p.expect(")")
	}
	if p.accept("FILTER (") {
		p.expect("WHERE")
		call.Filter = p.expr()
		p.expect(")")
	}
	switch {
	case p.at("OVER ("):
		p.next()
		call.Over = p.window()
	case p.at("OVER") && isName(p.ahead(1)):
		p.next()
		base := p.anyIdent()
		call.Over = &Window{Place: base.Place, Base: base}
	}
}

// specialArguments parses the arguments of a function that has a grammar of its
// own, and reports whether this is one.
func (p *parser) specialArguments(call *Call) bool {
	switch call.Name {
	case "EXTRACT":
		call.Args = []Expr{p.timeUnit(), p.exprAfter("FROM")}
	case "FLOOR", "CEIL", "CEILING":
		call.Name = strings.TrimSuffix(call.Name, "ING")
		call.Args = commaList(p, p.expr)
		if p.accept("TO") {
			call.Args = append(call.Args, p.timeUnit())
		}
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		call.Args = []Expr{p.timeUnit(), p.exprAfter(","), p.exprAfter(",")}
	case "TRIM":
		call.Args = p.trimArguments()
	case "POSITION":
		call.Args = []Expr{p.exprAbove(precPredicate), p.exprAfter("IN")}
		p.optionalArgument(call, "FROM")
	case "SUBSTRING":
		call.Args = []Expr{p.expr()}
		p.optionalArgument(call, "FROM", ",")
		if len(call.Args) > 1 {
			p.optionalArgument(call, "FOR", ",")
		}
	case "OVERLAY":
		call.Args = []Expr{p.expr(), p.exprAfter("PLACING"), p.exprAfter("FROM")}
		p.optionalArgument(call, "FOR")
	case "CONVERT", "TRANSLATE":
		p.arguments(call, p.expr)
		p.refuse(call.Name+" with ", "USING")
	case "PERIOD":
		call.Name = "ROW"
		call.Args = []Expr{p.expr(), p.exprAfter(",")}
	case "DESCRIPTOR":
		if !p.at(")") {
			call.Args = commaList(p, func() Expr { return p.columnPath() })
		}
	default:
		return p.jsonArguments(call)
	}
	return true
}

func (p *parser) exprAfter(phrase string) Expr {
	p.expect(phrase)
	return p.expr()
}

// optionalArgument parses one more argument if one of the separators comes next.
func (p *parser) optionalArgument(call *Call, separators ...string) {
	if p.acceptAny(separators...) != "" {
		call.Args = append(call.Args, p.expr())
	}
}

func (p *parser) timeUnit() Expr {
	token := p.peek()
	unit := plainUnit(token.key)
	if !slices.Contains(timeUnits, unit) {
		err := p.expected("a unit of time, such as DAY or HOUR")
		if err.Hint = spellingHint(token, timeUnits); token.Kind == StringToken {
			err.Hint = "write the unit without quotes"
		}
	}
	return &Symbol{Place: p.next().Place, Name: unit}
}

// implied returns the empty place of an argument that is filled in by default.
func (p *parser) implied() Place {
	width := p.last.End - p.last.Start
	return Place{p.last.Slice(width, width)}
}

// symbolOr parses one of the phrases. If none comes next, the first is implied.
func (p *parser) symbolOr(phrases ...string) *Symbol {
	start := p.peek().At
	if phrase := p.acceptAny(phrases...); phrase != "" {
		return &Symbol{Place: p.since(start), Name: phrase}
	}
	return &Symbol{Place: p.implied(), Name: phrases[0]}
}

func (p *parser) trimArguments() []Expr {
	side := &Symbol{Place: p.implied(), Name: "BOTH"}
	if p.ahead(1).key != ")" {
		side = p.symbolOr("BOTH", "LEADING", "TRAILING")
	}
	space := &Literal{Place: p.implied(), Kind: StringLiteral, Text: " "}
	if side.At.Text() != "" && p.accept("FROM") {
		return []Expr{side, space, p.expr()}
	}
	first := p.expr()
	if p.accept("FROM") {
		return []Expr{side, first, p.expr()}
	}
	if p.at(",") {
		p.expected(`FROM or ")"`).Hintf("write TRIM(characters FROM text)")
	}
	return []Expr{side, space, first}
}

// window parses a window in parentheses.
func (p *parser) window() *Window {
	start := p.peek().At
	p.expect("(")
	w := &Window{}
	if !p.at("PARTITION") && !p.at("ROWS") && !p.at("RANGE") && isName(p.peek()) && p.ahead(1).key != "BY" {
		w.Base = p.anyIdent()
	}
	if p.begins("PARTITION BY") {
		w.PartitionBy = p.partitionKeys()
	}
	if p.begins("ORDER BY") {
		w.OrderBy = commaList(p, p.orderItem)
	}
	if p.at("ROWS") || p.at("RANGE") {
		w.Frame = p.frame()
	}
	p.refuse("a window with ", "EXCLUDE", "ALLOW PARTIAL", "DISALLOW PARTIAL")
	p.expect(")")
	w.Place = p.since(start)
	return w
}

// partitionKeys parses a, b or (a, b).
func (p *parser) partitionKeys() []Expr {
	keys := commaList(p, p.expr)
	if row, ok := keys[0].(*Call); ok && len(keys) == 1 && row.Name == "ROW" && row.Func == nil {
		return row.Args
	}
	return keys
}

func (p *parser) frame() *Frame {
	keyword := p.next()
	f := &Frame{Rows: keyword.key == "ROWS"}
	between := p.accept("BETWEEN")
	f.Start = p.bound()
	f.End = Bound{Place: p.implied(), Kind: CurrentRow}
	if between {
		p.expect("AND")
		f.End = p.bound()
	}
	f.Place = p.since(keyword.At)
	return f
}

func (p *parser) bound() Bound {
	start := p.peek().At
	if p.begins("CURRENT ROW") {
		return Bound{Place: p.since(start), Kind: CurrentRow}
	}
	var offset Expr
	before, after := UnboundedPreceding, UnboundedFollowing
	if !p.accept("UNBOUNDED") {
		offset, before, after = p.exprAbove(precAnd), Preceding, Following
	}
	if p.expectAny("PRECEDING", "FOLLOWING") == "PRECEDING" {
		return Bound{Place: p.since(start), Kind: before, Offset: offset}
	}
	return Bound{Place: p.since(start), Kind: after, Offset: offset}
}
