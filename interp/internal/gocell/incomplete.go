package gocell

import (
	"go/scanner"
	"go/token"
	"strings"
)

// Incomplete reports whether code stops in the middle of a statement, so that
// a prompt should ask for another line.
func Incomplete(code string) bool {
	var (
		s          scanner.Scanner
		unfinished bool
		depth      int
	)
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), func(_ token.Position, message string) {
		if strings.HasPrefix(message, "raw string literal not") || strings.HasPrefix(message, "comment not") {
			unfinished = true
		}
	}, 0)
	last := token.SEMICOLON
	for {
		_, tok, _ := s.Scan()
		switch tok {
		case token.EOF:
			return unfinished || depth > 0 || last != token.SEMICOLON && last != token.ILLEGAL
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if depth--; depth < 0 {
				return false
			}
		}
		last = tok
	}
}
