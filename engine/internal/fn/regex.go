package fn

import (
	"cmp"
	"errors"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn/regex"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func regexFunctions() []*Scalar {
	searching, grouping := takes(aText, aText), takes(aText, aText, optional(anInt))
	return []*Scalar{
		function("REGEXP(text, pattern)", "Tells whether a Java regular expression matches anywhere in text.",
			Example{"REGEXP('a42', '[0-9]+')", "TRUE"}, searching.gives(types.Boolean).with(func(c *Call, b *Binding) error {
				return bindPrepared(c, b, 1, "", compileRegex, func(r *row, re *regex.Regex) { r.setBool(re != nil && re.Matches(r.text(0))) })
			})),
		function("REGEXP_EXTRACT(text, pattern [, group])", "Gives the first match, or one of its groups, or NULL.",
			Example{"REGEXP_EXTRACT('k=v', '(.)=(.)', 2)", "v"}, grouping.givesOrNull(types.String).with(byRegex(regexExtract))),
		function("REGEXP_SUBSTR(text, pattern)", "Gives the first match, or NULL.",
			Example{"REGEXP_SUBSTR('a42b7', '[0-9]+')", "42"}, searching.givesOrNull(types.String).with(byRegex(regexExtract))),
		function("REGEXP_EXTRACT_ALL(text, pattern [, group])", "Gives a group of every match, by default the first. Group 0 is the whole match.",
			Example{"REGEXP_EXTRACT_ALL('a=1 b=2', '(.)=')", "[a, b]"}, grouping.givesOrNull(types.Array(types.String)).with(byRegex(regexExtractAll))),
		function("REGEXP_COUNT(text, pattern)", "Counts the matches.",
			Example{"REGEXP_COUNT('a42b7', '[0-9]+')", "2"}, searching.givesOrNull(types.Int).with(byRegex(regexCount))),
		function("REGEXP_INSTR(text, pattern)", "Gives the position of the first match, counting from 1, or 0.",
			Example{"REGEXP_INSTR('ab42', '[0-9]')", "3"}, searching.givesOrNull(types.Int).with(byRegex(regexPosition))),
		function("REGEXP_REPLACE(text, pattern, replacement)", "Replaces every match. The replacement is plain text, in which $1 means nothing special.",
			Example{"REGEXP_REPLACE('a42b7', '[0-9]+', '#')", "a#b#"}, takes(aText, aText, aText).givesOrNull(types.String).with(byRegex(regexReplace))),
		function("STR_TO_MAP(text [, between_pairs, within_pair])",
			"Reads pairs such as 'a=1,b=2' into a map. The two separators are regular expressions.",
			Example{"STR_TO_MAP('a:1;b:2', ';', ':')['b']", "2"},
			takes(aText, optional(aText), optional(aText)).gives(types.Map(types.String, types.String)).with(bindTextToMap)),
	}
}

// compileRegex gives nil for a pattern that Java would refuse, which Flink
// answers with NULL or FALSE. It fails for one that only runnel cannot run.
func compileRegex(pattern string) (*regex.Regex, error) {
	re, err := regex.Compile(pattern)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, diag.Errorf(diag.Span{}, diag.Unsupported, "in the pattern %s, %w", quote(pattern), err).Hintf("write that part another way")
	}
	return re, nil
}

// byRegex computes a function whose second argument is a regular expression.
func byRegex(compute func(*row, *regex.Regex)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		return bindPrepared(c, b, 1, "", compileRegex, func(r *row, re *regex.Regex) {
			if re == nil {
				r.setNull()
			} else {
				compute(r, re)
			}
		})
	}
}

func regexExtract(r *row, re *regex.Regex) {
	s := r.text(0)
	r.setTextOrNull(re.Find(s).Group(s, int(r.intOr(2, 0))))
}

func regexExtractAll(r *row, re *regex.Regex) {
	s, group := r.text(0), r.intOr(2, 1)
	if group < 0 || group > int64(re.Groups()) {
		r.setNull()
		return
	}
	r.startList()
	for _, match := range re.FindAll(s) {
		r.addText(regex.Match(match).Group(s, int(group)))
	}
}

func regexCount(r *row, re *regex.Regex) { r.setInt(int64(len(re.FindAll(r.text(0))))) }

func regexPosition(r *row, re *regex.Regex) {
	r.setInt(0)
	if match := re.Find(r.text(0)); match != nil {
		r.setInt(countUnits(r.text(0)[:match[0]]) + 1)
	}
}

func regexReplace(r *row, re *regex.Regex) {
	s, buf, done := r.text(0), r.buf, 0
	for _, match := range re.FindAll(s) {
		buf, done = append(append(buf, s[done:match[0]]...), r.text(2)...), match[1]
	}
	r.build(append(buf, s[done:]...))
}

func bindTextToMap(c *Call, b *Binding) error {
	if len(b.Params) == 2 {
		return diag.Errorf(c.Span, diag.Type, "STR_TO_MAP takes both separators or neither")
	}
	compile := func(pattern string) (*regex.Regex, error) {
		re, err := regex.Compile(pattern)
		if err != nil {
			return nil, failure("in the separator %s, %w", quote(pattern), err).Hintf(`it is a regular expression, so put \ before a special character`)
		}
		return re, nil
	}
	outerSeed, outerErr := prepare(c, b, 1, compile)
	innerSeed, innerErr := prepare(c, b, 2, compile)
	b.NewKernel = eachRowWith(func() func(*row) {
		outers, inners := outerSeed, innerSeed
		key, value := batch.Of(types.String, ""), batch.Of(types.String, "")
		return func(r *row) {
			outer, ok := outers.get(r, r.textOr(1, ","))
			if !ok {
				return
			}
			if inner, ok := inners.get(r, r.textOr(2, "=")); ok {
				r.putPairs(outer, inner, key, value)
			}
		}
	})
	return cmp.Or(outerErr, innerErr)
}

// putPairs makes a map of the first argument. Key and value are scratch space.
func (r *row) putPairs(outer, inner *regex.Regex, key, value *batch.Vector) {
	r.startList()
	if r.text(0) == "" {
		return
	}
	for _, pair := range outer.Split(r.text(0)) {
		key.Strings[0] = pair
		value.SetNull(0)
		if match := inner.Find(pair); match != nil {
			key.Strings[0], value.Strings[0] = pair[:match[0]], pair[match[1]:]
			value.ClearNull(0)
		}
		r.put(key, 0, value, 0)
	}
}
