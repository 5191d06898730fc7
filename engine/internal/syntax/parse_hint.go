package syntax

import "strings"

// hints parses the hint comments that come next.
func (p *parser) hints() []Hint {
	var hints []Hint
	for p.peek().Kind == HintToken {
		token := p.next()
		inner := &parser{subject: "hint"}
		inner.load(token.At.Slice(len("/*+"), len(token.Text())-len("*/")))
		hints = append(hints, commaList(inner, inner.hintEntry)...)
		if !inner.atEnd() {
			inner.expected("the end of the hint")
		}
		if inner.err != nil {
			p.stop(inner.err)
		}
	}
	return hints
}

func (p *parser) hintEntry() Hint {
	start := p.peek().At
	hint := Hint{Name: strings.ToUpper(p.anyIdent().Name)}
	if !p.accept("( )") && p.at("(") {
		if p.ahead(2).key == "=" {
			hint.Options = parenList(p, p.hintOption)
		} else {
			hint.Args = parenList(p, p.hintWord)
		}
	}
	hint.Place = p.since(start)
	return hint
}

func (p *parser) hintOption() Option {
	start := p.peek().At
	key := p.hintWord()
	keySpan := p.since(start).At
	p.expect("=")
	value := p.text("a value")
	return Option{Place: p.since(start), Key: key, KeySpan: keySpan, Value: value.Text, ValueSpan: value.At}
}

func (p *parser) hintWord() string {
	switch p.peek().Kind {
	case StringToken:
		return p.text("a name").Text
	case NumberToken:
		return p.next().Text()
	}
	return p.name("a name or a string").String()
}
