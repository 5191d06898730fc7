package fn

import (
	"cmp"
	"errors"
	"iter"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/fn/regex"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func regexFunctions() []*Scalar {
	searching, grouping := takes(aText, aText), takes(aText, aText, optional(anInt))
	return []*Scalar{
		function("REGEXP(text, pattern)", "Tells whether a Java regular expression matches anywhere in text.",
			Example{"REGEXP('a42', '[0-9]+')", "TRUE"}, searching.gives(types.Boolean).with(byRegex(regexMatches))),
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

// search is a regular expression, and one goroutine's means to run it.
type search struct {
	*regex.Regex
	machine *regex.Machine
}

func (s search) first(text string) regex.Match         { return s.machine.Find(s.Regex, text) }
func (s search) all(text string) iter.Seq[regex.Match] { return s.machine.FindAll(s.Regex, text) }

// byRegex computes a function whose second argument is a regular expression.
func byRegex(compute func(*row, search)) func(*Call, *Binding) error {
	return func(c *Call, b *Binding) error {
		seed, err := prepare(c, b, 1, compileRegex)
		isTest := isBoolean(b.Result)
		b.NewKernel = eachRowWith(func() func(*row) {
			patterns, machine := seed, new(regex.Machine)
			return func(r *row) {
				switch re, _ := patterns.get(r, r.text(1)); {
				case re != nil:
					compute(r, search{re, machine})
				case isTest:
					r.setBool(false)
				default:
					r.setNull()
				}
			}
		})
		return err
	}
}

func regexMatches(r *row, re search) { r.setBool(re.first(r.text(0)) != nil) }

func regexExtract(r *row, re search) {
	s := r.text(0)
	r.setTextOrNull(re.first(s).Group(s, int(r.intOr(2, 0))))
}

func regexExtractAll(r *row, re search) {
	s, group := r.text(0), r.intOr(2, 1)
	if group < 0 || group > int64(re.Groups()) {
		r.setNull()
		return
	}
	r.startList()
	for match := range re.all(s) {
		r.addText(match.Group(s, int(group)))
	}
}

func regexCount(r *row, re search) {
	var count int64
	for range re.all(r.text(0)) {
		count++
	}
	r.setInt(count)
}

func regexPosition(r *row, re search) {
	r.setInt(0)
	if match := re.first(r.text(0)); match != nil {
		r.setInt(countUnits(r.text(0)[:match[0]]) + 1)
	}
}

func regexReplace(r *row, re search) {
	s, buf, done := r.text(0), r.buf, 0
	for match := range re.all(s) {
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
		outers, inners, machine := outerSeed, innerSeed, new(regex.Machine)
		key, value := batch.Of(types.String, ""), batch.Of(types.String, "")
		return func(r *row) {
			outer, ok := outers.get(r, r.textOr(1, ","))
			if !ok {
				return
			}
			if inner, ok := inners.get(r, r.textOr(2, "=")); ok {
				r.putPairs(search{outer, machine}, search{inner, machine}, key, value)
			}
		}
	})
	return cmp.Or(outerErr, innerErr)
}

// putPairs makes a map of the first argument. Key and value are scratch space.
func (r *row) putPairs(outer, inner search, key, value *batch.Vector) {
	r.startList()
	if r.text(0) == "" {
		return
	}
	for _, pair := range outer.machine.Split(outer.Regex, r.text(0)) {
		key.Strings[0] = pair
		value.SetNull(0)
		if match := inner.first(pair); match != nil {
			key.Strings[0], value.Strings[0] = pair[:match[0]], pair[match[1]:]
			value.ClearNull(0)
		}
		r.put(key, 0, value, 0)
	}
}
