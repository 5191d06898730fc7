package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// These limits keep the parser, and whatever recurses over its trees, far from
// the end of the stack.
const (
	maxDepth  = 500    // constructs within one another
	maxHeight = 20_000 // operators or joins applied one upon another
)

// Parse parses one statement, which may end with a semicolon. An error is a
// *diag.Error: Unsupported for a rare form of Flink's that has no node here,
// and otherwise Syntax.
func Parse(text diag.Span) (Statement, error) {
	return parseAll(text, "statement", func(p *parser) Statement {
		statement := p.statement()
		if p.accept(";") && !p.atEnd() {
			p.fail(p.peek().At, "expected one statement, but more follows the semicolon")
		}
		return statement
	})
}

// ParseExpr parses one expression.
func ParseExpr(text diag.Span) (Expr, error) {
	return parseAll(text, "expression", (*parser).expr)
}

// ParseType parses one data type.
func ParseType(text diag.Span) (*TypeName, error) {
	return parseAll(text, "type", (*parser).typeName)
}

func parseAll[T any](text diag.Span, subject string, parse func(*parser) T) (T, error) {
	p := &parser{subject: subject}
	p.load(text)
	result := parse(p)
	if !p.atEnd() {
		p.expected("the end of the " + subject)
	}
	if p.err != nil {
		var none T
		return none, p.err
	}
	return result, nil
}

// parser descends through the grammar without backtracking. It keeps its first
// error and from then on sees only the end of the text, so every rule winds up
// by itself; what the rules return after that is thrown away.
type parser struct {
	subject string // what the whole text should be
	input   diag.Span
	tokens  []Token // without comments; the last is an endToken
	closer  []int   // for each "(", the index of its ")", or of the endToken
	pos     int
	last    diag.Span // of the token consumed last
	err     *diag.Error

	depth, height int
	inMatch       bool // within MATCH_RECOGNIZE

	// These serve only to explain mistakes.
	tried     []string // the keywords looked for at pos
	bareAlias int      // the position after the latest alias without AS
	queryEnd  int      // the position after the latest query
}

// load makes text the input.
func (p *parser) load(text diag.Span) {
	tokens := slices.DeleteFunc(Tokenize(text), func(t Token) bool {
		return t.Kind == CommentToken && !t.Unclosed
	})
	end := text.Slice(0, 0)
	for i, token := range tokens {
		if token.Unclosed {
			tokens[i].Kind = InvalidToken
		}
		end.Start, end.End = token.At.End, token.At.End
	}
	tokens = append(tokens, Token{Place: Place{end}})
	p.input, p.tokens = text, tokens
	p.closer = matchParentheses(p.tokens)
	p.pos, p.bareAlias, p.queryEnd = 0, -1, -1
}

