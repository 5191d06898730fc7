package regex

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxNesting = 250

	lineEnd  = `[\n\r\x{85}\x{2028}\x{2029}]`
	inCRLF   = `(?!(?<=\r)\n)`
	wordChar = `[\p{L}\p{Nd}_]`
)

// translation is a part of a pattern, written for each engine.
type translation struct{ linear, backtracking string }

func both(s string) translation { return translation{s, s} }

func (t translation) plus(u translation) translation {
	return translation{t.linear + u.linear, t.backtracking + u.backtracking}
}

// flags are Java's inline flags. The translator applies them itself, so that the
// engines' own ideas of them never matter.
type flags struct{ ignoreCase, unicodeCase, multiline, dotAll, comments bool }

type translator struct {
	rest string
	err  error // the first mistake
	flags
	depth  int
	groups int
	names  map[string]int
	// quoting is set between \Q and \E.
	quoting bool

	needsBacktracking, hasBoundaries bool
}

func (t *translator) translate() (translation, error) {
	whole := t.alternatives()
	if t.rest != "" {
		t.fail(errors.New("a ) has no ("))
	}
	return whole, t.err
}

func (t *translator) fail(err error) {
	t.err, t.rest = cmp.Or(t.err, err), ""
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	if t.rest = t.rest[size:]; size == 0 {
		t.fail(errors.New("it ends too early"))
	}
	return c
}

// until consumes and returns the text before end, and consumes end.
func (t *translator) until(end string) string {
	before, after, found := strings.Cut(t.rest, end)
	if t.rest = after; !found {
		t.fail(fmt.Errorf("a %s is missing", end))
	}
	return before
}

