package regex

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// marked puts brackets round each match.
func marked(matches []Match, s string) string {
	for _, match := range slices.Backward(matches) {
		s = s[:match[0]] + "<" + s[match[0]:match[1]] + ">" + s[match[1]:]
	}
	return s
}

func TestPatternsMeanWhatTheyDoInJava(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`c$`, "abc\n", "ab<c>\n"},
		{`(?m)^`, "a\nb\n", "<>a\n<>b\n"},
		{`(?m)$`, "a\r\nb", "a<>\r\nb<>"},
		{`.`, "a\r", "<a>\r"},
		{`\b`, "héé wö", "<>héé<> <>wö<>"},
		{`\d*`, "a1", "<>a<1><>"},
		{`[\w\d]`, "é٣3", "é٣<3>"},
		{`(?i)[éa]`, "ÉA", "É<A>"},
		{`(?iu)é`, "É", "<É>"},
		{`(?i)[^b]`, "aB", "<a>B"},
		{`a*+a`, "aaa", "aaa"},
		{`[a-z&&[^bx]]+`, "abcxy", "<a>b<c>x<y>"},
		{`\Q.\E+`, "a..b", "a<..>b"},
		{`(?<w>\w) \k<w>`, "a b b", "a <b b>"},
		{`(?<=😀).`, "é😀z", "é😀<z>"},
		{`(?x) a \s b # comment`, "a b", "<a b>"},
	} {
		re, err := Compile(c.pattern)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
		} else if got := marked(slices.Collect(new(Machine).FindAll(re, c.text)), c.text); got != c.want {
			t.Errorf("%s finds %q, want %q", c.pattern, got, c.want)
		}
	}
}

func TestMistakesAreToldFromGaps(t *testing.T) {
	for pattern, isGap := range map[string]bool{
		`(`: false, `)`: false, `[a`: false, `*`: false, `a{`: false, `[z-a]`: false, `\y`: false, `\`: false,
		`\X`: true, `\p{InGreek}`: true, `(?U)\w`: true, `a{1}{2}`: true,
	} {
		if _, err := Compile(pattern); err == nil || errors.Is(err, errors.ErrUnsupported) != isGap {
			t.Errorf("%s gives the error %v", pattern, err)
		}
	}
}

func TestEnginesAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(most int, parts ...string) string {
		var s strings.Builder
		for range r.IntN(most + 1) {
			s.WriteString(parts[r.IntN(len(parts))])
		}
		return s.String()
	}
	var m Machine
	for range 20000 {
		pattern := random(7, strings.Fields(`a b é . ( ) (?: (a|ab) (b*) | * + ? {1,2} ^ $ \b \B [^a] \w \s (?i) [ ] \ - &&`)...)
		re, err := Compile(pattern)
		if err != nil || re.linear == nil {
			continue
		}
		backtracking := *re
		backtracking.linear = nil
		for range 5 {
			s := random(6, "a", "a", "b", "B", " ", "é", "\n")
			first, all := backtracking.find(s), slices.Concat(backtracking.findAll(s)...)
			if !slices.Equal(re.find(s), first) || !slices.Equal(slices.Concat(re.findAll(s)...), all) {
				t.Fatalf("%s in %q: Go's engine finds %v, want %v", pattern, s, re.findAll(s), all)
			}
			if !slices.Equal(m.Find(re, s), first) || !slices.Equal(m.findAll(re, s), all) {
				t.Fatalf("%s in %q: the direct matcher finds %v, want %v", pattern, s, m.findAll(re, s), all)
			}
		}
	}
}

func TestExponentialPatternsEnd(t *testing.T) {
	re, _ := Compile(`(a+)+b|c`)
	s := strings.Repeat("a", 200) + "c"
	if got, _ := new(Machine).Find(re, s).Group(s, 0); got != "c" {
		t.Errorf("it finds %q", got)
	}
}
