// Package dialect tells how to write what people know from other databases, shells
// and languages. It only words advice: runnel accepts none of these forms.
package dialect

import (
	"regexp"
	"slices"
	"strings"
)

// translation is the Flink SQL for a function of other databases.
type translation struct {
	// names all take the parameters, whose names stand for the arguments in flink.
	names, parameters string
	flink             string
	// remark follows the SQL, and tells how the two differ.
	remark string
}

const (
	covariance = "(AVG(1e0 * x * y) - AVG(1e0 * x) * AVG(1e0 * y))"
	ofPairs    = "over the rows in which neither is NULL"
	patterns   = "with a pattern like that one, not with % signs"
)

// translations of one name with other parameters are tried in their order.
var translations = []translation{
	{"MEDIAN", "x", "PERCENTILE(x, 0.5)", ""},
	{"QUANTILE_CONT APPROX_QUANTILE APPROX_PERCENTILE PERCENTILE_APPROX", "x fraction", "PERCENTILE(x, fraction)", ""},
	{"QUANTILE QUANTILE_DISC", "x fraction", "PERCENTILE(x, fraction)", "which interpolates between two values"},
	{"PERCENTILE_CONT", "fraction x", "PERCENTILE(x, fraction)", ""},
	{"PERCENTILE_DISC", "fraction x", "PERCENTILE(x, fraction)", "which interpolates between two values"},
	{"MEAN AVERAGE", "x", "AVG(CAST(x AS DOUBLE))", ""},
	{"STD STDEV", "x", "STDDEV(CAST(x AS DOUBLE))", ""},
	{"VAR", "x", "VARIANCE(CAST(x AS DOUBLE))", ""},
	{"CORR", "x y", covariance + " / (STDDEV_POP(1e0 * x) * STDDEV_POP(1e0 * y))", ofPairs},
	{"COVAR_POP", "x y", covariance, ofPairs},
	{"COVAR_SAMP", "x y", covariance + " * COUNT(*) / (COUNT(*) - 1)", ofPairs},
	{"REGR_SLOPE", "y x", covariance + " / VAR_POP(1e0 * x)", ofPairs},
	{"REGR_INTERCEPT", "y x", "AVG(1e0 * y) - AVG(1e0 * x) * " + covariance + " / VAR_POP(1e0 * x)", ofPairs},
	{"REGR_R2", "y x", "POWER(" + covariance + ", 2) / (VAR_POP(1e0 * x) * VAR_POP(1e0 * y))", ofPairs},
	{"COUNT_IF COUNTIF", "condition", "COUNT(*) FILTER (WHERE condition)", ""},
	{"NUNIQUE COUNT_DISTINCT", "x", "COUNT(DISTINCT x)", ""},
	{"BOOL_OR", "condition", "MAX(condition)", ""},
	{"BOOL_AND EVERY", "condition", "MIN(condition)", ""},
	{"ANY_VALUE ARBITRARY FIRST", "x", "FIRST_VALUE(x)", ""},
	{"LAST", "x", "LAST_VALUE(x)", ""},
	{"STRING_AGG GROUP_CONCAT", "text separator", "LISTAGG(text, separator)", ""},
	{"STRING_AGG GROUP_CONCAT", "text", "LISTAGG(text)", ""},
	{"LIST COLLECT_LIST", "x", "ARRAY_AGG(x)", ""},
	{"HISTOGRAM", "x", "COLLECT(x)", "or draw one with %plot hist"},
	{"MODE", "x", "GROUP BY x ORDER BY COUNT(*) DESC LIMIT 1", "in a query of its own"},
	{"ARG_MAX ARGMAX MAX_BY", "x y", "QUALIFY ROW_NUMBER() OVER (ORDER BY y DESC) = 1", "with the keys of the groups in a PARTITION BY"},
	{"ARG_MIN ARGMIN MIN_BY", "x y", "QUALIFY ROW_NUMBER() OVER (ORDER BY y NULLS LAST) = 1", "with the keys of the groups in a PARTITION BY"},

	{"DATE_TRUNC DATETRUNC", "unit time", "FLOOR(time TO unit)", ""},
	{"DATE_PART DATEPART", "unit time", "EXTRACT(unit FROM time)", ""},
	{"DATE_DIFF DATEDIFF", "unit earlier later", "TIMESTAMPDIFF(unit, earlier, later)", "which counts whole units"},
	{"DATEDIFF", "later earlier", "TIMESTAMPDIFF(DAY, earlier, later)", "which counts whole days"},
	{"DATE_ADD", "time length", "time + length", "with a length such as INTERVAL '1' DAY"},
	{"DATEADD", "unit count time", "TIMESTAMPADD(unit, count, time)", ""},
	{"DATE", "time", "CAST(time AS DATE)", ""},
	{"DAY", "time", "DAYOFMONTH(time)", ""},
	{"WEEKDAY", "time", "DAYOFWEEK(time)", "which is 1 for Sunday"},
	{"ISODOW", "time", "EXTRACT(ISODOW FROM time)", ""},
	{"WEEKOFYEAR", "time", "WEEK(time)", ""},
	{"DAYNAME", "time", "DATE_FORMAT(time, 'EEEE')", ""},
	{"MONTHNAME", "time", "DATE_FORMAT(time, 'MMMM')", ""},
	{"EPOCH", "time", "EXTRACT(EPOCH FROM time)", ""},
	{"EPOCH_MS", "milliseconds", "TO_TIMESTAMP_LTZ(milliseconds, 3)", "or for the milliseconds of a time, EXTRACT(EPOCH FROM time) * 1000 + MOD(EXTRACT(MILLISECOND FROM time), 1000)"},
	{"TODAY CURDATE", "", "CURRENT_DATE", ""},
	{"GETDATE", "", "NOW()", ""},
	{"STRFTIME TO_CHAR", "time format", "DATE_FORMAT(time, 'yyyy-MM-dd HH:mm:ss')", patterns + "; or PRINTF for a number"},
	{"STRPTIME STR_TO_DATE TO_DATETIME", "text format", "TO_TIMESTAMP(text, 'yyyy-MM-dd HH:mm:ss')", patterns},
	{"TIME_BUCKET DATE_BIN", "length time", "FROM TUMBLE(TABLE t, DESCRIPTOR(time), length)", "and group by window_start, window_end"},

	{"LENGTH LEN", "text", "CHAR_LENGTH(text)", "or CARDINALITY for an array"},
	{"CONTAINS", "text part", "POSITION(part IN text) > 0", ""},
	{"STRPOS", "text part", "POSITION(part IN text)", ""},
	{"SPLIT_PART", "text separator n", "SPLIT_INDEX(text, separator, n - 1)", "which counts only from the start"},
	{"STRING_SPLIT STRING_TO_ARRAY", "text separator", "SPLIT(text, separator)", ""},
	{"REGEXP_MATCHES REGEXP_LIKE", "text pattern", "REGEXP(text, pattern)", ""},
	{"ARRAY_LENGTH SIZE", "array", "CARDINALITY(array)", ""},
	{"JSON_EXTRACT_STRING GET_JSON_OBJECT", "json path", "JSON_VALUE(json, path)", ""},
	{"JSON_EXTRACT", "json path", "JSON_QUERY(json, path)", "or JSON_VALUE for a number or a text"},

	{"POW", "x y", "POWER(x, y)", ""},
	{"TRUNC", "x", "TRUNCATE(x)", "or FLOOR(time TO unit) for a time"},
	{"TRUNC", "x digits", "TRUNCATE(x, digits)", ""},
	{"RANDOM", "", "RAND()", ""},
	{"WIDTH_BUCKET", "x low high count", "FLOOR(1e0 * count * (x - low) / (high - low)) + 1", "for the values in that range"},
	{"NVL FILLNA", "x otherwise", "COALESCE(x, otherwise)", ""},
	{"IIF IFF", "condition x y", "IF(condition, x, y)", ""},
	{"GENERATE_SERIES RANGE", "first last", "UNNEST(ARRAY[1, 2, 3])", "or for many numbers, declare a 'datagen' table with a field of the kind 'sequence'"},
}

