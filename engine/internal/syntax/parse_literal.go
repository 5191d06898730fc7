package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/runnel/runnel/internal/diag"
)

func numberKind(text string) LiteralKind {
	switch {
	case strings.ContainsAny(text, "eE"):
		return DoubleLiteral
	case strings.Contains(text, "."):
		return DecimalLiteral
	}
	return IntegerLiteral
}

// number parses a number, with any minus before it.
func (p *parser) number() *Literal {
	start := p.peek().At
	text := p.acceptAny("-") + p.next().Text()
	return &Literal{Place: p.since(start), Kind: numberKind(text), Text: text}
}

func (p *parser) param() *Param {
	token := p.next()
	name := strings.TrimSuffix(strings.TrimPrefix(token.Text(), "${"), "}")
	if name == "" {
		p.fail(token.At, "this parameter has no name").Hintf("write it as ${name}")
	}
	return &Param{Place: token.Place, Name: name}
}

// text parses a string. what describes it, should it be missing.
func (p *parser) text(what string) *Literal {
	token := p.peek()
	if token.Kind != StringToken {
		err := p.expected(what + " in single quotes")
		if isName(token) || token.Kind == NumberToken {
			err.Hint = "put it between ' and '"
		}
		return &Literal{}
	}
	literal := p.stringLiteral()
	if literal.Kind != StringLiteral {
		p.fail(literal.At, "expected %s, but found a binary string", what)
	}
	return literal
}

// stringLiteral parses a string of characters or bytes, which may be continued
// on following lines.
func (p *parser) stringLiteral() *Literal {
	first := p.next()
	quoted := strings.TrimLeftFunc(first.Text(), func(r rune) bool { return r != '\'' })
	prefix := strings.ToUpper(strings.TrimSuffix(first.Text(), quoted))
	var body strings.Builder
	if prefix == "E" {
		body.WriteString(unescapeC(quoted[1 : len(quoted)-1]))
	} else {
		body.WriteString(unquote(quoted))
	}
	for p.continuesString() {
		body.WriteString(unquote(p.next().Text()))
	}

	literal := &Literal{Kind: StringLiteral, Text: body.String()}
	switch prefix {
	case "X":
		literal.Kind, literal.Text = BinaryLiteral, p.hexDigits(first.At, literal.Text)
	case "U&":
		literal.Text = p.unescapeUnicode(first.At, literal.Text)
	}
	literal.Place = p.since(first.At)
	return literal
}

func (p *parser) continuesString() bool {
	token := p.peek()
	if token.Kind != StringToken || token.Text()[0] != '\'' {
		return false
	}
	gap := diag.Span{Source: token.At.Source, Start: p.last.End, End: token.At.Start}
	return strings.ContainsAny(gap.Text(), "\r\n")
}

func (p *parser) hexDigits(span diag.Span, text string) string {
	digits := strings.Join(strings.Fields(text), "")
	if len(digits)%2 != 0 || strings.Trim(digits, "0123456789abcdefABCDEF") != "" {
		p.fail(span, "a binary string holds two hexadecimal digits for each byte, as in X'0AFF'")
	}
	return digits
}

// unescapeUnicode resolves the escapes of U&'...', after any UESCAPE clause.
func (p *parser) unescapeUnicode(span diag.Span, text string) string {
	escape := p.unicodeEscapeSign()
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, escape)
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		if after, doubled := strings.CutPrefix(rest, escape); doubled {
			out.WriteString(escape)
			text = after
			continue
		}
		r, after, ok := cutUTF16(rest, escape)
		if long, isLong := strings.CutPrefix(rest, "+"); isLong {
			r, after, ok = cutCode(long, 6, 16)
		}
		if !ok || !utf8.ValidRune(r) {
			p.fail(span, "this string has a malformed Unicode escape").
				Hintf("write four hexadecimal digits, as in %s00E9, or %s%s for the sign itself", escape, escape, escape)
			return ""
		}
		out.WriteRune(r)
		text = after
	}
}

