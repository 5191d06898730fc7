package insight

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Goal tells the frames at which to stop.
type Goal func(*Frame) bool

// Any is met by every frame.
func Any(*Frame) bool { return true }

// Next is met by a frame that has one of some events.
func Next(events Events) Goal { return func(f *Frame) bool { return f.Events&events != 0 } }

var (
	eventNames = map[string]Events{
		"record": Record, "watermark": Watermark, "timer": Timer, "output": Output, "late": Late, "dropped": Dropped, "retraction": Retraction, "end": End,
	}
	// term is an event or a comparison, and then AND, OR or the end. A value is quoted, a date and time, or a word.
	term = regexp.MustCompile(`(?i)^\s*([^\s<>=!]+)\s*(?:(<=|>=|<>|!=|==|=|<|>)\s*('[^']*'|"[^"]*"|[\d-]+ [\d:.]+|[^\s'"()+*]+))?\s*(AND\s|OR\s|$)`)
)

// ParseGoal reads names of events, and comparisons such as price > 100, joined by AND and OR.
func (w *Walk) ParseGoal(text string) (Goal, error) {
	alternatives := [][]Goal{nil}
	for more := true; more; {
		parts := term.FindStringSubmatch(text)
		if parts == nil {
			return nil, errNoGoal
		}
		goal, err := w.goalOf(parts[1], parts[2], parts[3])
		if err != nil {
			return nil, err
		}
		last := len(alternatives) - 1
		if alternatives[last] = append(alternatives[last], goal); strings.EqualFold(strings.TrimSpace(parts[4]), "OR") {
			alternatives = append(alternatives, nil)
		}
		text, more = text[len(parts[0]):], parts[4] != ""
	}
	return func(f *Frame) bool {
		misses := func(goal Goal) bool { return !goal(f) }
		return slices.ContainsFunc(alternatives, func(all []Goal) bool { return !slices.ContainsFunc(all, misses) })
	}, nil
}

var errNoGoal = errors.New("write record, watermark, timer, output, late, dropped, retraction or end, or a test such as price > 100; join them with AND or OR")

// goalOf returns an event, or a comparison that a frame's record or one of its changes meets.
func (w *Walk) goalOf(name, operator, want string) (Goal, error) {
	if events, ok := eventNames[strings.ToLower(name)]; operator == "" && ok {
		return Next(events), nil
	} else if operator == "" {
		return nil, errNoGoal
	}
	name = strings.Trim(name, "`")
	columns, known := w.Columns(), slices.Clone(w.Columns())
	for _, form := range w.Forms() {
		known = append(known, strings.Split(form[strings.LastIndex(form, ": ")+len(": "):], ", ")...)
	}
	isColumn := func(name string) bool {
		return slices.ContainsFunc(known, func(column string) bool { return strings.EqualFold(column, name) })
	}
	switch {
	case !isColumn(name):
		return nil, fmt.Errorf("no column %q; there are %s", name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
	case isColumn(want):
		return nil, fmt.Errorf("a column can be compared only with a value; for the text, write '%s'", want)
	}
	want = strings.Trim(want, `'"`)
	return func(f *Frame) bool {
		values := slices.Clone(f.Input)
		for _, change := range f.Changes {
			for c, cell := range change.Cells {
				values = append(values, Value{columns[c], cell})
			}
		}
		return slices.ContainsFunc(values, func(v Value) bool { return strings.EqualFold(v.Name, name) && holds(v.Text, operator, want) })
	}, nil
}

// holds compares numbers as numbers, a time of day with that of a timestamp, and all else as text.
func holds(got, operator, want string) bool {
	if _, err := time.Parse(time.TimeOnly, want); err == nil {
		got = got[strings.Index(got, " ")+1:]
	}
	if got == "NULL" && want != got {
		return false
	}
	order := strings.Compare(got, want)
	if y, err := strconv.ParseFloat(want, 64); err == nil {
		x, err := strconv.ParseFloat(got, 64)
		if order = cmp.Compare(x, y); err != nil {
			return false
		}
	}
	switch {
	case order == 0:
		return operator != "!=" && strings.Contains(operator, "=")
	case order < 0:
		return operator == "!=" || strings.Contains(operator, "<")
	default:
		return operator == "!=" || strings.Contains(operator, ">")
	}
}
