package check

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// A cell is parsed as two files: one with its statements blanked out, and one
// with its declarations blanked out. Both have a prefix of the same length, so
// a position in either maps straight back to the cell.
const (
	declarationsPrefix = "package main;         "
	statementsPrefix   = "package main;func _(){"
)

type lexeme struct {
	token  token.Token
	text   string
	offset int
}

func scan(code string) (lexemes []lexeme) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, 0)
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return lexemes
		}
		lexemes = append(lexemes, lexeme{tok, text, file.Offset(pos)})
	}
}

func (l lexeme) nesting() int {
	switch l.token {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// chunk is the lexemes up to a semicolon outside all brackets.
type chunk []lexeme

func (c chunk) is(tokens ...token.Token) bool {
	return len(c) >= len(tokens) && slices.EqualFunc(c[:len(tokens)], tokens, func(l lexeme, t token.Token) bool { return l.token == t })
}

func (c chunk) isDeclaration() bool {
	if c.is(token.FUNC, token.LPAREN) {
		// A method's name and parameters follow its receiver. No literal looks so.
		end := slices.IndexFunc(c, func(l lexeme) bool { return l.token == token.RPAREN })
		return c[end+1:].is(token.IDENT, token.LPAREN) || c[end+1:].is(token.IDENT, token.LBRACK, token.IDENT, token.IDENT)
	}
	return c.is(token.IMPORT) || c.is(token.TYPE) || c.is(token.CONST) || c.is(token.FUNC, token.IDENT)
}

func (c *Cell) split() (chunks []chunk, err error) {
	lexemes := scan(c.Span.Text())
	var open []lexeme
	start := 0
	for i, l := range lexemes {
		switch {
		case l.nesting() > 0:
			open = append(open, l)
		case l.nesting() < 0 && len(open) == 0:
			return nil, diag.Errorf(c.Span.Slice(l.offset, l.offset+1), diag.Syntax, "this %s closes nothing", l.token)
		case l.nesting() < 0:
			open = open[:len(open)-1]
		}
		if len(open) == 0 && l.token == token.SEMICOLON || i == len(lexemes)-1 {
			chunks = append(chunks, lexemes[start:i+1])
			start = i + 1
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		err = diag.Errorf(c.Span.Slice(last.offset, last.offset+1), diag.Syntax, "this %s is never closed", last.token)
	}
	return chunks, err
}

// isProgram reports whether the chunks are those of a Go file, whose variables
// are set in the order of their dependencies and whose main is run.
func isProgram(chunks []chunk) bool {
	marked := false
	for _, c := range chunks {
		if c.is(token.PACKAGE) || c.is(token.FUNC, token.IDENT) && c[1].text == "main" {
			marked = true
		} else if !c.isDeclaration() && !c.is(token.VAR) && !c.is(token.SEMICOLON) {
			return false
		}
	}
	return marked
}

// parse fills in the cell's two files, as far as it can even if it fails.
func (c *Cell) parse() error {
	chunks, unbalanced := c.split()
	c.program = isProgram(chunks)
	code := c.Span.Text()
	declarations, statements := []byte(code), []byte(code)
	for i, part := range chunks {
		start, end := part[0].offset, len(code)
		if i+1 < len(chunks) {
			end = chunks[i+1][0].offset
		}
		isPackage := part.is(token.PACKAGE, token.IDENT, token.SEMICOLON)
		isDeclaration := c.program || part.isDeclaration()
		if isPackage || isDeclaration {
			blank(statements[start:end])
		}
		if isPackage || !isDeclaration {
			blank(declarations[start:end])
		}
	}
	var problems [2]error
	c.declarations, problems[0] = c.parseFile(declarationsPrefix + string(declarations))
	c.statements, problems[1] = c.parseFile(statementsPrefix + string(statements) + "\n}")
	err := earliest(problems[:])
	if unbalanced != nil && (err == nil || len(chunks) == 0 || startOf(err) >= c.Span.Start+len(strings.TrimSpace(code))) {
		return unbalanced
	}
	return err
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

func (c *Cell) parseFile(text string) (*ast.File, error) {
	file, err := parser.ParseFile(library.Files, "", text, parser.SkipObjectResolution)
	list, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return file, err
	}
	start := c.clamp(list[0].Pos.Offset)
	return file, diag.Errorf(c.Span.Slice(start, c.wordEnd(start)), diag.Syntax, "%s", c.syntaxMessage(list[0].Msg, start))
}

// syntaxMessage hides the brace that closes the statements' wrapper.
func (c *Cell) syntaxMessage(message string, offset int) string {
	if offset == len(c.Span.Text()) {
		return strings.Replace(message, "found '}'", "found the end of the cell", 1)
	}
	return message
}

// clamp turns an offset in one of the files into one in the cell.
func (c *Cell) clamp(offset int) int {
	return max(0, min(offset-len(statementsPrefix), len(c.Span.Text())))
}

// wordEnd returns the end of the word or character at an offset in the cell.
func (c *Cell) wordEnd(offset int) int {
	rest := c.Span.Text()[offset:]
	end := strings.IndexFunc(rest, func(r rune) bool { return !IsNameRune(r) })
	if end < 0 {
		end = len(rest)
	}
	if end == 0 && rest != "" && rest[0] < 0x80 && rest[0] != '\n' {
		end = 1
	}
	return offset + end
}

func (c *Cell) offset(pos token.Pos) int { return c.clamp(library.Files.File(pos).Offset(pos)) }

// SpanOf returns the part of the cell between two positions.
func (c *Cell) SpanOf(start, end token.Pos) diag.Span {
	if !start.IsValid() || end < start {
		return c.Span
	}
	from := c.offset(start)
	return c.Span.Slice(from, min(from+int(end-start), len(c.Span.Text())))
}

func startOf(err error) int {
	if known, ok := errors.AsType[*diag.Error](err); ok {
		return known.Span.Start
	}
	return 0
}

func earliest(problems []error) (first error) {
	for _, err := range problems {
		if err != nil && (first == nil || startOf(err) < startOf(first)) {
			first = err
		}
	}
	return first
}

// Compare tells whether the cell lies before a position, around it or after it.
func (c *Cell) Compare(pos token.Pos) int {
	switch {
	case c.statements.FileEnd < pos:
		return -1
	case c.declarations.FileStart > pos:
		return 1
	default:
		return 0
	}
}
