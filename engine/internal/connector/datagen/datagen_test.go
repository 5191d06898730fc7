package datagen

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// manualClock jumps to its one alarm when told to.
type manualClock struct {
	now, due time.Time
	alarm    func()
}

func (c *manualClock) Now() time.Time { return c.now }

func (c *manualClock) AfterFunc(d time.Duration, f func()) func() bool {
	c.due, c.alarm = c.now.Add(d), f
	return func() bool { c.alarm = nil; return true }
}

var start = time.Date(2024, 1, 31, 10, 0, 0, 0, time.UTC)

// run reads a table until it ends, or until a span of time has passed.
func run(t *testing.T, span time.Duration, columns []types.Type, options ...string) (rows [][]string) {
	t.Helper()
	s, err := newSource(formattest.Table(columns, options...))
	if err != nil {
		t.Fatal(err)
	}
	clock, awake, ended := &manualClock{now: start}, false, false
	splits, _ := s.Splits(connector.Scan{Columns: []int{0, 1, 2, 3}[:len(columns)], Clock: clock})
	r, _ := splits[0].Open(func() { awake = true })
	b := batch.New(columns)
	for !ended && clock.now.Sub(start) < span {
		c, err := r.Next()
		if ended = errors.Is(err, io.EOF); c == nil && !ended {
			clock.now, awake = clock.due, false
			if clock.alarm(); !awake {
				t.Fatal("the reader was not woken")
			}
		}
		for more := c != nil; more; rows = append(rows, formattest.Rows(b)...) {
			more, _ = c.Decode(b, 7, nil)
		}
	}
	if r.Close(); clock.alarm != nil || s.Traits().Unbounded == ended {
		t.Errorf("after Close: alarm set %v, unbounded %v, ended %v", clock.alarm != nil, s.Traits().Unbounded, ended)
	}
	return rows
}

func TestPace(t *testing.T) {
	for _, c := range []struct {
		options     []string
		least, most int
	}{{nil, 30_000, 31_000}, {[]string{"rows-per-second", "1"}, 3, 3}, {[]string{"rows-per-second", "3"}, 9, 9}} {
		if rows := run(t, 3*time.Second, nil, c.options...); len(rows) < c.least || len(rows) > c.most {
			t.Errorf("%q: %d rows in 3 s", c.options, len(rows))
		}
	}
}

func TestSequenceEndsTheTable(t *testing.T) {
	rows := run(t, time.Hour, []types.Type{types.Decimal(3, 1), types.String}, "rows-per-second", "1",
		"fields.a.kind", "sequence", "fields.a.start", "-1", "fields.a.end", "1",
		"fields.b.kind", "sequence", "fields.b.start", "9", "fields.b.end", "99")
	if got := fmt.Sprint(rows); got != "[[-1.0 9] [0.0 10] [1.0 11]]" {
		t.Errorf("got %s", got)
	}
}

func TestRandomValues(t *testing.T) {
	for _, c := range []struct {
		t       types.Type
		options string
		want    string // every value that occurs
	}{
		{types.Int, "min -1 max 1", "-1 0 1"},
		{types.Boolean, "null-rate 0.5", "<NULL> FALSE TRUE"},
		{types.Decimal(2, 1), "min 9.7", "9.7 9.8 9.9"},
		{types.Timestamp(3), "max-past 1ms", "2024-01-31 09:59:59.999 2024-01-31 10:00:00.000"},
		{types.Date, "", "2024-01-31"},
		{types.Varchar(1), "", "0 1 2 3 4 5 6 7 8 9 a b c d e f"},
		{types.Map(types.Int, types.Int), "key.min 1 key.max 1 value.min 2 value.max 2", "{1=2}"},
		{types.Row(types.Field{Name: "x", Type: types.Array(types.Int)}), "x.length 2 x.element.min 4 x.element.max 4", "([4, 4])"},
	} {
		options := []string{"number-of-rows", "1000"}
		for pair := range slices.Chunk(strings.Fields(c.options), 2) {
			options = append(options, "fields.a."+pair[0], pair[1])
		}
		rows := run(t, time.Hour, []types.Type{c.t}, options...)
		values := slices.Compact(slices.Sorted(slices.Values(slices.Concat(rows...))))
		if got := strings.Join(values, " "); got != c.want || len(rows) != 1000 {
			t.Errorf("%s with %q: %d rows of %s", c.t, c.options, len(rows), got)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for options, want := range map[string]string{
		"rows-per-second 0":                       "must be above 0",
		"fields.a.max 300":                        "must be within the range of TINYINT",
		"fields.a.min 5 fields.a.max 4":           "must be at most 4",
		"fields.a.kind sequence fields.a.start 1": "lacks the option 'fields.a.end'",
		"fields.a.length 3":                       "has no use for the option 'fields.a.length'",
		"fields.a.null-rate 2":                    "must be from 0 to 1",
	} {
		if _, err := newSource(formattest.Table([]types.Type{types.TinyInt}, strings.Fields(options)...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}
