package interp

import (
	"cmp"
	"go/scanner"
	"go/token"
	"strings"
	"unicode"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell"
)

// language is what a statement is written in.
type language uint8

const (
	goCode language = iota
	sqlCode
	command
)

// statement is a SQL statement, a command, or a run of Go lines.
type statement struct {
	language language
	span     diag.Span
	// bindTo is the name after %%sql.
	bindTo diag.Span
	// background is the %%bg that applies to the statement.
	background diag.Span
	// open is set if more text could continue the statement.
	open        bool
	endsSession bool
}

// splitter cuts a cell or a script into statements.
type splitter struct {
	rest diag.Span
	// onlySQL takes all that is no command for SQL, unless %%go says otherwise.
	onlySQL bool

	// What the %% lines so far ask of the next statement.
	forced     *language
	forcedBy   diag.Span
	bindTo     diag.Span
	background diag.Span
}

// split also returns the %% line that still waits for its statement, if any.
func split(source *diag.Source, onlySQL bool) (statements []statement, waiting diag.Span) {
	s := splitter{rest: source.Whole(), onlySQL: onlySQL}
	for {
		s.advance(len(s.rest.Text()) - len(skipTrivia(s.rest.Text())))
		if s.rest.Text() == "" {
			return statements, cmp.Or(s.bindTo, s.background, s.forcedBy)
		}
		if !s.directive() {
			statements = append(statements, s.next())
		}
	}
}

// advance moves on by n bytes, and returns them.
func (s *splitter) advance(n int) diag.Span {
	taken := s.rest.Slice(0, n)
	s.rest = s.rest.Slice(n, len(s.rest.Text()))
	return taken
}

// directive reads a line that says how to take what follows, if one is next.
func (s *splitter) directive() bool {
	line, _, _ := strings.Cut(s.rest.Text(), "\n")
	words := strings.Fields(line)
	switch name := s.rest.Slice(0, len(words[0])); {
	case words[0] == "%%" && len(words) == 1:
	case words[0] == "%%go" && len(words) == 1:
		s.forced, s.forcedBy = new(goCode), name
	case words[0] == "%%bg" && len(words) == 1:
		s.background = name
	case words[0] == "%%sql" && len(words) <= 2:
		if s.forced, s.forcedBy = new(sqlCode), name; len(words) == 2 {
			at := strings.LastIndex(line, words[1])
			s.bindTo = s.rest.Slice(at, at+len(words[1]))
		}
	default:
		return false
	}
	s.advance(len(line))
	return true
}

func (s *splitter) next() statement {
	text := s.rest.Text()
	next := statement{background: s.background}
	var length int
	switch {
	case text[0] == '%' || s.forced == nil && startsWithShorthand(text):
		next.language = command
		length, next.open = commandLength(text)
	case s.forced != nil && *s.forced == sqlCode || s.forced == nil && (s.onlySQL || looksLikeSQL(text)):
		next.language = sqlCode
		if length, next.open = sqlLength(text); isQuery(text) {
			next.bindTo, s.bindTo = s.bindTo, diag.Span{}
		}
	default:
		length = goLength(text, s.forced != nil)
		next.open = gocell.Incomplete(text[:length])
	}
	next.span, s.forced, s.forcedBy, s.background = s.advance(length), nil, diag.Span{}, diag.Span{}
	return next
}

// skipTrivia drops the blanks, comments and stray semicolons before a statement.
func skipTrivia(text string) string {
	for {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ';' || r == '\ufeff' })
		switch {
		case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "//"), strings.HasPrefix(text, "#!"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*") && strings.Contains(text[2:], "*/"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// goLength returns the length of the Go that text starts with. It ends before a
// top-level statement that is a command or, unless forced, SQL.
func goLength(text string, forced bool) int {
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	tokens.Init(file, []byte(text), nil, 0)
	depth, atStart := 0, false
	for {
		pos, tok, _ := tokens.Scan()
		if tok == token.EOF {
			return len(text)
		}
		at := file.Offset(pos)
		if tok == token.REM && startsLine(text, at) && (atStart && depth <= 0 || strings.HasPrefix(text[at:], "%%")) {
			return at
		}
		if atStart && depth <= 0 && !forced && (tok == token.DEC || looksLikeSQL(text[at:]) || startsWithShorthand(text[at:])) {
			return at
		}
		switch atStart = tok == token.SEMICOLON; tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
	}
}

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// commandLength returns the length of a command: its line, or for one that ends
// in a query or an expression, as many lines as that takes, up to a blank one.
func commandLength(text string) (length int, open bool) {
	line, _, _ := strings.Cut(text, "\n")
	c, _ := findCommand(strings.Fields(line)[0])
	if !c.takesCode() {
		return len(line), false
	}
	paragraph := text[:paragraphLength(text)]
	use, _ := c.read((&diag.Source{Text: paragraph}).Whole()) // running it reports the mistakes
	start, _ := use.codeStart()
	if !use.operands["X"].Known() {
		return len(line), false
	}
	code := paragraph[start:]
	if looksLikeSQL(code) {
		length, _ = sqlLength(code)
		return start + length, breaksOff(code[:length])
	}
	for length = max(len(line), start); length < len(paragraph) && gocell.Incomplete(text[start:length]); {
		next, _, _ := strings.Cut(text[length+1:], "\n")
		length += 1 + len(next)
	}
	return length, gocell.Incomplete(text[start:length])
}

// paragraphLength returns the length of text up to a blank line or a command.
func paragraphLength(text string) (length int) {
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); length > 0 && (trimmed == "" || trimmed[0] == '%') {
			return length - 1
		}
		length += len(line)
	}
	return length
}
