package csv

import (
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

type evidence int

const (
	noHeader evidence = iota
	likelyHeader
	sureHeader
)

// headerEvidence weighs whether the first of records names the columns of the others.
func (r *reading) headerEvidence(records []record, prefs *field.Preferences) evidence {
	first := r.values(records[0])
	body := make([][]string, 0, mostTitles)
	for _, x := range records[1:min(len(records), mostTitles)] {
		body = append(body, r.values(x))
	}
	var typed []string
	repeated := false
	for c, name := range first {
		column, repeats := field.NewGuess(prefs), 0
		for _, values := range body {
			if c < len(values) {
				column.Add(values[c])
				if values[c] == name {
					repeats++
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
			repeated = repeated || repeats >= 2 && 2*repeats > len(body)
		}
	}
	if repeated || len(typed) > 0 && !areYears(typed) {
		return noHeader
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
