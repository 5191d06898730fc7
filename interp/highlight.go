package interp

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/assist"
)

// Token is a stretch of a cell that has a look of its own.
type Token struct {
	Start, End int
	// Class is "keyword", "string", "number", "comment", "command", "function",
	// "type" or "parameter".
	Class string
}

// Highlight returns the tokens of a cell, in order. Plain text has none.
func Highlight(text string, onlySQL bool) []Token {
	var h highlighter
	done := 0
	for _, r := range regions(text, onlySQL) {
		h.between(text[done:r.start], done)
		switch code := text[r.start:r.end]; r.language {
		case sqlCode:
			h.sql(code, r.start)
		case goCode:
			h.golang(code, r.start)
		default:
			h.add(r.start, len(strings.Fields(code)[0]), "command")
		}
		done = r.end
	}
	h.between(text[done:], done)
	return h.tokens
}

type highlighter struct{ tokens []Token }

func (h *highlighter) add(start, length int, class string) {
	if class != "" {
		h.tokens = append(h.tokens, Token{Start: start, End: start + length, Class: class})
	}
}

// between takes what lies outside statements: comments and %% lines.
func (h *highlighter) between(text string, offset int) {
	for line := range strings.Lines(text) {
		content := strings.Trim(line, "; \t\r\n")
		if start := offset + strings.Index(line, content); strings.HasPrefix(content, "%%") {
			h.add(start, len(content), "command")
		} else if content != "" {
			h.add(start, len(content), "comment")
		}
		offset += len(line)
	}
}

func (h *highlighter) sql(text string, offset int) {
	for rest := text; rest != ""; {
		word, after := firstWord(rest)
		class := ""
		switch {
		case word != "":
			class = sqlWordClass(word, after)
		case strings.HasPrefix(rest, "${"):
			_, after = firstWord(rest[2:])
			after, class = strings.TrimPrefix(after, "}"), "parameter"
		default:
			if after = skipSQLToken(rest); rest[0] == '\'' {
				class = "string"
			} else if len(rest)-len(after) > 1 && (rest[0] == '-' || rest[0] == '/') {
				class = "comment"
			}
		}
		h.add(offset+len(text)-len(rest), len(strings.TrimSuffix(rest[:len(rest)-len(after)], "\n")), class)
		rest = after
	}
}

func sqlWordClass(word, after string) string {
	switch upper := strings.ToUpper(word); {
	case '0' <= word[0] && word[0] <= '9':
		return "number"
	case slices.Contains(assist.SQLKeywords(), upper):
		return "keyword"
	case word == upper && slices.Contains(assist.SQLTypes(), word): // date and year are columns too
		return "type"
	case strings.HasPrefix(after, "("):
		return "function"
	default:
		return ""
	}
}

func (h *highlighter) golang(code string, offset int) {
	scanGo(code, func(start int, tok token.Token, text string) {
		class, end := "", min(start+len(text), len(code))
		switch _, isType := types.Universe.Lookup(text).(*types.TypeName); {
		case tok.IsKeyword() || tok == token.IDENT && (text == "true" || text == "false" || text == "nil"):
			class = "keyword"
		case tok == token.STRING || tok == token.CHAR:
			class = "string"
		case tok == token.COMMENT:
			class = "comment"
		case tok != token.IDENT && tok.IsLiteral():
			class = "number"
		case tok == token.IDENT && isType:
			class = "type"
		case tok == token.IDENT && strings.HasPrefix(code[end:], "("):
			class = "function"
		}
		h.add(offset+start, end-start, class)
	})
}
