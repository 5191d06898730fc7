package syntax

import "github.com/runnel/runnel/internal/diag"

// matchRecognize parses what follows MATCH_RECOGNIZE.
func (p *parser) matchRecognize(start diag.Span, table TableExpr) TableExpr {
	outer := p.inMatch
	p.inMatch = true
	m := &MatchRecognize{Table: table}
	p.expect("(")
	if p.begins("PARTITION BY") {
		m.PartitionBy = p.partitionKeys()
	}
	if p.begins("ORDER BY") {
		m.OrderBy = commaList(p, p.orderItem)
	}
	if p.accept("MEASURES") {
		m.Measures = commaList(p, p.measure)
	}
	if !p.begins("ONE ROW PER MATCH") {
		m.AllRows = p.begins("ALL ROWS PER MATCH")
	}
	if p.at("AFTER") {
		m.Skip = p.afterSkip()
	}
	p.expect("PATTERN")
	m.Pattern = parenthesized(p, p.pattern)
	if p.accept("WITHIN") {
		m.Within = p.expr()
	}
	if p.accept("SUBSET") {
		m.Subsets = commaList(p, p.subset)
	}
	p.expect("DEFINE")
	m.Defines = commaList(p, p.define)
	p.expect(")")
	m.Place = p.since(start)
	p.inMatch = outer
	return m
}

func (p *parser) patternVariable() Ident { return p.ident("a pattern variable") }

func (p *parser) measure() SelectItem {
	start := p.peek().At
	e := p.expr()
	p.expect("AS")
	alias := p.columnName()
	return SelectItem{Place: p.since(start), Expr: e, Alias: alias}
}

func (p *parser) afterSkip() *AfterSkip {
	start := p.peek().At
	p.expect("AFTER MATCH SKIP")
	skip := &AfterSkip{Kind: SkipToLast}
	switch {
	case p.begins("PAST LAST ROW"):
		skip.Kind = SkipPastLastRow
	case p.accept("TO NEXT ROW"):
		skip.Kind = SkipToNextRow
	default:
		p.expect("TO")
		// FIRST or LAST just before PATTERN is the variable's name.
		if p.ahead(2).key != "(" && p.acceptAny("FIRST", "LAST") == "FIRST" {
			skip.Kind = SkipToFirst
		}
		skip.Variable = p.patternVariable()
	}
	skip.Place = p.since(start)
	return skip
}

func (p *parser) subset() Subset {
	start := p.peek().At
	name := p.patternVariable()
	p.expect("=")
	variables := parenList(p, p.patternVariable)
	return Subset{Place: p.since(start), Name: name, Variables: variables}
}

func (p *parser) define() Define {
	start := p.peek().At
	variable, cond := p.patternVariable(), p.exprAfter("AS")
	return Define{Place: p.since(start), Variable: variable, Cond: cond}
}

func (p *parser) pattern() *Pattern {
	defer p.leave(p.enter())
	start := p.peek().At
	choices := []*Pattern{p.patternSequence()}
	for p.accept("|") {
		choices = append(choices, p.patternSequence())
	}
	return p.patternOf(start, PatternAlternation, choices)
}

func (p *parser) patternSequence() *Pattern {
	start := p.peek().At
	steps := []*Pattern{p.patternRepeat()}
	for isName(p.peek()) || p.at("(") || p.at("{ -") || p.at("^") {
		steps = append(steps, p.patternRepeat())
	}
	return p.patternOf(start, PatternSequence, steps)
}

// patternOf groups the items, unless there is only one.
func (p *parser) patternOf(start diag.Span, kind PatternKind, items []*Pattern) *Pattern {
	if len(items) == 1 {
		return items[0]
	}
	return &Pattern{Place: p.since(start), Kind: kind, Items: items}
}

func (p *parser) patternRepeat() *Pattern {
	start := p.peek().At
	item := p.patternPrimary()
	repeat := &Pattern{Kind: PatternRepeat, Items: []*Pattern{item}, Max: -1}
	switch {
	case p.accept("*"):
	case p.accept("+"):
		repeat.Min = 1
	case p.accept("?"):
		repeat.Max = 1
	case !p.at("{ -") && p.accept("{"):
		p.patternBounds(repeat)
	default:
		return item
	}
	repeat.Reluctant = p.accept("?")
	repeat.Place = p.since(start)
	return repeat
}

// patternBounds parses the rest of {n}, {n,}, {,m} or {n,m}.
func (p *parser) patternBounds(repeat *Pattern) {
	if !p.at(",") {
		repeat.Min = p.integer()
	}
	if !p.accept(",") {
		repeat.Max = repeat.Min
	} else if !p.at("}") {
		repeat.Max = p.integer()
	}
	p.expect("}")
}

func (p *parser) patternPrimary() *Pattern {
	start := p.peek().At
	pattern := &Pattern{}
	switch {
	case p.at("("):
		return parenthesized(p, p.pattern)
	case p.accept("^"):
		pattern.Kind = PatternStart
	case p.accept("$"):
		pattern.Kind = PatternEnd
	case p.accept("{ -"):
		pattern.Kind, pattern.Items = PatternExclude, []*Pattern{p.pattern()}
		p.expect("- }")
	case p.at("PERMUTE ("):
		p.next()
		pattern.Kind, pattern.Items = PatternPermute, parenList(p, p.pattern)
	default:
		pattern.Kind, pattern.Variable = PatternVariable, p.patternVariable()
	}
	pattern.Place = p.since(start)
	return pattern
}
