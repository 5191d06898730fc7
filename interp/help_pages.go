package interp

import (
	_ "embed" // for the pages
	"regexp"
	"slices"
	"strings"
	"sync"
)

// These explain what has no entry in the engine's own reference. A page starts
// with "== " and the names that lead to it, and ends in an example that a test runs.
var (
	//go:embed help/sql.txt
	sqlPages pages
	//go:embed help/go.txt
	goPages pages
)

type pages string

type page struct {
	names []string
	text  string
}

func (p pages) all() (all []page) {
	for _, part := range strings.Split("\n"+string(p), "\n== ")[1:] {
		names, text, _ := strings.Cut(part, "\n")
		all = append(all, page{strings.Fields(names), strings.TrimSpace(text) + "\n"})
	}
	return all
}

func (p pages) names() (names []string) {
	for _, page := range p.all() {
		names = append(names, page.names...)
	}
	return names
}

// find returns the page with a name that matches, or "".
func (p pages) find(matches func(name string) bool) string {
	for _, page := range p.all() {
		if slices.ContainsFunc(page.names, matches) {
			return page.text
		}
	}
	return ""
}

func sqlPage(name string) string {
	return sqlPages.find(func(known string) bool { return strings.EqualFold(known, name) })
}

func goPage(name string) string {
	return goPages.find(func(known string) bool { return known == name })
}

// engineDeclaration matches the declaration of an environment, or of a method of
// the engine. One of its groups is the name.
var engineDeclaration = sync.OnceValue(func() *regexp.Regexp {
	const packages = `\*(?:stream|dataset|table)\.`
	return regexp.MustCompile(`^func \(` + packages + `\w+\)\.(\w+)|^var (\w+) ` + packages + `Environment`)
})

// describeGo returns the declaration of the name at the cursor, with its page if
// it is one of the engine's.
func (s *Session) describeGo(code string, cursor int) (string, bool) {
	declaration, ok := s.golang.Describe(code, cursor)
	if match := engineDeclaration().FindStringSubmatch(declaration); match != nil {
		if page := goPage(match[1] + match[2]); page != "" {
			return declaration + "\n\n" + page, true
		}
	}
	return declaration, ok
}
