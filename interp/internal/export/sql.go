package export

import (
	"regexp"
	"strings"
	"sync"
)

// catalogChange is what a statement does to a table, a view or a function.
type catalogChange struct {
	// name is the last part of the name, in lower case.
	name string
	// place tells the entries of one name apart, as far as the text does.
	place string
	// replaces is set if nothing stays of an earlier entry, and drops if there is no new one.
	replaces, drops bool
}

func registered(name, kind string) catalogChange {
	last := strings.Trim(name[strings.LastIndex(name, ".")+1:], "`")
	return catalogChange{name: strings.ToLower(last), place: "TEMPORARY " + kind + " " + name, replaces: true}
}

var (
	sqlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(\s|--[^\n]*|/\*.*?\*/)+`) })
	sqlChange  = sync.OnceValue(func() *regexp.Regexp {
		const name = "(?:[\\pL\\pN_$]+|`[^`]+`)"
		return regexp.MustCompile(`(?is)^(CREATE\s+OR\s+REPLACE|CREATE|REPLACE|ALTER|DROP|ANALYZE)\s+(TEMPORARY\s+)?(?:SYSTEM\s+)?(TABLE|VIEW|FUNCTION)\s+` +
			`(IF\s+(?:NOT\s+)?EXISTS\s+)?((?:` + name + `\s*\.\s*)*)(` + name + `)\s*(RENAME\s+TO\b)?`)
	})
	sqlGeneral = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(SET\s*'|RESET\b|USE\b|CREATE\b|ALTER\b|DROP\b|BEGIN\b|END\b)`)
	})
	sqlWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`[^`]+`|\\$\\{[^}]*\\}|[\\pL\\pN_$]+") })
)

// addSQL records what a statement does.
func (e *effects) addSQL(sql string) {
	sql = sqlComment().ReplaceAllString(sql, "")
	parts := sqlChange().FindStringSubmatch(sql)
	if parts == nil || parts[7] != "" {
		e.addWords(sql)
		e.isGeneral = e.isGeneral || sqlGeneral().MatchString(sql)
		return
	}
	verb, kind := strings.ToUpper(parts[1]), strings.Replace(strings.ToUpper(parts[3]), "VIEW", "TABLE", 1)
	if parts[2] != "" || kind == "FUNCTION" {
		kind = "TEMPORARY " + kind
	}
	name := strings.Trim(parts[6], "`")
	change := catalogChange{name: strings.ToLower(name), place: kind + " " + parts[5] + name, drops: verb == "DROP"}
	change.replaces = change.drops || strings.HasPrefix(verb, "CREATE") && strings.HasSuffix(verb, "REPLACE")
	if e.addWords(sql[len(parts[0]):]); !change.replaces { // it depends on what has the name already
		e.words = append(e.words, change.name)
	}
	e.catalog = append(e.catalog, change)
}

func (e *effects) addWords(text string) {
	e.words = append(e.words, wordsOf(text)...)
	for _, word := range sqlWord().FindAllString(text, -1) {
		if name, isParam := strings.CutPrefix(word, "${"); isParam {
			e.params = append(e.params, strings.TrimSpace(strings.TrimSuffix(name, "}")))
		}
	}
}

// wordsOf returns what may be names in a text, the whole of it included.
func wordsOf(text string) []string {
	text = strings.ToLower(text)
	words := []string{text}
	for _, word := range sqlWord().FindAllString(text, -1) {
		words = append(words, strings.Trim(word, "`"))
	}
	return words
}
