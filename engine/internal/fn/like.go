package fn

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn/regex"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func likeOperators() []*Scalar {
	test := takes(aText, aText, optional(aText)).gives(types.Boolean)
	return []*Scalar{
		operator("LIKE", "text LIKE pattern [ESCAPE character]",
			"Tells whether all of text matches a pattern, in which % is any run of characters and _ is one.",
			Example{"'banana' LIKE 'b%n_'", "TRUE"}, test.with(bindMatcher(compileLike))),
		operator("SIMILAR TO", "text SIMILAR TO pattern [ESCAPE character]",
			"Is like LIKE, but the pattern may also hold |, *, +, ?, {m,n}, parentheses and [classes].",
			Example{"'abab' SIMILAR TO '(ab)+'", "TRUE"}, test.with(bindMatcher(compileSimilar))),
	}
}

// matcher is a compiled pattern.
type matcher struct {
	matches func(string) bool
	// inner is text that every match holds somewhere between its ends, or empty.
	inner string
}

func (m matcher) newKernel() Kernel {
	var candidates *sieve
	if m.inner != "" {
		candidates = newSieve(m.inner)
	}
	return func(in *Input, out *batch.Vector) error {
		rows, values := in.Rows, in.Args[0].Strings
		if candidates != nil {
			clear(out.Bools)
			rows = candidates.sift(values, rows)
		}
		for _, i := range rows {
			out.Bools[i] = m.matches(values[i])
		}
		return nil
	}
}

// noEscape stands for the escape character of a pattern without one.
const noEscape = -1

func bindMatcher(compile func(pattern string, escape rune, constant bool) (matcher, error)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		args, escape := c.values(), rune(noEscape)
		if len(args) > 2 {
			written, ok := args[2].constantText()
			if !ok || utf8.RuneCountInString(written) != 1 {
				return diag.Errorf(args[2].Span, diag.Invalid, "ESCAPE needs one constant character").Hintf("write, for example, ESCAPE '!'")
			}
			escape, _ = utf8.DecodeRuneInString(written)
		}
		pattern, isConstant := args[1].constantText()
		if !isConstant {
			return bindPrepared(c, b, 1, "",
				func(pattern string) (matcher, error) { return compile(pattern, escape, false) },
				func(r *row, m matcher) { r.setBool(m.matches(r.text(0))) })
		}
		m, err := compile(pattern, escape, true)
		b.NewKernel = m.newKernel
		return diag.At(args[1].Span, diag.Invalid, err)
	}
}

// likePiece is the part of a LIKE pattern between two %. It holds the literal
// texts that its _ separate.
type likePiece []string

func compileLike(pattern string, escape rune, constant bool) (matcher, error) {
	// Without ESCAPE, Flink takes a backslash as the escape character, except in
	// a constant pattern whose only wildcard is %.
	if escape == noEscape && (!constant || strings.Contains(pattern, "_")) {
		escape = '\\'
	}
	pieces, escaped := []likePiece{{""}}, false
	for _, c := range pattern {
		piece := &pieces[len(pieces)-1]
		switch {
		case escaped && c != '%' && c != '_' && c != escape:
			return matcher{}, badEscape(pattern, escape)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == '%':
			pieces = append(pieces, likePiece{""})
		case !escaped && c == '_':
			*piece = append(*piece, "")
		default:
			(*piece)[len(*piece)-1] += string(c)
			escaped = false
		}
	}
	if escaped {
		return matcher{}, badEscape(pattern, escape)
	}
	return matcher{likeMatcher(pieces), longestInner(pieces)}, nil
}

