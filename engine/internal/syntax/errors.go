package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// recorded is an error that the parser has already dealt with. The rule that
// raised it may add a hint, but need not pass it on.
type recorded diag.Error

func (r *recorded) Hintf(format string, args ...any) { r.Hint = fmt.Sprintf(format, args...) }

// fail records a syntax error, unless an earlier one stands. The caller may add
// a hint to the result either way.
func (p *parser) fail(span diag.Span, format string, args ...any) *recorded {
	return p.stop(diag.Errorf(span, diag.Syntax, format, args...))
}

// unsupported refuses valid Flink SQL that the tree cannot hold.
func (p *parser) unsupported(span diag.Span, what string) *recorded {
	return p.stop(diag.Errorf(span, diag.Unsupported, "runnel does not support %s", what))
}

// refuse reports any of the phrases as unsupported, if it comes next.
func (p *parser) refuse(prefix string, phrases ...string) {
	start := p.peek().At
	if phrase := p.acceptAny(phrases...); phrase != "" {
		p.unsupported(p.since(start).At, prefix+phrase).Hint = foreignWordHint(phrase)
	}
}

func (p *parser) stop(err *diag.Error) *recorded {
	if p.err == nil {
		p.err = err
	}
	p.pos = len(p.tokens) - 1
	return (*recorded)(err)
}

// expected fails at the next token, or at an earlier one that is more likely
// to blame.
func (p *parser) expected(what string) *recorded {
	if p.err != nil {
		return &recorded{}
	}
	token := p.peek()
	if token.Kind == InvalidToken {
		return p.stop(invalidToken(token))
	}
	if err := p.earlierMistake(what); err != nil {
		return p.stop(err)
	}
	hint := p.hint()
	err := p.fail(token.At, "expected %s, but found %s", what, p.describe(token))
	if strings.HasPrefix(what, "the end") {
		// Much else could have followed, so naming only the end would mislead.
		err.Message = "did not expect " + p.describe(token) + " here"
	}
	err.Hint = hint
	return err
}

// expectedName is expected, for a place where a name would do.
func (p *parser) expectedName(what string) {
	token, after := p.peek(), p.ahead(1)
	usedAsName := after.Kind == endToken || after.key == "FROM" || isTypeWord(after.key) ||
		after.Kind == PunctToken && after.key != "("
	if isReserved(token.key) && usedAsName && p.dialectHint() == "" {
		p.fail(token.At, "expected %s, but found the keyword %s", what, token.key).
			Hintf("to use it as a name, write %s", QuoteName(token.Text()))
		return
	}
	p.expected(what)
}

func (p *parser) describe(token Token) string {
	const longest = 30
	text := token.Text()
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	switch token.Kind {
	case endToken:
		return "the end of the " + p.subject
	case StringToken:
		return "a string"
	case HintToken:
		return "a hint"
	}
	return strconv.Quote(text)
}

func showKeyword(word string) string {
	if isWordStart(rune(word[0])) {
		return word
	}
	return strconv.Quote(word)
}

// invalidToken explains a token that no rule accepts.
func invalidToken(token Token) *diag.Error {
	text := token.Text()
	failure := func(size int, message string) *diag.Error {
		return diag.Errorf(token.At.Slice(0, size), diag.Syntax, "%s", message)
	}
	switch {
	case !token.Unclosed:
		err := failure(len(text), fmt.Sprintf("unexpected character %q", text))
		err.Hint = signHint(text)
		return err
	case strings.HasPrefix(text, "/*"):
		return failure(2, "this comment is never closed").Hintf("end it with */")
	case strings.HasPrefix(text, "${"):
		return failure(len(text), "this parameter is never closed").Hintf("write it as ${name}")
	case text[0] == '`', text[0] == '"':
		return failure(1, "this quoted name is never closed").Hintf("end it with %c", text[0])
	}
	return failure(strings.IndexByte(text, '\'')+1, "this string is never closed").
		Hintf("end it with ', and write a quote within it as ''")
}

// wordsAfterOperand are the keywords that pass for an alias when misspelt.
var wordsAfterOperand = []string{
	"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "JOIN", "LEFT", "RIGHT", "INNER",
	"CROSS", "UNION", "EXCEPT", "INTERSECT", "WINDOW", "QUALIFY", "AND", "BETWEEN", "LIKE", "OVER",
}

