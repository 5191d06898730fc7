package interp

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/runnel/runnel/internal/assist"
	"github.com/runnel/runnel/internal/diag"
)

// Completion is text that could be typed at the cursor.
type Completion = assist.Completion

// region is a stretch of a cell in one language.
type region struct {
	language   language
	start, end int
	// of is the command whose X the region is, or nil.
	of *call
}

// regions divides a cell. The code that a command takes is a region of its own.
func regions(text string, onlySQL bool) []region {
	statements, _ := split(&diag.Source{Text: text}, onlySQL)
	var all []region
	for _, next := range statements {
		r := region{language: next.language, start: next.span.Start, end: next.span.End}
		if spec, _ := findCommand(strings.Fields(next.span.Text())[0]); r.language == command && spec.takesCode() {
			use, _ := spec.read(next.span) // it is not finished yet
			if start, ok := use.codeStart(); ok && unicode.IsSpace(rune(text[r.start+start-1])) {
				all = append(all, region{language: command, start: r.start, end: r.start + start})
				if r.language, r.start, r.of = goCode, r.start+start, &use; looksLikeSQL(text[r.start:r.end]) {
					r.language = sqlCode
				}
			}
		}
		all = append(all, r)
	}
	return all
}

// regionAt returns the region that typing at the cursor would change. Between
// statements, that is an empty one of Go.
func regionAt(text string, cursor int, onlySQL bool) region {
	for _, r := range slices.Backward(regions(text, onlySQL)) {
		if r.start <= cursor && cursor <= r.end && (r.language != sqlCode || !strings.HasSuffix(text[r.start:cursor], ";")) {
			return r
		}
	}
	if line := strings.LastIndexByte(text[:cursor], '\n') + 1; strings.HasPrefix(text[line:cursor], "%") {
		return region{language: command, start: line, end: cursor}
	}
	if onlySQL {
		return region{language: sqlCode, start: cursor, end: cursor}
	}
	return region{language: goCode, start: cursor, end: cursor}
}

// Complete lists what could replace text[start:cursor] in a cell. Offsets count
// bytes. It must not be called while a cell runs.
func (s *Session) Complete(text string, cursor int, onlySQL bool) (start int, candidates []Completion) {
	r := regionAt(text, cursor, onlySQL)
	complete := map[language]func(string, int) (int, []Completion){goCode: s.completeGo, sqlCode: s.completeSQL, command: s.completeCommand}
	start, candidates = complete[r.language](text[r.start:r.end], cursor-r.start)
	if word := text[r.start:cursor]; r.of != nil && wordStart(word, len(word)) == 0 {
		candidates = append(assist.Matching(word, append(r.of.optionsLeft(), s.tableNames()...)), candidates...)
	}
	return r.start + start, candidates
}

// wordStart returns where the word that ends at the cursor starts.
func wordStart(text string, cursor int) int {
	return len(strings.TrimRightFunc(text[:cursor], isWordPart))
}

func (s *Session) completeSQL(sql string, cursor int) (int, []Completion) {
	start := wordStart(sql, cursor)
	if !strings.HasSuffix(sql[:start], "${") {
		return s.tenv.Complete(sql, cursor)
	}
	var variables []Completion
	for _, v := range s.golang.Variables() {
		variables = append(variables, Completion{Text: v.Name, Kind: "variable", Detail: v.Type})
	}
	return start, assist.Matching(sql[start:cursor], variables)
}

func (s *Session) completeGo(code string, cursor int) (int, []Completion) {
	if first, end, ok := stringAt(code, cursor); ok {
		if !looksLikeSQL(skipTrivia(code[first:end])) {
			return first, assist.Paths(code[first:cursor])
		}
		start, candidates := s.completeSQL(code[first:end], cursor-first)
		return first + start, candidates
	}
	start, names := s.golang.Complete(code, cursor)
	var candidates []Completion
	for _, name := range names {
		candidates = append(candidates, Completion(name))
	}
	// A first word may yet turn out to be SQL.
	if word := code[:cursor]; wordStart(code, cursor) == 0 && word != "" {
		_, keywords := s.tenv.Complete(word, cursor)
		for _, keyword := range keywords {
			if among(queryWords+" "+otherWords, keyword.Text) {
				candidates = append(candidates, keyword)
			}
		}
	}
	return start, candidates
}

// stringAt returns the range of the content of the Go string around the cursor.
func stringAt(code string, cursor int) (first, end int, ok bool) {
	scanGo(code, func(start int, tok token.Token, text string) {
		if tok != token.STRING {
			return
		}
		last := min(start+len(text), len(code))
		if len(text) > 1 && text[len(text)-1] == text[0] {
			last--
		}
		if start < cursor && cursor <= last {
			first, end, ok = start+1, last, true
		}
	})
	return first, end, ok
}

