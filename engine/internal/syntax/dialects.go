package syntax

// dialectHint knows the forms of other databases by the tokens around the next one.
func (p *parser) dialectHint() string {
	token, before, earlier := p.peek(), p.behind(1), p.behind(2)
	switch {
	case token.key == "FROM" && (p.pos == 0 || before == "AS" || before == "("):
		return "start the query with SELECT *"
	case before == "*" && (token.key == "EXCLUDE" || token.key == "REPLACE" || token.key == "RENAME"),
		before == "(" && earlier == "EXCEPT" && p.behind(3) == "*":
		return "* takes no exceptions in Flink SQL; list the columns that you want"
	case before == "DISTINCT" && token.key == "ON":
		return "for one row of each key, end the query with QUALIFY ROW_NUMBER() OVER (PARTITION BY key ORDER BY value) = 1"
	case before == "DISTINCT" && token.key == "*":
		return "name the columns, as in COUNT(DISTINCT a, b)"
	case before == "BY" && token.key == "ALL":
		return "list the columns or their positions, as in ORDER BY 1, 2"
	case before == "*" && token.key == "*":
		return signHint("^")
	case token.key == "[" && before == "IN":
		return "put the list in parentheses"
	case token.key == "[":
		return "write an array as ARRAY[1, 2]"
	case token.key == ":" && earlier == "[":
		return "write SUBSTRING(text, first, length) or ARRAY_SLICE(array, first, last)"
	case token.key == "USING" && p.ahead(1).key == "SAMPLE":
		return foreignWordHint("TABLESAMPLE")
	case token.key == "INTO" && before != "INSERT" && p.queryEnd == p.pos:
		return "to name the rows, start with CREATE VIEW name AS"
	case token.Kind == StringToken && before == "INTO":
		return foreignWordHint("COPY")
	case token.key == "FOR" && p.ahead(1).key == "SYSTEM_TIME":
		return "FOR SYSTEM_TIME AS OF goes between a table's name and its alias"
	case before == "SHOW" && isName(token) && spellingHint(token, p.tried) == "":
		return "for a table's columns, write DESCRIBE " + token.Text()
	}
	return foreignWordHint(token.key)
}

// behind returns the key of a token that has been consumed, or "".
func (p *parser) behind(n int) string {
	if n > p.pos {
		return ""
	}
	return p.tokens[p.pos-n].key
}

// signHint translates the signs of other languages.
func signHint(sign string) string {
	switch sign {
	case "==":
		return "compare with a single ="
	case "::":
		return "write CAST(value AS type)"
	case "!":
		return "write NOT"
	case "&":
		return "write AND"
	case "^":
		return "write POWER(base, exponent)"
	case "~":
		return foreignWordHint("REGEXP")
	case "#":
		return "start a comment with --"
	case "‘", "’", "“", "”":
		return "use straight quotes: ' around a string, ` around a name"
	}
	return ""
}

// foreignWordHint translates the keywords of other dialects.
func foreignWordHint(word string) string {
	switch word {
	case "ILIKE":
		return "to ignore letter case, write LOWER(text) LIKE 'pattern'"
	case "RLIKE", "REGEXP":
		return "write REGEXP(text, 'pattern')"
	case "MINUS":
		return "write EXCEPT"
	case "GROUPBY", "ORDERBY":
		return "write " + word[:len("GROUP")] + " BY"
	case "ASOF":
		return "for the version of a row at a time, write JOIN versions FOR SYSTEM_TIME AS OF time_column"
	case "TABLESAMPLE":
		return "for a share of the rows, write WHERE RAND() < 0.01; for a number of them, ORDER BY RAND() LIMIT 100"
	case "PIVOT":
		return "write an aggregate for each new column, as in SUM(x) FILTER (WHERE kind = 'a') AS a"
	case "UNPIVOT":
		return "write a SELECT for each column, with UNION ALL between them"
	case "COPY":
		return "%save FILE QUERY writes a file, and SELECT * FROM 'path' reads one"
	case "ATTACH":
		return "write CREATE CATALOG name WITH ('type' = 'jdbc', 'base-url' = 'jdbc:...')"
	case "PRAGMA":
		return "DESCRIBE tells of a table, and SET lists the settings"
	case "UPDATE", "DELETE":
		return "a query never changes its tables; SELECT the rows as they should be, into a view or another table"
	case "MERGE", "UPSERT":
		return "INSERT INTO a table with a PRIMARY KEY replaces the rows of the same key"
	}
	return ""
}
