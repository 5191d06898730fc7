package interp

import (
	"errors"
	"go/token"
	"regexp"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// NeedsMore reports whether text stops in the middle of a statement, so that a
// prompt should ask for another line.
func NeedsMore(text string, onlySQL bool) bool { return isOpen(asTyped(text, onlySQL), onlySQL) }

func isOpen(code string, onlySQL bool) bool {
	statements, waiting := split(&diag.Source{Text: code}, onlySQL)
	return waiting.Known() || len(statements) > 0 && statements[len(statements)-1].open
}

// Malformed reports whether text has SQL that cannot be parsed, or Go whose
// brackets do not match. It runs nothing, and must not be called while a cell runs.
func (s *Session) Malformed(text string, onlySQL bool) bool {
	statements, _ := split(&diag.Source{Text: text}, onlySQL)
	for _, next := range statements {
		code := next.span.Text()
		if next.language == goCode && hasStrayToken(code) {
			return true
		}
		if next.language == sqlCode {
			if mistake, ok := errors.AsType[*diag.Error](s.tenv.SQLQuery(code).Err()); ok && mistake.Code == diag.Syntax {
				return true
			}
		}
	}
	return false
}

func hasStrayToken(code string) (found bool) {
	closers := map[token.Token]token.Token{token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE}
	var awaited []token.Token
	scanGo(code, func(_ int, tok token.Token, _ string) {
		switch last := len(awaited) - 1; {
		case closers[tok] != token.ILLEGAL:
			awaited = append(awaited, closers[tok])
		case last >= 0 && tok == awaited[last]:
			awaited = awaited[:last]
		case tok == token.ILLEGAL || tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE:
			found = true
		}
	})
	return found
}

// asTyped returns the code of a text that was copied with its prompts, or with the
// fence of a Markdown page. It leaves out the results between prompts.
func asTyped(text string, onlySQL bool) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if last := len(lines) - 1; last > 0 && strings.HasPrefix(lines[0], "```") && strings.TrimSpace(lines[last]) == "```" {
		return asTyped(strings.Join(lines[1:last], "\n"), onlySQL)
	}
	if !strings.HasPrefix(strings.TrimPrefix(lines[0], "[flink] "), "runnel> ") {
		return text
	}
	var code []string
	prompt := regexp.MustCompile(`^(\[flink\] )?(runnel| *\.\.\.)>( |$)`)
	// A table, a footer or an error starts the output. Any other line may be code, which must not be lost.
	output, inOutput := regexp.MustCompile(`^(┌|[\d,]+ \w+ · |cell \d+:\d+:\d+: )`), false
	for _, line := range lines {
		if at := prompt.FindStringIndex(line); at != nil {
			code, inOutput = append(code, line[at[1]:]), false
		} else if inOutput = inOutput || output.MatchString(line) && !isOpen(strings.Join(code, "\n"), onlySQL); !inOutput {
			code = append(code, line)
		}
	}
	return strings.Join(code, "\n")
}
