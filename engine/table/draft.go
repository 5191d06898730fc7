package table

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/syntax"
)

// draft is an unfinished statement, which the parser would refuse. It finds its
// way by keywords and parentheses alone.
type draft struct {
	text string
	// tokens lacks comments, and the token that is being typed. That would
	// stand at index at.
	tokens []syntax.Token
	at     int
}

// word returns a token in upper case, or "" if there is none at i.
func (d draft) word(i int) string {
	if i < 0 || i >= len(d.tokens) {
		return ""
	}
	return strings.ToUpper(d.tokens[i].Text())
}

func (d draft) is(i int, words string) bool { return slices.Contains(strings.Fields(words), d.word(i)) }

// between returns the text of the tokens from first up to end.
func (d draft) between(first, end int) string {
	if end = min(end, len(d.tokens)); first >= end {
		return ""
	}
	return d.text[d.tokens[first].Span().Start:d.tokens[end-1].Span().End]
}

// next returns the index after the token at i, or after its parentheses.
func (d draft) next(i int) int {
	for depth := 0; i < len(d.tokens); {
		switch d.word(i) {
		case "(":
			depth++
		case ")":
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// opening returns the parenthesis that is open before index i, or -1.
func (d draft) opening(i int) int {
	for depth := 0; i > 0; {
		switch i--; d.word(i) {
		case ")":
			depth++
		case "(":
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// latest returns the last of some words before index end, among the tokens in
// the same parentheses, or -1.
func (d draft) latest(end int, words string) int {
	found := -1
	for i := d.opening(end) + 1; i < end; i = d.next(i) {
		if d.is(i, words) {
			found = i
		}
	}
	return found
}

const afterFrom = "WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH WINDOW QUALIFY UNION INTERSECT EXCEPT ; )"

// clause returns the first word of the clause that the cursor is directly in.
// The FROM of EXTRACT(YEAR FROM t) is none.
func (d draft) clause() string {
	if d.latest(d.at, "SELECT") < 0 {
		return ""
	}
	return d.word(d.latest(d.at, "SELECT FROM "+afterFrom))
}

// qualifier returns the a.b. before the cursor.
func (d draft) qualifier() string {
	first := d.at
	for first >= 2 && d.word(first-1) == "." {
		first -= 2
	}
	return d.between(first, d.at)
}

// fromItems returns the text of each table in the FROM of the innermost SELECT
// around the cursor.
func (d draft) fromItems() []string {
	if d.word(d.at-1) == "(" && d.word(d.at-2) == "DESCRIPTOR" && d.word(d.at-5) == "TABLE" {
		return []string{d.between(d.at-4, d.at-3)}
	}
	i := -1
	for end := d.at; i < 0 && end >= 0; end = d.opening(end) {
		i = d.latest(end, "SELECT")
	}
	if i < 0 {
		return nil
	}
	for i < len(d.tokens) && !d.is(i, "FROM "+afterFrom) {
		i = d.next(i)
	}
	if !d.is(i, "FROM") { // a parenthesis that is not closed yet may have hidden it
		for i = d.at; i < len(d.tokens) && !d.is(i, "FROM "+afterFrom); {
			i = d.next(i)
		}
	}
	var items []string
	for d.is(i, "FROM JOIN ,") {
		first := i + 1
		for i = first; i < len(d.tokens) && !d.is(i, "JOIN , ON USING LEFT RIGHT FULL INNER CROSS NATURAL "+afterFrom); {
			i = d.next(i)
		}
		items = append(items, d.between(first, i))
		for i < len(d.tokens) && !d.is(i, "JOIN , "+afterFrom) {
			i = d.next(i)
		}
	}
	return items
}

// withTables calls visit for each table of a leading WITH that ends before the
// cursor, with the index of its name and that after its query.
func (d draft) withTables(visit func(name, end int)) {
	for i := 0; i == 0 && d.word(i) == "WITH" || i > 0 && d.word(i) == ","; {
		name := i + 1
		for i = name; i < len(d.tokens) && d.word(i) != "AS"; {
			i = d.next(i)
		}
		if i = d.next(i + 1); i > d.at || d.word(i-1) != ")" {
			return
		}
		visit(name, i)
	}
}

func (d draft) withNames() (names []string) {
	d.withTables(func(name, _ int) { names = append(names, d.tokens[name].Text()) })
	return names
}

func (d draft) withClause() (clause string) {
	d.withTables(func(_, end int) { clause = d.between(0, end) })
	return clause
}
