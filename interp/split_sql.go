package interp

import (
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/runnel/runnel/internal/diag"
)

const (
	queryWords = "SELECT WITH VALUES TABLE FROM"
	otherWords = "ADD ALTER ANALYZE ATTACH BEGIN CALL COMPILE COPY CREATE DELETE DESC DESCRIBE DROP END EXECUTE EXPLAIN INSERT LOAD MERGE " +
		"PIVOT PRAGMA REMOVE REPLACE RESET SET SHOW STOP SUMMARIZE TRUNCATE UNLOAD UNPIVOT UPDATE UPSERT USE"
)

func isWordPart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func firstWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, isWordPart)
	return text[:len(text)-len(rest)], rest
}

func among(words, word string) bool {
	return slices.Contains(strings.Fields(words), strings.ToUpper(word))
}

func isQuery(text string) bool {
	word, _ := firstWord(strings.TrimLeft(text, "( \t\r\n"))
	return among(queryWords, word)
}

// looksLikeSQL decides by a statement's first words. A word of SQL's is still Go
// if Go goes on from it: select {, set := 1, reset(), delete(m, k).
func looksLikeSQL(text string) bool {
	if strings.HasPrefix(text, "(") {
		return isQuery(text) && looksLikeSQL(strings.TrimLeft(text, "( \t\r\n"))
	}
	word, rest := firstWord(text)
	next := strings.TrimLeft(rest, " \t\r")
	upper := word == strings.ToUpper(word)
	switch {
	case strings.EqualFold(word, "select"):
		return !strings.HasPrefix(strings.TrimSpace(next), "{") && !strings.HasPrefix(next, ":=")
	case !among(queryWords, word) && !among(otherWords, word):
		return isMisspeltSQL(word, next)
	case next == "" || next[0] == '\n' || strings.HasPrefix(next, "//"):
		return upper || among("WITH CREATE INSERT EXPLAIN", word)
	case next[0] == '(':
		return upper || next != rest && (word != "copy" || isQuery(next))
	case strings.HasPrefix(next, "--") && next == rest && !upper:
		return false
	default:
		return startsOperand(next) || next[0] == ';' || strings.HasPrefix(next, "/*") || strings.HasPrefix(next, "-- ")
	}
}

func startsOperand(text string) bool {
	word, _ := firstWord(text)
	return word != "" || text != "" && strings.ContainsRune("'\"`$", rune(text[0]))
}

// isMisspeltSQL sends what cannot be Go, and is nearly SQL, to the parser that
// can say what was meant.
func isMisspeltSQL(word, next string) bool {
	if afterStar, ok := strings.CutPrefix(next, "*"); ok {
		from, _ := firstWord(strings.TrimSpace(afterStar))
		if !strings.EqualFold(from, "FROM") {
			return false
		}
	} else if !startsOperand(next) {
		return false
	}
	_, near := diag.Nearest(word, strings.Fields(queryWords+" "+otherWords))
	return near && len(word) > 3 && !token.IsKeyword(word)
}

// sqlLength returns the length of the SQL statement that text starts with,
// including its semicolon. It is open if the text ends before one.
func sqlLength(text string) (length int, open bool) {
	for {
		n, open := untilSemicolon(text[length:])
		part := strings.ToUpper(strings.TrimRight(skipTrivia(text[length:length+n]), "; \t\r\n"))
		length += n
		if open || n == 0 || part == "END" || !startsStatementSet(text) {
			return length, open
		}
	}
}

// startsStatementSet reports whether the statement goes on to an END, with
// semicolons between its inserts.
func startsStatementSet(text string) bool {
	const longestHead = 80
	words := strings.Fields(strings.ToUpper(text[:min(len(text), longestHead)]))
	at := slices.Index(words, "STATEMENT")
	return 0 < at && at < 4 && at+1 < len(words) && words[at+1] == "SET" && (words[0] == "EXECUTE" || words[0] == "EXPLAIN")
}

// untilSemicolon stops before a line that is a command too.
func untilSemicolon(text string) (length int, open bool) {
	for rest := text; rest != ""; rest = skipSQLToken(rest) {
		switch at := len(text) - len(rest); {
		case rest[0] == ';':
			return at + 1, false
		case rest[0] == '%' && startsLine(text, at) && startsWithCommand(rest) && !goesOnAsSQL(rest):
			return at, false
		}
	}
	return len(text), true
}

// startsWithCommand tells a command from the operator % at the start of a line.
func startsWithCommand(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	_, known := findCommand(strings.Fields(line)[0])
	return known || strings.HasPrefix(text, "%%")
}

// goesOnAsSQL reports whether a line such as "%step AS r" or "%step;" is a remainder by a
// column: no command takes a word of SQL's that follows an operand, and none needs a semicolon at once.
func goesOnAsSQL(text string) bool {
	_, rest := firstWord(text[1:])
	rest = strings.TrimSpace(rest)
	next, _ := firstWord(rest)
	return !strings.HasPrefix(text, "%%") && rest != "" &&
		(strings.ContainsRune(";,)=<>+*|", rune(rest[0])) || among("AS FROM WHERE AND OR GROUP ORDER HAVING LIMIT THEN ELSE END IS IN BETWEEN", next))
}

// skipSQLToken drops a quoted text, a comment, or else one byte.
func skipSQLToken(text string) string {
	for _, pair := range [][2]string{{"'", "'"}, {"`", "`"}, {`"`, `"`}, {"--", "\n"}, {"//", "\n"}, {"/*", "*/"}} {
		if inside, ok := strings.CutPrefix(text, pair[0]); ok {
			_, after, _ := strings.Cut(inside, pair[1])
			return after
		}
	}
	return text[1:]
}

// breaksOff reports whether a query that needs no semicolon plainly goes on: it
// leaves a parenthesis open, or ends in a comma or in a word that needs more.
func breaksOff(sql string) bool {
	sql = strings.TrimSpace(sql)
	last := sql[wordStart(sql, len(sql)):]
	return !strings.HasSuffix(sql, ";") && (len(openParentheses(sql)) > 0 || strings.HasSuffix(sql, ",") ||
		among("SELECT FROM WHERE BY HAVING JOIN ON AND OR AS", last))
}

// openParentheses returns the offsets of those that sql does not close.
func openParentheses(sql string) (open []int) {
	for rest := sql; rest != ""; rest = skipSQLToken(rest) {
		if rest[0] == '(' {
			open = append(open, len(sql)-len(rest))
		} else if rest[0] == ')' && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	return open
}
