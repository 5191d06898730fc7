package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/format/field"
)

// mostTitles bounds the records that may stand above a table.
const mostTitles = 30

// countTitles returns the number of records above the table.
func (r *reading) countTitles(prefs *field.Preferences) int {
	widest := 0
	for i, x := range r.records[:min(len(r.records), mostTitles)] {
		if i > 0 && r.startsTable(i, widest, prefs) {
			return i
		}
		if !r.mayBeTitle(i) {
			break
		}
		widest = max(widest, r.filled(x))
	}
	return 0
}

// mayBeTitle reports whether a record is much narrower than the table, or a comment.
func (r *reading) mayBeTitle(i int) bool {
	x := r.records[i]
	if r.data[x.start] == '#' && len(x.cells) != r.width {
		return true
	}
	if i+2 < len(r.records) && r.groupsColumns(x, r.records[i+1]) {
		return true
	}
	blankFollows := slices.ContainsFunc(r.records[i+1:min(len(r.records), mostTitles)], func(x record) bool { return x.afterBlank })
	return x.extent < r.width && (x.extent == 1 || x.extent == 2 && (r.width > 3 || blankFollows) || blankFollows && 2*x.extent <= r.width)
}

// groupsColumns reports whether x could be a row of captions, each over several names in next.
func (r *reading) groupsColumns(x, next record) bool {
	return len(x.cells) == len(next.cells) && r.filled(next) == r.width && 2*r.filled(x) <= r.width
}

func (r *reading) filled(x record) (n int) {
	for _, cell := range x.cells {
		if !r.isBlank(cell.In(r.data)) {
			n++
		}
	}
	return n
}

// startsTable reports whether record i follows titles of up to widest fields.
// Unless these are bare lines of text, it takes a header to prove that.
func (r *reading) startsTable(i, widest int, prefs *field.Preferences) bool {
	if r.mayBeTitle(i) {
		return false
	}
	bare := !slices.ContainsFunc(r.records[:i], func(x record) bool { return len(x.cells) > 1 && r.data[x.start] != '#' })
	return bare || r.records[i].extent > widest && r.headerEvidence(r.records[i:], prefs) >= likelyHeader &&
		(r.records[i].afterBlank || widest == 1 || r.headerEvidence(r.records[i:], prefs) == sureHeader)
}

// countWideTitles looks for the header among the lines of text above typed rows,
// which may as well be titles, or units below the names. It returns the number of
// records above it, and the index of a later one that is as likely, or 0.
func (r *reading) countWideTitles(records []record, prefs *field.Preferences) (titles, rival int) {
	const mostLines = 5 // apart from comments
	last, lines := 0, 0
	for ; r.headerEvidence(records[last:], prefs) != sureHeader; last++ {
		if !r.isComment(records[last]) {
			lines++
		}
		if lines == mostLines || last+2 >= min(len(records), mostTitles) {
			return 0, 0
		}
	}
	skippable := true
	for i := 1; i <= last; i++ {
		// A line that fits the typed rows may be one of them.
		above := records[i-1]
		skippable = skippable && (r.isComment(above) || r.headerEvidence(append([]record{above}, records[last+1:]...), prefs) == sureHeader)
		if names := r.values(records[i]); len(names) < r.width || !couldBeNames(names, prefs) {
			continue
		}
		switch lead := r.headerScore(records[i]) - r.headerScore(records[titles]); {
		case lead > 0 && skippable:
			titles, rival = i, 0
		case lead >= 0:
			rival = i
		}
	}
	return titles, rival
}

func (r *reading) isComment(x record) bool { return bytes.HasPrefix(r.data[x.start:], []byte("# ")) }

// headerScore ranks the lines that could be the header.
func (r *reading) headerScore(x record) (score int) {
	for _, name := range r.values(x) {
		if isUsualName(name) {
			score++
		}
	}
	if r.isComment(x) {
		return min(score, 1) - 1
	}
	if x.afterBlank {
		score++
	}
	return score
}

type evidence int

const (
	noHeader     evidence = iota
	likelyHeader          // only by its position
	namedHeader           // by how it is written
	sureHeader            // by standing above values of a type
)

// headerEvidence weighs whether the first of records names the columns of the others.
func (r *reading) headerEvidence(records []record, prefs *field.Preferences) evidence {
	first := r.values(records[0])
	var body [][]string
	for _, x := range records[1:] {
		// Files that were joined repeat their header.
		if values := r.values(x); len(first) == 1 || !slices.Equal(values, first) {
			body = append(body, values)
		}
	}
	if twins := len(records) - 1 - len(body); twins >= 2 && twins > len(body) {
		return noHeader
	}
	var typed []string
	var named, recurs, isValue bool
	for c, name := range first {
		column, values := field.NewCensus(prefs), []string(nil)
		for i, row := range body {
			if c < len(row) && row[c] != "" {
				if values = append(values, row[c]); i+1 < mostTitles {
					column.Count(field.Value{Text: row[c], Line: func() int { return i + 1 }})
				}
			}
		}
		alone := field.NewGuess(prefs)
		switch alone.Add(name); {
		case alone.IsEmpty():
		case !alone.IsText():
			typed = append(typed, name)
		case !column.IsText() && !column.IsEmpty() && !startsWithDigit([]byte(name)):
			return sureHeader
		default:
			repeats := count(values, func(v string) bool { return v == name })
			alike := sharesShape(name, values)
			// A code proves less than an address does: ICD10 may stand above A123.
			recurs = recurs || repeats > 0 || alike
			isValue = isValue || repeats >= 2 && 2*repeats > len(body) || alike && !strings.Contains(shape(name), "9")
			named = named || repeats == 0 && (isUsualName(name) || column.IsMostlyTyped() || standsOut(name, values))
		}
	}
	switch {
	case isValue || recurs && !named || len(typed) > 0 && !areYears(typed):
		return noHeader
	case named && !recurs:
		return namedHeader
	}
	return likelyHeader
}

// areYears reports whether names are a series of years, as a pivoted table has.
func areYears(names []string) bool {
	years := make([]int, len(names))
	for i, name := range names {
		if years[i], _ = strconv.Atoi(name); years[i] < 1800 || years[i] > 2200 || i > 1 && years[i]-years[i-1] != years[1]-years[0] {
			return false
		}
	}
	return len(years) >= 2 && years[0] != years[1] && max(years[1]-years[0], years[0]-years[1]) <= 10
}

// columnNames returns width names that are neither empty nor repeated.
func columnNames(header []string, width int) []string {
	names, taken := make([]string, width), map[string]bool{}
	copy(names, header)
	given := map[string]bool{}
	for _, name := range names {
		given[name] = true
	}
	for i, name := range names {
		base, own := strings.ToValidUTF8(name, "\ufffd"), name != ""
		if !own {
			base = fmt.Sprintf("column%d", i+1)
		}
		name = base
		for n := 2; taken[name] || !own && given[name]; n++ {
			name, own = fmt.Sprintf("%s_%d", base, n), false
		}
		names[i], taken[name] = name, true
	}
	return names
}
