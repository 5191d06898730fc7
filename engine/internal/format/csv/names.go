package csv

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/format/field"
)

// Words that are far more often a column's name, or its unit, than a value.
var (
	usualNames = strings.Fields(`address amount category city code country customer date description email id
		item key label name phone price product qty quantity region status text time timestamp title type url user value year`)
	units = strings.Fields("m mm cm km ft g mg kg lb ml s ms sec min h hours days years pcs units eur usd gbp kwh")
)

// isUsualName also knows such names as customer_id and "First Name".
func isUsualName(name string) bool {
	name = strings.TrimLeft(strings.ToLower(name), "# ")
	return slices.Contains(usualNames, name) || slices.ContainsFunc([]string{"_id", " id", "_name", " name"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// couldBeNames reports whether no text is empty, typed, a unit, or an error such as #REF!.
func couldBeNames(texts []string, prefs *field.Preferences) bool {
	return !slices.ContainsFunc(texts, func(s string) bool {
		alone := field.NewGuess(prefs)
		alone.Add(s)
		first, _ := utf8.DecodeRuneInString(s)
		return !alone.IsText() || !unicode.IsLetter(first) && first != '_' || slices.Contains(units, strings.ToLower(s))
	})
}

// shape returns the pattern of an address or of a code such as AB-12, and nothing
// for the words that names are made of.
func shape(s string) string {
	_, host, _ := strings.Cut(s, "@")
	switch {
	case strings.Contains(host, "."):
		return "@"
	case strings.Contains(s, "://"):
		return "://"
	case strings.HasPrefix(s, "/"):
		return "/"
	}
	var pattern []rune
	digits := 0
	for _, c := range s {
		switch {
		case unicode.IsDigit(c):
			c, digits = '9', digits+1
		case unicode.IsUpper(c):
			c = 'A'
		case unicode.IsLetter(c):
			c = 'a'
		}
		pattern = append(pattern, c)
	}
	if digits < 2 { // col1 and Q4 are names
		return ""
	}
	return string(slices.Compact(pattern))
}

// sharesShape reports whether most values have the pattern that first has.
func sharesShape(first string, values []string) bool {
	own := shape(first)
	return own != "" && 2*count(values, func(v string) bool { return shape(v) == own }) > len(values)
}

// standsOut reports whether all values have something that first lacks: a
// pattern, a capital, or a twin.
func standsOut(first string, values []string) bool {
	const fewestTwins = 10
	startsWith := func(s string, is func(rune) bool) bool { return strings.IndexFunc(s, is) == 0 }
	all := func(has func(string) bool) bool { return len(values) > 0 && count(values, has) == len(values) }
	seen := map[string]int{}
	for _, v := range values {
		seen[v]++
	}
	return shape(first) == "" && all(func(v string) bool { return shape(v) != "" }) ||
		startsWith(first, unicode.IsLower) && all(func(v string) bool { return startsWith(v, unicode.IsUpper) }) ||
		len(values) >= fewestTwins && all(func(v string) bool { return seen[v] > 1 })
}

func count(values []string, match func(string) bool) (n int) {
	for _, v := range values {
		if match(v) {
			n++
		}
	}
	return n
}
