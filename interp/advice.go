package interp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/dialect"
)

// withAdvice gives a next step to a mistake in Go, or to an unknown command, if
// the user seems to have meant a table, a command or another language.
func (s *Session) withAdvice(err error) error {
	mistake, ok := errors.AsType[*diag.Error](err)
	if !ok || !mistake.Span.Known() {
		return err
	}
	before, name, after := mistake.Span.Excerpt()
	_, isCommand := findCommand("%" + name)
	switch isUndefined := mistake.Message == "undefined: "+name; {
	case isUndefined && s.hasTable(name):
		mistake.Hint = fmt.Sprintf("%s is a table of SQL: write SELECT * FROM %[1]s; or in Go, tenv.Scan(%[1]q)", name)
	case isUndefined && isCommand && strings.TrimSpace(before+after) == "":
		mistake.Hint = "a command starts with %: %" + name
	default:
		if advice, ok := dialect.Go(mistake); ok {
			mistake.Hint = advice
		}
	}
	return err
}

// divisionAsComment finds a // that has an operand before it and a number after it.
func divisionAsComment(sql diag.Span) (diag.Span, bool) {
	text := sql.Text()
	for rest := text; rest != ""; rest = skipSQLToken(rest) {
		if !strings.HasPrefix(rest, "//") {
			continue
		}
		at, divisor := len(text)-len(rest), strings.TrimLeft(rest[len("//"):], " ")
		before := strings.TrimRight(text[:at], " ")
		hasOperand := wordStart(before, len(before)) < len(before) || strings.HasSuffix(before, ")")
		if number, _ := firstWord(divisor); hasOperand && number != "" && strings.Trim(number, "0123456789") == "" {
			return sql.Slice(at, at+len("//")), true
		}
	}
	return diag.Span{}, false
}