func matchParentheses(tokens []Token) []int {
	closer := make([]int, len(tokens))
	var open []int
	for i, token := range tokens {
		switch {
		case token.key == "(":
			closer[i] = len(tokens) - 1
			open = append(open, i)
		case token.key == ")" && len(open) > 0:
			closer[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
	return closer
}

func (p *parser) token(i int) Token { return p.tokens[min(i, len(p.tokens)-1)] }
func (p *parser) ahead(n int) Token { return p.token(p.pos + n) }
func (p *parser) peek() Token       { return p.tokens[p.pos] }
func (p *parser) atEnd() bool       { return p.peek().Kind == endToken }

func (p *parser) next() Token {
	token := p.peek()
	if !p.atEnd() {
		p.pos++
		p.last, p.tried = token.At, p.tried[:0]
	}
	return token
}

// since returns the place from start through the token consumed last.
func (p *parser) since(start diag.Span) Place { return Place{start.Through(p.last)} }

// at reports whether a phrase comes next: keywords and signs, parted by spaces.
func (p *parser) at(phrase string) bool {
	for n := 0; phrase != ""; n++ {
		var word string
		word, phrase, _ = strings.Cut(phrase, " ")
		if p.ahead(n).key != word {
			if n == 0 {
				p.tried = append(p.tried, word)
			}
			return false
		}
	}
	return true
}

// accept consumes a phrase if all of it comes next.
func (p *parser) accept(phrase string) bool {
	if !p.at(phrase) {
		return false
	}
	for range strings.Count(phrase, " ") + 1 {
		p.next()
	}
	return true
}

// begins consumes a phrase if its first word comes next, and then insists on
// the rest.
func (p *parser) begins(phrase string) bool {
	first, _, _ := strings.Cut(phrase, " ")
	if !p.at(first) {
		return false
	}
	p.expect(phrase)
	return true
}

func (p *parser) expect(phrase string) {
	for word := range strings.SplitSeq(phrase, " ") {
		if !p.accept(word) {
			p.expected(showKeyword(word))
		}
	}
}

// acceptAny consumes and returns the first of the phrases that comes next, or
// returns "".
func (p *parser) acceptAny(phrases ...string) string {
	for _, phrase := range phrases {
		if p.accept(phrase) {
			return phrase
		}
	}
	return ""
}

func (p *parser) expectAny(phrases ...string) string {
	phrase := p.acceptAny(phrases...)
	if phrase == "" {
		last := len(phrases) - 1
		p.expected(strings.Join(phrases[:last], ", ") + " or " + phrases[last])
	}
	return phrase
}

// commaList parses one or more items.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parenthesized parses something in parentheses.
func parenthesized[T any](p *parser, inner func() T) T {
	p.expect("(")
	result := inner()
	p.expect(")")
	return result
}

// parenList parses one or more items in parentheses.
func parenList[T any](p *parser, item func() T) []T {
	return parenthesized(p, func() []T { return commaList(p, item) })
}

// enter starts a rule that may recurse. Use it as defer p.leave(p.enter()).
func (p *parser) enter() (outerHeight int) {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.peek().At, "the %s is nested more than %d levels deep", p.subject, maxDepth).
			Hintf("move inner parts into views or a WITH clause")
	}
	outerHeight, p.height = p.height, 0
	return outerHeight
}

func (p *parser) leave(outerHeight int) {
	p.depth--
	p.height = max(p.height, outerHeight)
}

// grow notes that a loop put a new node on top of what it had parsed.
func (p *parser) grow() {
	if p.height++; p.height > maxHeight {
		p.fail(p.last, "the %s chains more than %d operations", p.subject, maxHeight).
			Hintf("split it into several steps")
	}
}

func isName(t Token) bool {
	return t.Kind == QuotedNameToken || t.Kind == WordToken && !isReserved(t.key)
}

// ident parses a name. what describes it, should it be missing.
func (p *parser) ident(what string) Ident {
	if !isName(p.peek()) {
		p.expectedName(what)
		return Ident{}
	}
	return p.anyIdent()
}

// anyIdent parses a name where even a reserved word can be nothing else.
func (p *parser) anyIdent() Ident {
	switch token := p.peek(); token.Kind {
	case WordToken:
		return Ident{Place: p.next().Place, Name: token.Text()}
	case QuotedNameToken:
		name := unquote(p.next().Text())
		if name == "" {
			p.fail(token.At, "a name cannot be empty").Hintf("an empty string is written ''")
		}
		return Ident{Place: token.Place, Name: name, Quoted: true}
	}
	p.expected("a name")
	return Ident{}
}

// name parses a dotted path, and stops before any final .* of it.
func (p *parser) name(what string) *Name {
	start := p.peek().At
	parts := []Ident{p.ident(what)}
	for !p.at(". *") && p.accept(".") {
		parts = append(parts, p.anyIdent())
	}
	return &Name{Place: p.since(start), Parts: parts}
}

func (p *parser) tableName() *Name  { return p.name("a table name") }
func (p *parser) columnPath() *Name { return p.name("a column name") }
func (p *parser) columnName() Ident { return p.ident("a column name") }

// integer parses a small whole number, such as a length.
func (p *parser) integer() int {
	token := p.peek()
	if token.Kind != NumberToken || numberKind(token.Text()) != IntegerLiteral {
		p.expected("a whole number")
		return 0
	}
	n, err := strconv.ParseInt(p.next().Text(), 10, 32)
	if err != nil {
		p.fail(token.At, "the number %s is too large here", token.Text())
	}
	return int(n)
}
