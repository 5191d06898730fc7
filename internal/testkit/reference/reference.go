// Package reference writes the manual's generated tables in Markdown.
package reference

import "strings"

// Tables holds tables by the names that the manual's marks give them.
type Tables map[string]string

// Add adds a row to a table, unless it has that row. The headings have " | " between them.
func (t Tables) Add(name, headings string, cells ...string) {
	if t[name] == "" {
		t[name] = "| " + headings + " |\n" + strings.Repeat("| --- ", len(cells)) + "|\n"
	}
	if row := "| " + strings.Join(cells, " | ") + " |\n"; !strings.Contains(t[name], "\n"+row) {
		t[name] += row
	}
}

// Text returns a cell that shows text as it is.
func Text(text string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`).Replace(text)
}

// Code returns a cell that shows text as code.
func Code(text string) string {
	switch text = strings.ReplaceAll(text, "|", `\|`); {
	case text == "":
		return ""
	case strings.Contains(text, "`"):
		return "`` " + text + " ``"
	default:
		return "`" + text + "`"
	}
}
