package interp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

// parameter is a place in the usage of a command, such as [PORT|stop]. Its words
// in small letters are options, which exclude each other, and one in capitals is an
// operand. Options may come in any order, and operands come in theirs.
type parameter struct {
	options  []string
	operand  string
	optional bool
}

func parametersOf(usage string) (all []parameter) {
	for place := range strings.FieldsSeq(usage) {
		p := parameter{optional: place[0] == '['}
		for word := range strings.SplitSeq(strings.Trim(place, "[]'"), "|") {
			if word == strings.ToUpper(word) {
				p.operand = word
			} else {
				p.options = append(p.options, word)
			}
		}
		all = append(all, p)
	}
	return all
}

// takesRest reports whether the operand is all the text that is left, and not one word.
func (p parameter) takesRest() bool {
	return slices.Contains([]string{"X", "TOPIC", "PATH", "CONDITION", "VALUES", "TIME"}, p.operand)
}

// accepts lets X start where a number could have been given, but was not.
func (p parameter) accepts(word string) bool {
	isNumber := p.operand == "LENGTH" || p.operand == "STEPS"
	return p.operand != "" && (!isNumber || !p.optional || unicode.IsDigit(rune(word[0])))
}

// call is one use of a command.
type call struct {
	spec     commandSpec
	whole    diag.Span
	options  []string
	operands map[string]diag.Span
	// unused holds the parameters that have been given nothing.
	unused []parameter
}

// read sorts the words of a command. It reads as many as it can even if it fails.
func (c commandSpec) read(text diag.Span) (call, error) {
	return c.readAmong(text, func(string) bool { return false })
}

// readAmong is told which words name a variable or a table.
func (c commandSpec) readAmong(text diag.Span, isName func(string) bool) (call, error) {
	rest := skipBlanks(text.Slice(len(c.name), len(text.Text())))
	c = c.formFor(nextWord(rest).Text())
	parameters := parametersOf(c.arguments)
	use := call{spec: c, whole: text, operands: map[string]diag.Span{}, unused: slices.Clone(parameters)}
	var mistake error
	for rest.Text() != "" {
		word := nextWord(rest)
		isOption := func(p parameter) bool { return slices.Contains(p.options, word.Text()) }
		// A last word that could be an option is the X that is still wanted, such as a variable called "all".
		wantsX := slices.ContainsFunc(use.unused, func(p parameter) bool { return p.operand == "X" && !p.optional })
		if wantsX && word.End == rest.End && slices.ContainsFunc(parameters, isOption) && isName(word.Text()) {
			isOption = func(parameter) bool { return false }
		}
		switch at, next := slices.IndexFunc(use.unused, isOption), slices.IndexFunc(use.unused, func(p parameter) bool { return p.accepts(word.Text()) }); {
		case at >= 0:
			use.options, use.unused = append(use.options, word.Text()), slices.Delete(use.unused, at, at+1)
		case slices.ContainsFunc(parameters, isOption) && (next < 0 || use.unused[next].operand != "X" || word.End < rest.End):
			rivals := parameters[slices.IndexFunc(parameters, isOption)]
			mistake = cmp.Or(mistake, use.misused(word, "%s takes only one of %s", c.name, rivals.alternatives()))
		case next < 0:
			return use, cmp.Or(mistake, use.misused(word, "%s has no use for %q", c.name, word.Text()))
		case use.unused[next].operand == "X" && precedesSQL(word, rest):
			mistake = cmp.Or(mistake, use.noOption(word, parameters))
		default:
			if use.unused[next].takesRest() {
				word = rest
			}
			use.operands[use.unused[next].operand] = word
			use.unused = slices.Delete(use.unused, next, next+1)
		}
		rest = skipBlanks(rest.Slice(word.End-rest.Start, len(rest.Text())))
	}
	if missing, ok := use.missing(); ok {
		mistake = cmp.Or(mistake, use.misused(text.Slice(0, len(c.name)), "%s needs %s", c.name, missing.alternatives()))
	}
	return use, mistake
}

