package jsonpath

import (
	"math/big"
	"strings"
)

type condition = func(Value) bool

func (p *parser) disjunction() condition {
	left := p.conjunction()
	if !p.take("||") {
		return left
	}
	right := p.disjunction()
	return func(v Value) bool { return left(v) || right(v) }
}

func (p *parser) conjunction() condition {
	left := p.test()
	if !p.take("&&") {
		return left
	}
	right := p.conjunction()
	return func(v Value) bool { return left(v) && right(v) }
}

// test reads a comparison, a path that must exist, a negation, or parentheses.
func (p *parser) test() condition {
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
	switch {
	case p.take("!"):
		inner := p.test()
		return func(v Value) bool { return !inner(v) }
	case p.take("("):
		inner := p.disjunction()
		p.expect(")")
		return inner
	}
	left := p.operand()
	for _, op := range []string{"==", "!=", "<=", ">=", "<", ">"} {
		if p.take(op) {
			right := p.operand()
			return func(v Value) bool { return compare(left(v), op, right(v)) }
		}
	}
	return func(v Value) bool { return left(v) != nil }
}

func (p *parser) operand() func(Value) Value {
	if p.take("@") {
		path := &Path{steps: p.steps(".[()] =!<>&|")}
		return func(v Value) Value { return new(Reader).Find(v, path) }
	}
	constant := node{kind: String, size: 1}
	if p.atQuote() {
		constant.text = p.quoted()
	} else if constant.kind, constant.text = bareValue(p.rest); constant.text == "" || !p.skip(constant.text) {
		p.fail()
	}
	value := Value{constant}
	return func(Value) Value { return value }
}

func compare(a Value, op string, b Value) bool {
	order, ok := orderOf(a, b)
	if op == "!=" {
		return !ok || order != 0
	}
	return ok && strings.Contains(op, [...]string{"<", "=", ">"}[order+1])
}

// orderOf compares two scalars of one kind.
func orderOf(a, b Value) (int, bool) {
	if a == nil || b == nil || a.Kind() != b.Kind() || !a.IsScalar() {
		return 0, false
	}
	if a.Kind() != Number {
		return strings.Compare(a[0].text, b[0].text), true
	}
	const precision = 256 // far more than any identifier or amount needs
	x, _, xErr := big.ParseFloat(a[0].text, 10, precision, big.ToNearestEven)
	y, _, yErr := big.ParseFloat(b[0].text, 10, precision, big.ToNearestEven)
	if xErr != nil || yErr != nil {
		return 0, false
	}
	return x.Cmp(y), true
}