// Argument is one of a call, as the user wrote it.
type Argument struct {
	Text string
	// IsOperation is set if it needs parentheses beside an operator.
	IsOperation bool
}

// Function tells how to write a call of a function that Flink lacks. The advice has the
// given arguments if they fit, and otherwise names its own.
func Function(name string, arguments []Argument) (advice string, ok bool) {
	named := slices.DeleteFunc(slices.Clone(translations), func(t translation) bool {
		return !slices.Contains(strings.Fields(t.names), strings.ToUpper(name))
	})
	if len(named) == 0 {
		return "", false
	}
	at := slices.IndexFunc(named, func(t translation) bool { return t.fits(arguments) })
	t := named[max(at, 0)]
	if at >= 0 {
		t.flink = t.filledWith(arguments)
	}
	switch { // these two count otherwise than in PostgreSQL and DuckDB
	case strings.HasSuffix(t.flink, " TO WEEK)"):
		t.remark = "whose weeks start on Sunday"
	case strings.HasPrefix(t.flink, "EXTRACT(DOW "):
		t.remark = "which is 1 for Sunday"
	}
	return strings.TrimSuffix("write "+t.flink+", "+t.remark, ", "), true
}

// fits refuses arguments that stand in another order, or have a meaning that the SQL lacks.
func (t translation) fits(arguments []Argument) bool {
	unit := regexp.MustCompile(`(?i)^'?(millennium|century|decade|year|quarter|month|week|day|hour|minute|second|(milli|micro)second|doy|dow|isodow|isoyear|epoch)'?$`)
	return slices.EqualFunc(strings.Fields(t.parameters), arguments, func(name string, given Argument) bool {
		switch name {
		case "unit":
			return unit.MatchString(given.Text)
		case "n":
			return !strings.HasPrefix(given.Text, "-")
		case "digits":
			return !strings.HasPrefix(given.Text, "'")
		case "length":
			return strings.Trim(given.Text, "-0123456789") != ""
		default:
			return true
		}
	})
}

