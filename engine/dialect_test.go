package engine_test

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/runnel/runnel/engine"
)

// TestHintsForForeignCallsGiveTheirAnswers runs the SQL that each refusal proposes. The
// wanted values are those of the refused calls in DuckDB, for the first row or for all.
func TestHintsForForeignCallsGiveTheirAnswers(t *testing.T) {
	const from = ` FROM (VALUES (1, 2, 'a-b', TIMESTAMP '2001-03-07 10:47:00'),
		(2, 7, 'c-d', TIMESTAMP '2001-03-09 11:47:00'),
		(4, 5, 'e-f', TIMESTAMP '2001-04-01 10:50:00'),
		(9, 20, 'g-h', TIMESTAMP '2001-04-02 23:47:00')) AS t(a, b, s, ts)`
	_, tenv := newEnvironments(t, "parallelism.default", "1")
	proposal := regexp.MustCompile(`^write (.*?)(, (which|over|with|or|for) .*)?$`)
	for _, c := range []struct{ call, want string }{
		{"median(a)", "3.0"},
		{"quantile_cont(b, 0.9)", "16.1"},
		{"percentile_cont(0.25) WITHIN GROUP (ORDER BY b)", "4.25"},
		{"mean(b)", "8.5"},
		{"corr(a, b)", "0.943989767206385"},
		{"corr(a + b, b - 1)", "0.9946399422060286"},
		{"covar_pop(a, b)", "20.0"},
		{"covar_samp(a, b)", "26.666666666666668"},
		{"regr_slope(b, a)", "2.1052631578947367"},
		{"regr_intercept(b, a)", "0.0789473684210531"},
		{"regr_r2(b, a)", "0.8911166805903646"},
		{"count_if(a > 1)", "3"},
		{"sum(a > 1)", "3"},
		{"bool_or(a > 8)", "TRUE"},
		{"bool_and(a > 8)", "FALSE"},
		{"any_value(s)", "a-b"},
		{"last(s)", "g-h"},
		{"string_agg(s, '+')", "a-b+c-d+e-f+g-h"},
		{"list(a)", "[1, 2, 4, 9]"},
		{"date_diff('day', MIN(ts), MAX(ts))", "26"},
		{"date_trunc('hour', ts)", "2001-03-07 10:00:00"},
		{"date_part('hour', ts)", "10"},
		{"date_add(ts, INTERVAL '1' DAY)", "2001-03-08 10:47:00"},
		{"day(ts)", "7"},
		{"isodow(ts)", "3"},
		{"weekofyear(ts)", "10"},
		{"dayname(ts)", "Wednesday"},
		{"monthname(ts)", "March"},
		{"epoch(ts)", "983962020.0"},
		{"length(s)", "3"},
		{"contains(s, '-b')", "TRUE"},
		{"strpos(s, 'b')", "3"},
		{"split_part(s, '-', a + 1)", "b"},
		{"string_split(s, '-')", "[a, b]"},
		{"regexp_matches(s, '^a.')", "TRUE"},
		{"array_length(ARRAY[a, b])", "2"},
		{"json_extract_string('{\"k\": \"v\"}', '$.k')", "v"},
		{"pow(b, 3)", "8.0"},
		{"trunc(2.7)", "2"},
		{"date(ts)", "2001-03-07"},
		{"width_bucket(b + 3, 0, 10, 4)", "3"},
		{"avg(a > 1)", "0.75"},
	} {
		refusal, ok := errors.AsType[*engine.Error](tenv.SQLQuery("SELECT " + c.call + from).Err())
		if !ok || !proposal.MatchString(refusal.Hint) {
			t.Errorf("%s gives the error %v", c.call, refusal)
			continue
		}
		sql := proposal.FindStringSubmatch(refusal.Hint)[1]
		rows, err := tenv.SQLQuery("SELECT " + sql + from).Collect()
		if err != nil || !isSameValue(rows[0].Text(0), c.want) {
			t.Errorf("in place of %s, %s gives %v and the error %v, want %s", c.call, sql, rows, err, c.want)
		}
	}
}

func TestHintsDoNotPassOffAnotherCallAsTheSame(t *testing.T) {
	_, tenv := newEnvironments(t)
	for call, want := range map[string]string{
		"split_part(s, '-', -1)":                               "SPLIT_INDEX(text, separator, n - 1), which counts only from the start",
		"first(a ORDER BY s)":                                  "it takes no ORDER BY",
		"string_agg(s ORDER BY a)":                             "it takes no ORDER BY",
		"percentile_cont(0.25) WITHIN GROUP (ORDER BY a DESC)": "1 - fraction",
		"date_trunc(ts, s)":                                    "FLOOR(time TO unit)",
		"date_diff(ts, ts, s)":                                 "TIMESTAMPDIFF(unit, earlier, later)",
		"date_add(ts, 1)":                                      "time + length",
		"trunc(ts, 'MM')":                                      "FLOOR(time TO unit) for a time",
	} {
		expectError(t, tenv.SQLQuery("SELECT "+call+" FROM (VALUES (1, 'a-b', TIMESTAMP '2001-03-07 10:47:00')) AS t(a, s, ts)").Err(), want)
	}
}

func isSameValue(got, want string) bool {
	x, notNumber := strconv.ParseFloat(got, 64)
	y, _ := strconv.ParseFloat(want, 64)
	return got == want || notNumber == nil && math.Abs(x-y) < 1e-9
}
