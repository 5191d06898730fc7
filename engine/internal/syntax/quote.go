package syntax

import "strings"

// QuoteName writes a name in backticks. It always quotes, because Flink
// reserves many more words than this parser does.
func QuoteName(name string) string { return quote(name, "`") }

// QuoteString writes text as a string literal.
func QuoteString(text string) string { return quote(text, "'") }

func quote(text, mark string) string {
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}

// unquote undoes quote, whichever the mark.
func unquote(quoted string) string {
	mark := quoted[:1]
	return strings.ReplaceAll(quoted[1:len(quoted)-1], mark+mark, mark)
}
