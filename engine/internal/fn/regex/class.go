package regex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// class reads what follows a [, with its unions and && intersections.
func (t *translator) class() set {
	if t.depth++; t.depth > maxNesting {
		t.fail(unsupported("such deep nesting"))
	}
	negated := t.skip("^")
	common, current := set{}.inverse(), set{}
	for first := true; t.err == nil; first = false {
		t.skipSilent()
		if !t.quoting && !first && t.skip("]") {
			break
		}
		switch {
		case !t.quoting && t.skip("&&"):
			common, current = common.intersect(current), nil
		case !t.quoting && t.skip("["):
			current = current.union(t.class())
		default:
			current = current.union(t.classRange())
		}
	}
	t.depth--
	if common = common.intersect(current); negated {
		return common.inverse()
	}
	return common
}

func (t *translator) classRange() set {
	low, named := t.classMember()
	if named != nil {
		return named
	}
	high := low
	if !t.quoting && !strings.HasPrefix(t.rest, "-]") && !strings.HasPrefix(t.rest, "-[") && t.skip("-") {
		if high, named = t.classMember(); named != nil || high < low {
			t.fail(errors.New("a range of characters is malformed"))
		}
	}
	return t.folded(set{{low, high}})
}

// classMember reads one character, or else a named set such as \d.
func (t *translator) classMember() (rune, set) {
	if t.quoting || !t.skip(`\`) {
		return t.next(), nil
	}
	if named := t.namedSet(); named != nil {
		return 0, named
	}
	return t.escapedChar(), nil
}

func (t *translator) escapedSet() set {
	if named := t.namedSet(); named != nil {
		return named
	}
	c := t.escapedChar()
	return t.folded(set{{c, c}})
}

// namedSet reads what follows the backslash of a named set, or returns nil.
func (t *translator) namedSet() set {
	if t.rest == "" || strings.IndexByte("dDsSwWhHvVpP", t.rest[0]) < 0 {
		return nil
	}
	var named set
	letter := t.next()
	switch unicode.ToLower(letter) {
	case 'd':
		named = parseSet(`\d`)
	case 's':
		named = parseSet(`[[:space:]]`)
	case 'w':
		named = parseSet(`\w`)
	case 'h':
		named = parseSet(`[\t\x{180e}\p{Zs}]`)
	case 'v':
		named = parseSet(`[\n-\r\x{85}\x{2028}\x{2029}]`)
	default:
		named = t.property()
	}
	if unicode.IsUpper(letter) {
		return named.inverse()
	}
	return named
}

func (t *translator) property() set {
	name := string(t.next())
	if name == "{" {
		name = t.until("}")
	}
	switch name {
	case "Lower", "Upper":
		return t.folded(parseSet("[[:" + strings.ToLower(name) + ":]]"))
	case "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Cntrl", "XDigit", "Space":
		return parseSet("[[:" + strings.ToLower(name) + ":]]")
	}
	short := name
	for _, prefix := range []string{"Is", "gc=", "general_category=", "sc=", "script="} {
		short = strings.TrimPrefix(short, prefix)
	}
	if t.ignoreCase && (short == "Lu" || short == "Ll" || short == "Lt") {
		return parseSet(`[\p{Lu}\p{Ll}\p{Lt}]`)
	}
	if unicode.Categories[short] == nil && unicode.Scripts[short] == nil && short != "Letter" {
		t.fail(unsupported(fmt.Sprintf("the property %q", name)))
		return set{}
	}
	return parseSet(`\p{` + short + `}`)
}

func (t *translator) escapedChar() rune {
	c := t.next()
	if at := strings.IndexRune("tnrfae", c); at >= 0 {
		return rune("\t\n\r\f\a\x1b"[at])
	}
	switch {
	case c == 'c':
		return t.next() ^ 0x40
	case c == '0':
		digits := len(t.rest) - len(strings.TrimLeft(t.rest, "01234567"))
		if digits = min(digits, 3); digits == 3 && t.rest[0] > '3' {
			digits = 2
		}
		return t.code(t.take(digits), 8)
	case c == 'x' && t.skip("{"):
		return t.code(t.until("}"), 16)
	case c == 'x':
		return t.code(t.take(2), 16)
	case c == 'u':
		first := t.code(t.take(4), 16)
		if utf16.IsSurrogate(first) && t.skip(`\u`) {
			return utf16.DecodeRune(first, t.code(t.take(4), 16))
		}
		return first
	case c == 'N':
		t.fail(unsupported("a character by name"))
	case c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)):
		t.fail(fmt.Errorf(`there is no escape \%c`, c))
	}
	return c
}

// take consumes n bytes, or gives "" if there are fewer.
func (t *translator) take(n int) (taken string) {
	if n <= len(t.rest) {
		taken, t.rest = t.rest[:n], t.rest[n:]
	}
	return taken
}

func (t *translator) code(digits string, base int) rune {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil || n > unicode.MaxRune {
		t.fail(errors.New("the code of a character is malformed"))
		return 0
	}
	return rune(n)
}

// folded adds the other cases of the letters in s, if the flags ask for that.
// Unless they ask for Unicode too, only ASCII letters have cases.
func (t *translator) folded(s set) set {
	switch {
	case !t.ignoreCase || t.err != nil:
		return s
	case t.unicodeCase:
		return parseSet("(?i)" + s.String())
	}
	var others set
	for _, r := range s.intersect(set{{'A', 'Z'}, {'a', 'z'}}) {
		others = append(others, span{r.low ^ 0x20, r.high ^ 0x20})
	}
	return s.union(others)
}