func (p *parser) unicodeEscapeSign() string {
	if !p.accept("UESCAPE") {
		return `\`
	}
	if token := p.peek(); token.Kind == StringToken && token.Text()[0] == '\'' {
		sign := unquote(token.Text())
		if utf8.RuneCountInString(sign) == 1 && !strings.ContainsAny(sign, "0123456789abcdefABCDEF+\" \t\r\n") {
			p.next()
			return sign
		}
	}
	p.expected("one character in quotes, other than a hexadecimal digit, + or a space")
	return `\`
}

// cutCode reads a character's code from the start of s.
func cutCode(s string, digits, base int) (r rune, rest string, ok bool) {
	if len(s) < digits {
		return 0, s, false
	}
	code, err := strconv.ParseUint(s[:digits], base, 31)
	return rune(code), s[digits:], err == nil
}

// cutUTF16 reads four hexadecimal digits, and with them a second escape if the
// two are a surrogate pair.
func cutUTF16(s, escape string) (r rune, rest string, ok bool) {
	r, rest, ok = cutCode(s, 4, 16)
	if second, found := strings.CutPrefix(rest, escape); ok && found && utf16.IsSurrogate(r) {
		low, after, valid := cutCode(second, 4, 16)
		if pair := utf16.DecodeRune(r, low); valid && pair != utf8.RuneError {
			return pair, after, true
		}
	}
	return r, rest, ok
}

// unescapeC resolves the escapes of E'...'. As in Flink, an unknown escape
// stands for itself.
func unescapeC(text string) string {
	var out strings.Builder
	for text != "" {
		switch text[0] {
		case '\'': // the first of two
			out.WriteByte('\'')
			text = text[2:]
		case '\\':
			var r rune
			r, text = cutCEscape(text[1:])
			out.WriteRune(r)
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String()
}

// cutCEscape reads what follows a backslash.
func cutCEscape(s string) (rune, string) {
	if i := strings.IndexByte(`bfnrt\'`, s[0]); i >= 0 {
		return rune("\b\f\n\r\t\\'"[i]), s[1:]
	}
	var r rune
	var rest string
	var ok bool
	switch s[0] {
	case 'u':
		r, rest, ok = cutUTF16(s[1:], `\u`)
	case 'U':
		r, rest, ok = cutCode(s[1:], 8, 16)
	case 'x':
		r, rest, ok = cutCodeUpTo(s[1:], 2, 16)
	default:
		r, rest, ok = cutCodeUpTo(s, 3, 8)
	}
	if !ok {
		return '\\', s
	}
	return r, rest
}

func cutCodeUpTo(s string, digits, base int) (r rune, rest string, ok bool) {
	for ; digits > 0 && !ok; digits-- {
		r, rest, ok = cutCode(s, digits, base)
	}
	return r, rest, ok
}

// typedLiteral parses a type's name and a string, or returns nil if they do not
// come next.
func (p *parser) typedLiteral() Expr {
	start := p.peek().At
	kind := TimestampLTZLiteral
	if !p.accept("TIMESTAMP WITH LOCAL TIME ZONE") {
		if p.ahead(1).Kind != StringToken {
			return nil
		}
		switch p.acceptAny("DATE", "TIME", "TIMESTAMP", "DECIMAL") {
		case "DATE":
			kind = DateLiteral
		case "TIME":
			kind = TimeLiteral
		case "TIMESTAMP":
			kind = TimestampLiteral
		case "DECIMAL":
			return p.quotedDecimal(start)
		default:
			return nil
		}
	}
	text := p.text("a date or time").Text
	return &Literal{Place: p.since(start), Kind: kind, Text: text}
}

// quotedDecimal parses the string of DECIMAL '1.5'.
func (p *parser) quotedDecimal(start diag.Span) Expr {
	quoted := p.text("a number")
	text := strings.TrimPrefix(strings.TrimSpace(quoted.Text), "+")
	digits := strings.TrimPrefix(text, "-")
	switch {
	case !strings.ContainsAny(digits, "0123456789") || strings.HasPrefix(digits, ".e") || scanNumber(digits) != len(digits):
		p.fail(quoted.At, "expected a number in the quotes, as in DECIMAL '1.5'")
	case numberKind(digits) == DoubleLiteral:
		p.unsupported(quoted.At, "an exponent in a DECIMAL literal").Hintf("write out the digits")
	}
	return &Literal{Place: p.since(start), Kind: numberKind(digits), Text: text}
}