// precedesSQL reports whether the first word of an X is no part of it, since a query follows.
func precedesSQL(word, x diag.Span) bool {
	_, punctuation := firstWord(word.Text())
	return punctuation == "" && !looksLikeSQL(x.Text()) && looksLikeSQL(strings.TrimLeft(x.Text()[len(word.Text()):], " "))
}

func (c call) noOption(word diag.Span, parameters []parameter) error {
	var options []string
	for _, p := range parameters {
		options = append(options, p.options...)
	}
	return diag.Errorf(word, diag.UnknownName, "%s has no option %q", c.spec.name, word.Text()).
		Hintf("write %s", c.spec.usage()).Suggest(word.Text(), options)
}

// formFor returns the command with just the form that starts with a word.
func (c commandSpec) formFor(first string) commandSpec {
	for _, form := range c.otherForms {
		if slices.Contains(parametersOf(form)[0].options, first) {
			return commandSpec{name: c.name, arguments: form}
		}
	}
	return c
}

func (p parameter) alternatives() string {
	if p.operand == "X" {
		return "X: a query, a table, a 'path' or a Go expression"
	}
	words := slices.DeleteFunc(append([]string{p.operand}, p.options...), func(word string) bool { return word == "" })
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return words[0]
}

func skipBlanks(text diag.Span) diag.Span {
	all := text.Text()
	return text.Slice(len(all)-len(strings.TrimLeftFunc(all, unicode.IsSpace)), len(all))
}

// nextWord returns text up to the first blank outside quotes.
func nextWord(text diag.Span) diag.Span {
	all, end := text.Text(), 0
	for ; end < len(all) && !strings.ContainsRune(" \t\r\n", rune(all[end])); end++ {
		if strings.ContainsRune("'\"`", rune(all[end])) {
			end += strings.IndexByte(all[end+1:], all[end]) + 1
		}
	}
	return text.Slice(0, end)
}

// missing returns the first parameter that the call still needs.
func (c call) missing() (parameter, bool) {
	if at := slices.IndexFunc(c.unused, func(p parameter) bool { return !p.optional }); at >= 0 {
		return c.unused[at], true
	}
	return parameter{}, false
}

// codeStart returns the offset at which X starts or would start, if all that must precede it is there.
func (c call) codeStart() (int, bool) {
	missing, lacksAny := c.missing()
	if x := c.operands["X"]; x.Known() {
		return x.Start - c.whole.Start, !lacksAny
	}
	return len(c.whole.Text()), slices.ContainsFunc(c.unused, func(p parameter) bool { return p.operand == "X" }) && (!lacksAny || missing.operand == "X")
}

func (c call) misused(at diag.Span, format string, args ...any) error {
	err := diag.Errorf(at, diag.Invalid, format, args...).Hintf("write %s", c.spec.usage())
	if c.spec.example != "" && c.spec.example != c.spec.name {
		err.Hint += ", as in " + strings.ReplaceAll(c.spec.example, "\n", " ⏎ ")
	}
	return err
}

func (c call) has(option string) bool { return slices.Contains(c.options, option) }

// text returns an operand without its quotes, or "" if it was not given.
func (c call) text(operand string) string {
	text := c.operands[operand].Text()
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '\'' || text[0] == '"') {
		return strings.ReplaceAll(text[1:last], text[:1]+text[:1], text[:1])
	}
	return text
}

func (c call) path(operand string) string { return userpath.Expand(c.text(operand)) }

// length returns the operand LENGTH, or 0 if it was not given.
func (c call) length() (time.Duration, error) {
	text := c.text("LENGTH")
	length, err := time.ParseDuration(strings.Replace(text, "min", "m", 1))
	if text != "" && (err != nil || length <= 0) {
		return 0, diag.Errorf(c.operands["LENGTH"], diag.Invalid, "%q is no length of time", text).Hintf("write one such as 30s or 2m")
	}
	return length, nil
}

// steps returns the operand STEPS.
func (c call) steps(byDefault int) (int, error) {
	count, err := strconv.Atoi(cmp.Or(c.text("STEPS"), strconv.Itoa(byDefault)))
	if err != nil {
		return 0, diag.Errorf(c.operands["STEPS"], diag.Invalid, "%q is no number of steps", c.text("STEPS")).Hintf("write a whole number")
	}
	return count, nil
}