// longestInner returns the longest literal that has to be searched for.
func longestInner(pieces []likePiece) (longest string) {
	for k := 1; k < len(pieces)-1; k++ {
		for _, literal := range pieces[k] {
			if len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

func badEscape(pattern string, escape rune) error {
	return failure("in the pattern %s, the escape character %c precedes no special character", quote(pattern), escape).
		Hintf("double it to match it, or choose another with ESCAPE")
}

func likeMatcher(pieces []likePiece) func(string) bool {
	if len(pieces) == 1 {
		return func(s string) bool {
			rest, ok := pieces[0].cutPrefix(s)
			return ok && rest == ""
		}
	}
	first, middle, last := pieces[0], pieces[1:len(pieces)-1], pieces[len(pieces)-1]
	if !slices.ContainsFunc(pieces, func(p likePiece) bool { return len(p) > 1 }) {
		return literalsMatcher(first[0], slices.Concat(middle...), last[0])
	}
	return func(s string) bool {
		s, ok := first.cutPrefix(s)
		for k := 0; ok && k < len(middle); k++ {
			s, ok = middle[k].cutThrough(s)
		}
		return ok && last.ends(s)
	}
}

// literalsMatcher is for a pattern whose only wildcard is %.
func literalsMatcher(prefix string, middle []string, suffix string) func(string) bool {
	return func(s string) bool {
		if len(s) < len(prefix)+len(suffix) || prefix != "" && s[:len(prefix)] != prefix || suffix != "" && s[len(s)-len(suffix):] != suffix {
			return false
		}
		s = s[len(prefix) : len(s)-len(suffix)]
		for _, literal := range middle {
			at := strings.Index(s, literal)
			if at < 0 {
				return false
			}
			s = s[at+len(literal):]
		}
		return true
	}
}

func (p likePiece) cutPrefix(s string) (rest string, ok bool) {
	for k, literal := range p {
		if k > 0 {
			c, size := utf8.DecodeRuneInString(s)
			if size == 0 || endsLine(c) {
				return "", false
			}
			s = s[size:]
		}
		if s, ok = strings.CutPrefix(s, literal); !ok {
			return "", false
		}
	}
	return s, true
}

// cutThrough returns what follows the first match of p in s.
func (p likePiece) cutThrough(s string) (rest string, ok bool) {
	for {
		at := strings.Index(s, p[0])
		if at < 0 {
			return "", false
		}
		if rest, ok = p.cutPrefix(s[at:]); ok || at == len(s) {
			return rest, ok
		}
		s = skipChars(s[at:], 1)
	}
}

func (p likePiece) ends(s string) bool {
	for k, literal := range slices.Backward(p) {
		var ok bool
		if s, ok = strings.CutSuffix(s, literal); !ok || k == 0 {
			return ok
		}
		c, size := utf8.DecodeLastRuneInString(s)
		if size == 0 || endsLine(c) {
			break
		}
		s = s[:len(s)-size]
	}
	return false
}

// endsLine tells the characters that _ does not match, because Flink turns it
// into the dot of a regular expression.
func endsLine(c rune) bool { return c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029 }

func compileSimilar(pattern string, escape rune, _ bool) (matcher, error) {
	named := strings.NewReplacer("[:ALPHA:]", `\p{Alpha}`, "[:UPPER:]", `\p{Upper}`, "[:LOWER:]", `\p{Lower}`,
		"[:DIGIT:]", `\d`, "[:SPACE:]", " ", "[:WHITESPACE:]", `\s`, "[:ALNUM:]", `\p{Alnum}`)
	var java strings.Builder
	depth, escaped := 0, false
	for _, c := range pattern {
		switch {
		case escaped && c != escape && !strings.ContainsRune("[]()|^-+*_%?{}", c):
			return matcher{}, badEscape(pattern, escape)
		case !escaped && c == escape:
			escaped = true
		case escaped || c == '\\' || c == '$' || c == '&':
			fmt.Fprintf(&java, `\x{%x}`, c)
			escaped = false
		case c == '%' && depth == 0:
			java.WriteString("(?s:.*)")
		case c == '_' && depth == 0:
			java.WriteByte('.')
		case c == '[':
			depth++
			java.WriteRune(c)
		case c == ']':
			depth = max(depth-1, 0)
			java.WriteRune(c)
		default:
			java.WriteRune(c)
		}
	}
	re, err := regex.Compile(`\A(?:` + named.Replace(java.String()) + `)\z`)
	if err != nil || escaped {
		return matcher{}, failure("%s is not a valid pattern for SIMILAR TO", quote(pattern)).Hintf("check its brackets, repetitions and escapes")
	}
	return matcher{matches: re.Matches}, nil
}
