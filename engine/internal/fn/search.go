package fn

import (
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/types"
)

func searchFunctions() []*Scalar {
	locating := takes(aText, aText, optional(anInt)).gives(types.Int).by(locate)
	affixed := takes(aString, aString).gives(types.Boolean)
	return []*Scalar{
		function("POSITION(part IN text [FROM start])", "Gives the position of part in text, counting from 1, or 0.",
			Example{"POSITION('an' IN 'banana')", "2"}, locating),
		function("LOCATE(part, text [, start])", "Gives the position of part in text, counting from 1, or 0.",
			Example{"LOCATE('an', 'banana', 3)", "4"}, locating),
		function("INSTR(text, part [, start [, occurrence]])", "Gives the position of part in text, or 0. A negative start searches from the end.",
			Example{"INSTR('banana', 'an')", "2"}, takes(aText, aText, optional(anInt), optional(anInt)).givesOrNull(types.Int).by(instr)),
		function("STARTSWITH(text, prefix)", "Tells whether text starts with a prefix.", Example{"STARTSWITH('runnel', 'run')", "TRUE"},
			affixed.by(func(r *row) { r.setBool(strings.HasPrefix(r.text(0), r.text(1))) })),
		function("ENDSWITH(text, suffix)", "Tells whether text ends with a suffix.", Example{"ENDSWITH('runnel', 'run')", "FALSE"},
			affixed.by(func(r *row) { r.setBool(strings.HasSuffix(r.text(0), r.text(1))) })),
		function("REPLACE(text, old, new)", "Replaces each occurrence of a plain text.", Example{"REPLACE('a.b.c', '.', '/')", "a/b/c"},
			takes(aText, aText, aText).gives(types.String).by(replace)),
		function("TRANSLATE(text, from, to)", "Replaces each character in from by its counterpart in to, and deletes those that have none.",
			Example{"TRANSLATE('abcabc', 'abc', 'AB')", "ABAB"},
			takes(aText, aText, aText).givesOrNull(types.String).seeingNulls().by(translate)).alias("TRANSLATE3"),
		function("SPLIT_INDEX(text, separator, n)", "Gives the nth piece of text, counting from 0, or NULL.",
			Example{"SPLIT_INDEX('a/b/c', '/', 1)", "b"}, takes(aText, oneOf(aText, anInt), anInt).givesOrNull(types.String).with(bindSplitIndex)),
		function("SPLIT(text, separator)", "Cuts text into an array of pieces. An empty separator gives the characters.",
			Example{"SPLIT('a,b', ',')", "[a, b]"}, takes(aText, aText).gives(types.Array(types.String)).by(split)),
	}
}

// position returns where part first is in s from character start on, or 0.
func position(s, part string, start int64) int64 {
	start = max(start, 1)
	before, _, found := strings.Cut(skipChars(s, start-1), part)
	if !found {
		return 0
	}
	return start + countChars(before)
}

func locate(r *row) {
	if r.text(0) == "" {
		r.setInt(1)
		return
	}
	r.setInt(position(r.text(1), r.text(0), r.intOr(2, 1)))
}

func instr(r *row) {
	s, part, start, occurrence := r.text(0), r.text(1), r.intOr(2, 1), r.intOr(3, 1)
	switch {
	case occurrence < 1:
		r.setNull()
	case start == 0:
		r.setInt(0)
	case part == "":
		r.setInt(1)
	case start > 0:
		at := position(s, part, start)
		for ; occurrence > 1 && at > 0; occurrence-- {
			at = position(s, part, at+1)
		}
		r.setInt(at)
	default:
		r.setInt(lastPosition(firstChars(s, countChars(s)+start+1), part, occurrence))
	}
}

// lastPosition returns where part is in s for the nth time from the end, or 0.
func lastPosition(s, part string, n int64) int64 {
	for ; ; n-- {
		at := strings.LastIndex(s, part)
		if at < 0 {
			return 0
		}
		if n == 1 {
			return countChars(s[:at]) + 1
		}
		s = s[:at+len(part)-1]
	}
}

func replace(r *row) {
	s, old, replacement := r.text(0), r.text(1), r.text(2)
	if old == "" {
		r.setText(strings.ReplaceAll(s, old, replacement))
		return
	}
	before, rest, found := strings.Cut(s, old)
	if !found {
		r.setText(s)
		return
	}
	buf := r.buf
	for ; found; before, rest, found = strings.Cut(rest, old) {
		buf = append(append(buf, before...), replacement...)
	}
	r.build(append(buf, before...))
}

func translate(r *row) {
	if r.isNull(0) || r.isNull(1) {
		r.out.Set(r.i, r.Args[0], r.i)
		return
	}
	buf, from := r.buf, r.text(1)
	for _, c := range r.text(0) {
		if at := strings.IndexRune(from, c); at < 0 {
			buf = utf8.AppendRune(buf, c)
		} else if !r.isNull(2) {
			buf = append(buf, firstChars(skipChars(r.text(2), countChars(from[:at])), 1)...)
		}
	}
	r.build(buf)
}

func bindSplitIndex(_ *Call, b *Binding) error {
	b.NewKernel = eachRow(func(r *row) { r.setTextOrNull(piece(r.text(0), r.text(1), r.int(2))) })
	if b.Params[1].IsInteger() { // a character's code
		b.NewKernel = eachRow(func(r *row) {
			code := r.int(1)
			if r.setTextOrNull(piece(r.text(0), string(rune(code)), r.int(2))); code < 1 || code > 255 {
				r.setNull()
			}
		})
	}
	return nil
}

// piece returns the nth piece of s. An empty separator stands for any one space.
func piece(s, separator string, n int64) (string, bool) {
	if s == "" || n < 0 {
		return "", false
	}
	for ; ; n-- {
		var at int
		size := len(separator)
		switch size {
		case 0:
			at, size = strings.IndexAny(s, " \t\n\v\f\r"), 1
		case 1:
			at = strings.IndexByte(s, separator[0])
		default:
			at = strings.Index(s, separator)
		}
		if at < 0 {
			return s, n == 0
		}
		if n == 0 {
			return s[:at], true
		}
		s = s[at+size:]
	}
}

func split(r *row) {
	r.startList()
	if r.text(0) == "" {
		return
	}
	for piece := range strings.SplitSeq(r.text(0), r.text(1)) {
		r.addText(piece, true)
	}
}
