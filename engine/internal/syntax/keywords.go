package syntax

import "strings"

// isReserved reports whether a word is a name only in quotes or after a dot.
// Flink reserves each of these words too.
func isReserved(word string) bool {
	switch word {
	case "ALL", "AND", "AS", "BETWEEN", "CASE", "DISTINCT", "ELSE", "EXCEPT", "FALSE", "FROM",
		"GROUP", "HAVING", "IN", "INTERSECT", "IS", "JOIN", "LIKE", "NOT", "NULL", "ON", "OR",
		"ORDER", "SELECT", "THEN", "TRUE", "UNION", "UNKNOWN", "WHEN", "WHERE", "WITH":
		return true
	}
	return false
}

// startsClause reports whether a word that is a good name elsewhere would be
// read as a keyword after a table or a select item. As an alias it needs AS.
func startsClause(word string) bool {
	switch word {
	case "BY", "CROSS", "FETCH", "FOR", "FULL", "INNER", "INTO", "LEFT", "LIMIT", "MATCH_RECOGNIZE",
		"MINUS", "NATURAL", "OFFSET", "OUTER", "QUALIFY", "RIGHT", "TABLESAMPLE", "USING", "WINDOW":
		return true
	}
	return false
}

// isNiladic reports whether a word calls a function without parentheses.
func isNiladic(word string) bool {
	switch word {
	case "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP":
		return true
	}
	return false
}

var (
	intervalUnits = []string{"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND"}
	timeUnits     = []string{
		"MILLENNIUM", "CENTURY", "DECADE", "YEAR", "ISOYEAR", "QUARTER", "MONTH", "WEEK", "DAY",
		"DOY", "DOW", "ISODOW", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND",
		"NANOSECOND", "EPOCH",
	}
)

// plainUnit reduces the spellings of a unit of time to one.
func plainUnit(word string) string {
	switch word {
	case "SQL_TSI_FRAC_SECOND", "FRAC_SECOND":
		return "NANOSECOND"
	case "DAYOFWEEK":
		return "DOW"
	case "DAYOFYEAR":
		return "DOY"
	}
	return strings.TrimSuffix(strings.TrimPrefix(word, "SQL_TSI_"), "S")
}