// jdbcEscape parses {d '...'}, {t '...'} and {ts '...'}.
func (p *parser) jdbcEscape() Expr {
	start := p.next().At
	if p.accept("FN") {
		p.unsupported(p.since(start).At, "JDBC's {fn ...} calls").Hintf("call the function directly")
	}
	kind := TimestampLiteral
	switch p.expectAny("D", "T", "TS") {
	case "D":
		kind = DateLiteral
	case "T":
		kind = TimeLiteral
	}
	text := p.text("a date or time").Text
	p.expect("}")
	return &Literal{Place: p.since(start), Kind: kind, Text: text}
}

func isIntervalUnit(t Token) bool {
	return slices.Contains(intervalUnits, strings.TrimSuffix(t.key, "S"))
}

// atInterval tells the keyword INTERVAL from a column of that name.
func (p *parser) atInterval() bool {
	i := p.pos + 1
	if key := p.token(i).key; key == "-" || key == "+" {
		i++
	}
	switch token := p.token(i); {
	case token.Kind == StringToken, token.Kind == NumberToken && i == p.pos+1:
		return true
	case token.key == "(":
		i = p.closer[i]
	case isName(token):
		for p.token(i+1).key == "." {
			i += 2
		}
	case token.Kind != NumberToken && token.Kind != ParamToken:
		return false
	}
	return isIntervalUnit(p.token(i + 1))
}

func (p *parser) interval() Expr {
	keyword := p.next()
	literal := &Interval{Negative: p.acceptAny("-", "+") == "-", Text: "1"}
	var count Expr
	switch token := p.peek(); {
	case token.Kind == StringToken:
		literal.Text = p.text("an interval").Text
	case token.Kind == NumberToken:
		literal.Text = p.next().Text()
	case token.Kind == ParamToken:
		count = p.param()
	case token.key == "(":
		count = parenthesized(p, p.expr)
	default:
		count = p.columnPath()
	}
	literal.Range = p.intervalRange()
	literal.Place = p.since(keyword.At)
	if count == nil {
		return literal
	}
	return p.operator(keyword.At, "*", keyword.At, count, literal)
}

func (p *parser) intervalRange() IntervalRange {
	start := p.peek().At
	r := IntervalRange{From: p.intervalUnit(), Precision: -1, Fraction: -1}
	r.To = r.From
	if p.accept("(") {
		r.Precision = p.integer()
		if r.From == "SECOND" && p.accept(",") {
			r.Fraction = p.integer()
		}
		p.expect(")")
	}
	// In FLOOR(t + INTERVAL '1' DAY TO MONTH), the TO is not the interval's.
	if p.at("TO") && isIntervalRange(r.From, plainUnit(p.ahead(1).key)) {
		p.next()
		r.To = p.intervalUnit()
		if r.To == "SECOND" && p.at("(") {
			r.Fraction = parenthesized(p, p.integer)
		}
	}
	r.Place = p.since(start)
	return r
}

func isIntervalRange(from, to string) bool {
	switch from {
	case "YEAR":
		return to == "MONTH"
	case "DAY", "HOUR", "MINUTE":
		return slices.Index(intervalUnits, to) > slices.Index(intervalUnits, from)
	}
	return false
}

func (p *parser) intervalUnit() string {
	token := p.peek()
	if isIntervalUnit(token) {
		return plainUnit(p.next().key)
	}
	err := p.expected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND")
	switch err.Hint = spellingHint(token, intervalUnits); {
	case plainUnit(token.key) == "MILLISECOND":
		err.Hint = "write a fraction of a second, as in INTERVAL '0.5' SECOND"
	case err.Hint == "":
		err.Hint = "the unit follows the quotes, as in INTERVAL '5' MINUTE"
	}
	return ""
}