// skipSilent passes what matches nothing: the marks of a quotation, and comments.
func (t *translator) skipSilent() {
	for {
		switch {
		case t.quoting && t.skip(`\E`):
			t.quoting = false
		case t.quoting:
			return
		case t.skip(`\Q`):
			t.quoting = true
		case t.comments && t.skip("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.comments && t.rest != "" && strings.IndexByte(" \t\n\v\f\r", t.rest[0]) >= 0:
			t.rest = t.rest[1:]
		default:
			return
		}
	}
}

func (t *translator) alternatives() (all translation) {
	for t.skipSilent(); t.rest != "" && (t.quoting || t.rest[0] != ')'); t.skipSilent() {
		if !t.quoting && t.skip("|") {
			all = all.plus(both("|"))
		} else {
			all = all.plus(t.repeated(t.atom()))
		}
	}
	return all
}

// repeated applies the quantifier that follows an atom, if one does.
func (t *translator) repeated(atom translation) translation {
	if t.skipSilent(); t.quoting || t.rest == "" || strings.IndexByte("*+?{", t.rest[0]) < 0 {
		return atom
	}
	quantifier := string(t.next())
	if quantifier == "{" {
		quantifier += t.bounds() + "}"
	}
	atom = both("(?:").plus(atom).plus(both(")" + quantifier))
	switch {
	case t.skip("?"):
		return atom.plus(both("?"))
	case t.skip("+"):
		t.needsBacktracking = true
		return both("(?>").plus(atom).plus(both(")"))
	}
	return atom
}

func (t *translator) bounds() string {
	first, second, isRange := strings.Cut(t.until("}"), ",")
	fewest, fewestErr := strconv.ParseUint(first, 10, 31)
	most, mostErr := strconv.ParseUint(cmp.Or(second, first), 10, 31)
	switch {
	case fewestErr != nil || mostErr != nil || most < fewest:
		t.fail(errors.New("a repetition in braces is malformed"))
	case isRange && second == "":
		return fmt.Sprintf("%d,", fewest)
	}
	return fmt.Sprintf("%d,%d", fewest, most)
}

func (t *translator) atom() translation {
	c := t.next()
	if t.quoting {
		return t.literal(c)
	}
	switch c {
	case '(':
		return t.group()
	case '[':
		return both(t.class().String())
	case '\\':
		return t.escape()
	case '.':
		if t.dotAll {
			return both(set{}.inverse().String())
		}
		return both("[^" + lineEnd[1:])
	case '^':
		if t.multiline {
			t.needsBacktracking = true
			return both(`(?:(?:\A|(?<=` + lineEnd + `))` + inCRLF + `(?!\z))`)
		}
		return both(`\A`)
	case '$':
		if t.multiline {
			return t.boundary(`\z`, `(?:\z|(?=`+lineEnd+`)`+inCRLF+`)`)
		}
		return t.lastLineEnd()
	case '{':
		t.bounds()
		t.fail(unsupported("a repetition in braces that follows no character or group"))
	case '*', '+', '?':
		t.fail(fmt.Errorf("%c repeats nothing", c))
	}
	return t.literal(c)
}

func (t *translator) literal(c rune) translation { return both(t.folded(set{{c, c}}).String()) }

func (t *translator) boundary(linear, backtracking string) translation {
	t.hasBoundaries = true
	return translation{linear, backtracking}
}

func (t *translator) lastLineEnd() translation {
	return t.boundary(`\z`, `(?:(?=(?:\r\n|`+lineEnd+`)?\z)`+inCRLF+`)`)
}

func (t *translator) group() translation {
	outer := t.flags
	opening, hasBody := t.opening()
	if !hasBody { // flags, which last until the enclosing group ends
		return translation{}
	}
	if t.depth++; t.depth > maxNesting {
		t.fail(unsupported("such deep nesting"))
	}
	body := t.alternatives()
	t.until(")")
	t.flags, t.depth = outer, t.depth-1
	return both(opening).plus(body).plus(both(")"))
}

// opening reads what follows the ( of a group.
func (t *translator) opening() (opening string, hasBody bool) {
	for _, special := range []string{"?=", "?!", "?<=", "?<!", "?>"} {
		if t.skip(special) {
			t.needsBacktracking = true
			return "(" + special, true
		}
	}
	switch {
	case t.skip("?<"):
		t.names[t.until(">")] = t.groups + 1
	case t.skip("?"):
		return "(?:", t.readFlags()
	}
	t.groups++
	return "(", true
}

// readFlags reads up to the : or ) after inline flags, and reports a colon.
func (t *translator) readFlags() bool {
	for on := true; t.err == nil; {
		switch c := t.next(); c {
		case ':', ')':
			return c == ':'
		case '-':
			on = false
		case 'i':
			t.ignoreCase = on
		case 'u':
			t.unicodeCase = on
		case 'm':
			t.multiline = on
		case 's':
			t.dotAll = on
		case 'x':
			t.comments = on
		case 'd', 'U':
			t.fail(unsupported(fmt.Sprintf("the flag %c", c)))
		default:
			t.fail(fmt.Errorf("there is no flag %c", c))
		}
	}
	return false
}

// escape reads what follows a backslash outside a class.
func (t *translator) escape() translation {
	const before, after = `(?<=` + wordChar + `)`, `(?=` + wordChar + `)`
	const notBefore, notAfter = `(?<!` + wordChar + `)`, `(?!` + wordChar + `)`
	switch {
	case t.skip("A"):
		return both(`\A`)
	case t.skip("z"):
		return both(`\z`)
	case t.skip("Z"):
		return t.lastLineEnd()
	case t.skip("X"), t.skip("b{g}"):
		t.fail(unsupported("matching by grapheme"))
	case t.skip("b"):
		return t.boundary(`\b`, `(?:`+before+notAfter+`|`+notBefore+after+`)`)
	case t.skip("B"):
		return t.boundary(`\B`, `(?:`+before+after+`|`+notBefore+notAfter+`)`)
	case t.skip("R"):
		return both(`(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])`)
	case t.skip("G"):
		t.needsBacktracking = true
		return both(`\G`)
	case t.skip("k<"):
		number, ok := t.names[t.until(">")]
		if !ok {
			t.fail(errors.New("a reference names no group"))
		}
		return t.reference(number)
	case t.rest != "" && '1' <= t.rest[0] && t.rest[0] <= '9':
		number := int(t.next() - '0')
		for t.rest != "" && t.rest[0]-'0' <= 9 && number*10+int(t.rest[0]-'0') <= t.groups {
			number = number*10 + int(t.next()-'0')
		}
		return t.reference(number)
	}
	return both(t.escapedSet().String())
}

func (t *translator) reference(number int) translation {
	t.needsBacktracking = true
	if t.ignoreCase {
		return both(fmt.Sprintf(`(?i:\%d)`, number))
	}
	return both(fmt.Sprintf(`(?:\%d)`, number))
}