func (t translation) filledWith(arguments []Argument) string {
	var sql strings.Builder
	done := 0
	for _, word := range regexp.MustCompile(`'[^']*'|\b[a-z]+\b`).FindAllStringIndex(t.flink, -1) {
		name, before, after := t.flink[word[0]:word[1]], t.flink[:word[0]], t.flink[word[1]:]
		at := slices.Index(strings.Fields(t.parameters), name)
		if at < 0 {
			continue
		}
		text := arguments[at].Text
		if name == "unit" {
			text = strings.ToUpper(strings.Trim(text, "'"))
		} else if arguments[at].IsOperation && isBesideOperator(before, after) {
			text = "(" + text + ")"
		}
		sql.WriteString(t.flink[done:word[0]] + text)
		done = word[1]
	}
	return sql.String() + t.flink[done:]
}

func isBesideOperator(before, after string) bool {
	const operators = "+-*/"
	before, after = strings.TrimRight(before, " "), strings.TrimLeft(after, " ")
	return strings.TrimRight(before, operators) != before || strings.TrimLeft(after, operators) != after
}

// TimePattern returns a note on a pattern for times that Flink takes, but reads
// otherwise than its author likely meant. For any other it returns "".
func TimePattern(pattern string) string {
	letters := regexp.MustCompile(`'[^']*'`).ReplaceAllString(pattern, " ") // quoted text stands for itself
	has := func(part string) bool { return strings.Contains(letters, part) }
	switch {
	case regexp.MustCompile(`%[A-Za-z]`).MatchString(letters):
		return "% means nothing in a pattern of times; write it like 'yyyy-MM-dd HH:mm:ss'"
	case has("YY") && has("M") || has("D") && has("M"):
		return "in a pattern of times, Y is the year of the week and D the day of the year; write yyyy and dd"
	case has("y") && has("mm") && !has("M") && !has(":mm"), has("H:MM"), has("h:MM"):
		return "in a pattern of times, MM is the month and mm the minute"
	default:
		return ""
	}
}