// scanGo visits the tokens of code, however unfinished, comments included.
func scanGo(code string, visit func(start int, tok token.Token, text string)) {
	var tokens scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	tokens.Init(file, []byte(code), nil, scanner.ScanComments)
	for {
		pos, tok, text := tokens.Scan()
		if tok == token.EOF {
			return
		}
		visit(file.Offset(pos), tok, text)
	}
}

func (s *Session) completeCommand(line string, cursor int) (int, []Completion) {
	name, _, hasArgument := strings.Cut(line[:cursor], " ")
	var candidates []Completion
	if !hasArgument {
		for _, c := range commands() {
			candidates = append(candidates, Completion{Text: c.name, Kind: "command", Detail: c.doc})
		}
		return 0, assist.Matching(name, candidates)
	}
	spec, known := findCommand(name)
	start := strings.LastIndexAny(line[:cursor], " '\"") + 1
	if !known {
		return start, nil
	}
	use, _ := spec.read((&diag.Source{Text: strings.TrimRight(line[:start], `'"`)}).Whole()) // it is not finished yet
	candidates = use.optionsLeft()
	if at := slices.IndexFunc(use.unused, func(p parameter) bool { return p.operand != "" }); at >= 0 {
		candidates = append(candidates, s.operandsLike(use.unused[at].operand, line[start:cursor])...)
	}
	return start, assist.Matching(line[start:cursor], candidates)
}

func completionsOf(kind string, texts ...string) (all []Completion) {
	for _, text := range texts {
		all = append(all, Completion{Text: text, Kind: kind})
	}
	return all
}

func (c call) optionsLeft() (all []Completion) {
	for _, p := range c.unused {
		all = append(all, completionsOf("keyword", p.options...)...)
	}
	return all
}

func (s *Session) tableNames() (all []Completion) {
	for _, t := range s.tenv.Tables() {
		all = append(all, Completion{Text: t.Name, Kind: "table", Detail: t.Kind})
	}
	return all
}

func (s *Session) operandsLike(operand, typed string) []Completion {
	switch operand {
	case "FILE", "FOLDER", "PATH":
		return assist.Paths(typed)
	case "TOPIC":
		return completionsOf("topic", s.topicNames()...)
	case "URL":
		return completionsOf("topic", "http://localhost:8081", "http://localhost:8083")
	case "ID":
		return s.jobs.completions()
	case "TABLE":
		return s.tableNames()
	default:
		return nil
	}
}

// Inspect gives help on the name at the cursor, or on the call around it.
func (s *Session) Inspect(text string, cursor int, onlySQL bool) (string, bool) {
	r := regionAt(text, cursor, onlySQL)
	code, cursor := text[r.start:r.end], cursor-r.start
	switch r.language {
	case command:
		return s.explainTopic(strings.Fields(code + " %")[0])
	case goCode:
		first, end, ok := stringAt(code, cursor)
		if !ok {
			return s.describeGo(code, cursor)
		}
		code, cursor = code[first:end], cursor-first
	}
	return s.inspectSQL(code, cursor)
}

func (s *Session) inspectSQL(sql string, cursor int) (string, bool) {
	first := len(strings.TrimRightFunc(sql[:cursor], isKeyPart))
	if key := sql[first : len(sql)-len(strings.TrimLeftFunc(sql[cursor:], isKeyPart))]; strings.HasSuffix(sql[:first], "'") {
		return s.explainTopic(key)
	}
	start := wordStart(sql, cursor)
	word, rest := firstWord(sql[start:])
	isCall := strings.HasPrefix(rest, "(")
	if !isCall {
		_, candidates := s.tenv.Complete(sql, start+len(word))
		for _, c := range candidates {
			if c.Kind == "column" && c.Text == word {
				return word + " " + c.Detail + "\n", true
			}
		}
	}
	// In TUMBLE(TABLE t, ...), the call says more than the keyword.
	names := []string{word, enclosingCall(sql[:cursor])}
	if !isCall && sqlPage(word) != "" {
		slices.Reverse(names)
	}
	if page, ok := s.explainTopic(names[0]); ok {
		return page, true
	}
	return s.explainTopic(names[1])
}

// enclosingCall returns the name before the last parenthesis that is open.
func enclosingCall(before string) string {
	open := openParentheses(before)
	if len(open) == 0 {
		return ""
	}
	return before[wordStart(before, open[len(open)-1]):open[len(open)-1]]
}
