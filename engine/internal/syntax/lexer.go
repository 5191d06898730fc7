package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runnel/runnel/internal/diag"
)

// TokenKind is the class of a token.
type TokenKind int

// The classes of token.
const (
	endToken        TokenKind = iota // follows the last token, in the parser alone
	WordToken                        // a keyword or an unquoted name
	QuotedNameToken                  // in backticks or double quotes
	StringToken                      // with any prefix, such as X or U&
	NumberToken
	ParamToken   // ${name}
	PunctToken   // an operator, a bracket or a separator
	HintToken    // /*+ ... */
	CommentToken // after -- or //, or in /* ... */
	InvalidToken // a character that SQL has no use for
)

// Token is a word, a literal or a sign.
type Token struct {
	Place
	Kind TokenKind
	// Unclosed marks a quote, comment or parameter that lacks its closing sign.
	Unclosed bool

	// key is a word in upper case or a sign, and empty for other tokens.
	key string
}

// Text returns the token as written.
func (t Token) Text() string { return t.At.Text() }

// Tokenize splits text into tokens, leaving out only white space. It accepts
// any text, however unfinished.
func Tokenize(text diag.Span) []Token {
	source := text.Text()
	tokens := make([]Token, 0, len(source)/5+1)
	for at := skipWhile(source, 0, isSpace); at < len(source); at = skipWhile(source, at, isSpace) {
		kind, size, closed := scan(source[at:])
		token := Token{Place: Place{text.Slice(at, at+size)}, Kind: kind, Unclosed: !closed}
		switch kind {
		case WordToken:
			token.key = strings.Map(upperASCII, token.Text())
		case PunctToken:
			token.key = token.Text()
		}
		tokens = append(tokens, token)
		at += size
	}
	return tokens
}

// scan measures the token that s starts with.
func scan(s string) (kind TokenKind, size int, closed bool) {
	first, width := utf8.DecodeRuneInString(s)
	switch {
	case strings.HasPrefix(s, "--"), strings.HasPrefix(s, "//"):
		return CommentToken, skipWhile(s, 0, func(r rune) bool { return r != '\n' && r != '\r' }), true
	case strings.HasPrefix(s, "/*"):
		return scanBlockComment(s)
	case strings.HasPrefix(s, "${"):
		return scanParam(s)
	case first == '`', first == '"':
		size, closed = scanQuoted(s, 0, false)
		return QuotedNameToken, size, closed
	case isDigit(first), first == '.' && len(s) > 1 && isDigit(rune(s[1])):
		return NumberToken, scanNumber(s), true
	case first == '\'', isWordStart(first):
		return scanWordOrString(s)
	case strings.ContainsRune("()[]{},;.+-*/%=<>|^?:!", first):
		return PunctToken, scanPunct(s), true
	}
	return InvalidToken, width, true
}

func scanBlockComment(s string) (kind TokenKind, size int, closed bool) {
	kind = CommentToken
	if strings.HasPrefix(s, "/*+") {
		kind = HintToken
	}
	body, _, closed := strings.Cut(s[len("/*"):], "*/")
	if !closed {
		return kind, len(s), false
	}
	return kind, len(body) + len("/**/"), true
}

func scanParam(s string) (kind TokenKind, size int, closed bool) {
	size = skipWhile(s, len("${"), func(r rune) bool { return isWordPart(r) || r == '.' || r == '-' })
	if strings.HasPrefix(s[size:], "}") {
		return ParamToken, size + 1, true
	}
	return ParamToken, size, false
}

// scanQuoted finds the end of the quotation that opens at s[open]. A doubled
// quote stands for itself.
func scanQuoted(s string, open int, backslashEscapes bool) (size int, closed bool) {
	quote := s[open]
	for i := open + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && backslashEscapes:
			i++
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
		default:
			return i + 1, true
		}
	}
	return len(s), false
}

func scanNumber(s string) int {
	end := skipWhile(s, 0, isDigit)
	if strings.HasPrefix(s[end:], ".") {
		end = skipWhile(s, end+1, isDigit)
	}
	if end == len(s) || s[end] != 'e' && s[end] != 'E' {
		return end
	}
	digits := end + 1
	if digits < len(s) && (s[digits] == '+' || s[digits] == '-') {
		digits++
	}
	if exponentEnd := skipWhile(s, digits, isDigit); exponentEnd > digits {
		return exponentEnd
	}
	return end
}

func scanWordOrString(s string) (kind TokenKind, size int, closed bool) {
	word := skipWhile(s, 0, isWordPart)
	quote := word
	if strings.HasPrefix(s[word:], "&'") {
		quote++
	}
	if strings.HasPrefix(s[quote:], "'") {
		if prefix := strings.ToUpper(s[:quote]); isStringPrefix(prefix) {
			size, closed = scanQuoted(s, quote, prefix == "E")
			return StringToken, size, closed
		}
	}
	return WordToken, word, true
}

func isStringPrefix(prefix string) bool {
	switch prefix {
	case "", "X", "E", "N", "U&", "_UTF8", "_UTF16", "_LATIN1":
		return true
	}
	return false
}

func scanPunct(s string) int {
	switch s[:min(2, len(s))] {
	case "<>", "<=", ">=", "!=", "||", "=>", "==", "::":
		return 2
	}
	return 1
}

// skipWhile returns the offset of the first character, from an offset on, that
// does not match.
func skipWhile(s string, from int, matches func(rune) bool) int {
	for i, r := range s[from:] {
		if !matches(r) {
			return from + i
		}
	}
	return len(s)
}

func isSpace(r rune) bool     { return unicode.IsSpace(r) || r == '\uFEFF' }
func isDigit(r rune) bool     { return '0' <= r && r <= '9' }
func isWordStart(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }
func isWordPart(r rune) bool  { return isWordStart(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// upperASCII leaves other letters alone, so that none turns into a keyword's.
func upperASCII(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r - 'a' + 'A'
	}
	return r
}
