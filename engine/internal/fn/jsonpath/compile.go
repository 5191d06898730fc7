package jsonpath

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Compile reads a path: lax or strict, $, and then any of .name, ['name'], [n],
// [m, n], [m:n], *, .., .length() and [?(condition)].
func Compile(source string) (*Path, error) {
	path := new(Path)
	source = strings.TrimSpace(source)
	if mode, rest, ok := strings.Cut(source, " "); ok && (strings.EqualFold(mode, "lax") || strings.EqualFold(mode, "strict")) {
		path.Lax, source = strings.EqualFold(mode, "lax"), strings.TrimSpace(rest)
	}
	rest, rooted := strings.CutPrefix(source, "$")
	if !rooted {
		rest = "." + rest
	}
	p := parser{rest: rest}
	if path.steps = p.steps(".[( "); p.rest != "" {
		p.fail()
	}
	return path, p.err
}

type parser struct {
	rest  string
	err   error // the first mistake
	depth int
}

func (p *parser) fail() {
	switch {
	case p.err != nil:
	case p.rest == "":
		p.err = errors.New("the end comes too early")
	default:
		p.err = fmt.Errorf("%q is malformed or not supported", p.rest)
	}
	p.rest = ""
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// take is like skip, but passes spaces too.
func (p *parser) take(prefix string) bool {
	p.rest = strings.TrimLeft(p.rest, " ")
	return p.skip(prefix)
}

func (p *parser) expect(prefix string) {
	if !p.take(prefix) {
		p.fail()
	}
}

// steps reads as many steps as follow. A name ends at any of nameEnds.
func (p *parser) steps(nameEnds string) (steps []step) {
	for strings.HasPrefix(p.rest, ".") || strings.HasPrefix(p.rest, "[") {
		deep := p.skip("..")
		p.skip(".")
		s := p.step(nameEnds)
		s.deep = deep
		steps = append(steps, s)
	}
	return steps
}

func (p *parser) step(nameEnds string) step {
	switch {
	case p.skip("["):
		s := p.bracketed()
		p.expect("]")
		return s
	case p.skip("*"):
		return wildcardStep()
	case p.skip("length()"), p.skip("size()"):
		return lengthStep()
	}
	end := strings.IndexAny(p.rest+".", nameEnds)
	name := p.rest[:end]
	if p.rest = p.rest[end:]; name == "" {
		p.fail()
	}
	return memberStep(name)
}

func (p *parser) bracketed() step {
	switch {
	case p.take("*"):
		return wildcardStep()
	case p.take("?"):
		return filterStep(p.test())
	case p.atQuote():
		return p.members()
	}
	first, hasFirst := p.integer()
	if p.take(":") {
		end, hasEnd := p.integer()
		if !hasEnd {
			end = math.MaxInt
		}
		return sliceStep(first, end)
	}
	indexes, ok := []int{first}, hasFirst
	for ok && p.take(",") {
		first, ok = p.integer()
		indexes = append(indexes, first)
	}
	if !ok {
		p.fail()
	}
	return indexStep(indexes)
}

func (p *parser) members() step {
	names := []string{p.quoted()}
	for p.take(",") {
		if p.rest = strings.TrimLeft(p.rest, " "); !p.atQuote() {
			p.fail()
		}
		names = append(names, p.quoted())
	}
	if len(names) == 1 {
		return memberStep(names[0])
	}
	if strings.TrimSpace(p.rest) != "]" { // further steps would apply to each member
		p.fail()
	}
	return selectionStep(names)
}

func (p *parser) integer() (int, bool) {
	start := strings.TrimLeft(p.rest, " ")
	rest, _ := skipDigits(strings.TrimPrefix(start, "-"))
	n, err := strconv.ParseInt(start[:len(start)-len(rest)], 10, 32)
	if err == nil {
		p.rest = rest
	}
	return int(n), err == nil
}

func (p *parser) atQuote() bool {
	return strings.HasPrefix(p.rest, "'") || strings.HasPrefix(p.rest, `"`)
}

func (p *parser) quoted() string {
	var name []byte
	for i := 1; i < len(p.rest); i++ {
		if p.rest[i] == p.rest[0] {
			p.rest = p.rest[i+1:]
			return string(name)
		}
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		}
		name = append(name, p.rest[i])
	}
	p.fail()
	return ""
}
