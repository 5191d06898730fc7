package kernel

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// history is the cells that have run; the first has the number 1. A notebook
// is its own record, so no earlier session is kept.
type history []string

// thisSession is the number that entries give to the session. Requests may
// also call it 0.
const thisSession = 1

type historyQuery struct {
	Access                  string `json:"hist_access_type"`
	Output, Unique          bool
	Session, Start, Stop, N int
	Pattern                 string
}

type historyEntry struct {
	number int
	code   string
}

func (h *history) answer(r request) (wire.Object, error) {
	q := historyQuery{Pattern: "*", N: math.MaxInt}
	if err := r.parse(&q); err != nil {
		return nil, err
	}
	entries, err := h.find(q)
	if err != nil {
		return nil, err
	}
	lines := []any{}
	for _, entry := range entries {
		var text any = entry.code
		if q.Output {
			text = []any{entry.code, nil} // outputs are not kept
		}
		lines = append(lines, []any{thisSession, entry.number, text})
	}
	return wire.Object{"history": lines}, nil
}

// find hides secrets before it searches, or a search would give them away.
func (h *history) find(q historyQuery) ([]historyEntry, error) {
	var entries []historyEntry
	for i, code := range *h {
		entries = append(entries, historyEntry{i + 1, render.Redact(code)})
	}
	switch q.Access {
	case "range":
		return slices.DeleteFunc(entries, func(e historyEntry) bool {
			return q.Session != 0 && q.Session != thisSession || e.number < q.Start || q.Stop > 0 && e.number >= q.Stop
		}), nil
	case "tail":
		return newest(entries, q.N), nil
	case "search":
		found, err := search(entries, q.Pattern, q.Unique)
		return newest(found, q.N), err
	default:
		return nil, fmt.Errorf(`hist_access_type must be "range", "tail" or "search", not %q`, q.Access)
	}
}

func newest(entries []historyEntry, n int) []historyEntry {
	return entries[len(entries)-min(max(n, 0), len(entries)):]
}

// search keeps the entries that match a pattern with * and ?. Of equal ones,
// unique keeps the last.
func search(entries []historyEntry, pattern string, unique bool) ([]historyEntry, error) {
	wildcards := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".")
	matcher, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return nil, err
	}
	last := map[string]int{}
	for _, e := range entries {
		last[e.code] = e.number
	}
	return slices.DeleteFunc(entries, func(e historyEntry) bool {
		return !matcher.MatchString(e.code) || unique && last[e.code] != e.number
	}), nil
}