// earlierMistake finds a cause that lies before the next token.
func (p *parser) earlierMistake(what string) *diag.Error {
	if p.pos == 0 {
		return nil
	}
	before, token := p.tokens[p.pos-1], p.peek()
	finished := token.Kind == endToken || token.key == ";"
	switch {
	case finished && what == showKeyword(")"):
		return diag.Errorf(p.unclosedParenthesis(), diag.Syntax, "this parenthesis is never closed").
			Hintf(`add the missing ")"`)
	case before.key == "," && (finished || endsList(token.key)):
		return diag.Errorf(before.At, diag.Syntax, "expected %s after the comma, but found %s", what, p.describe(token)).
			Hintf("remove the comma")
	case p.bareAlias == p.pos && startsExpr(token) || before.Kind == WordToken && token.key == "BY":
		return aliasMistake(before)
	}
	return nil
}

// aliasMistake explains a word that was taken for an alias but is likely none.
func aliasMistake(alias Token) *diag.Error {
	hint := foreignWordHint(alias.key)
	if hint == "" {
		hint = spellingHint(alias, wordsAfterOperand)
	}
	if hint == "" {
		return nil
	}
	return diag.Errorf(alias.At, diag.Syntax, "unexpected word %q", alias.Text()).Hintf("%s", hint)
}

func endsList(key string) bool {
	switch key {
	case ")", "]", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "UNION":
		return true
	}
	return false
}

// unclosedParenthesis returns the innermost "(" that is open at the next token.
func (p *parser) unclosedParenthesis() diag.Span {
	for i := p.pos - 1; i >= 0; i-- {
		if p.closer[i] >= p.pos {
			return p.tokens[i].At
		}
	}
	return p.peek().At
}

// hint guesses why the next token is out of place.
func (p *parser) hint() string {
	token := p.peek()
	switch {
	case token.Kind == HintToken:
		return "a hint goes right after SELECT or a table's name"
	case p.dialectHint() != "":
		return p.dialectHint()
	case token.key == ")" && !slices.Contains(p.closer, p.pos):
		return "no parenthesis is open here"
	case (token.key == "." || token.key == "(" || token.key == ":") && p.bareAlias == p.pos && startsLine(p.tokens[p.pos-1]):
		return "is a semicolon missing before this line?"
	case token.Kind == PunctToken:
		return signHint(token.key)
	}
	if open := slices.Index(p.closer, len(p.tokens)-1); open >= 0 && open < p.pos && slices.Contains(p.tried, ")") {
		line, column := p.tokens[open].At.Position()
		return fmt.Sprintf("the parenthesis at %d:%d is never closed", line, column)
	}
	if hint := clauseOrderHint(token.key); hint != "" && p.queryEnd == p.pos {
		return hint
	}
	if hint := spellingHint(token, p.tried); hint != "" {
		return hint
	}
	if slices.Contains(p.tried, ",") && startsExpr(token) {
		return "is a comma or an operator missing before it?"
	}
	return ""
}

func startsLine(token Token) bool {
	before, _, _ := token.At.Excerpt()
	return strings.TrimSpace(before) == ""
}

func spellingHint(token Token, keywords []string) string {
	const shortest = 3 // any shorter word is near some keyword
	if token.Kind != WordToken || len(token.key) < shortest || isReserved(token.key) {
		return ""
	}
	if near, ok := diag.Nearest(token.key, keywords); ok && near != token.key {
		return "did you mean " + near + "?"
	}
	return ""
}

func clauseOrderHint(word string) string {
	switch word {
	case "FROM", "JOIN", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "OFFSET":
		return "clauses come once each, in the order SELECT, FROM, JOIN, WHERE, GROUP BY, HAVING, WINDOW, QUALIFY, ORDER BY, LIMIT, OFFSET"
	case "UNION", "INTERSECT", "EXCEPT":
		return "put a query with its own ORDER BY or LIMIT in parentheses"
	case "SELECT":
		return "is a semicolon missing before it?"
	}
	return ""
}
