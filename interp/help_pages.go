package interp

import (
	"cmp"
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

// apiPages are the comments of the engine's API.
//
//go:generate go run ./internal/apidoc
//go:embed help/api.txt
var apiPages pages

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

func (p pages) named(name string) string {
	return p.find(func(known string) bool { return known == name })
}

// declaredName matches the start of a declaration. Its groups add up to a name
// such as stream.DataStream.Map, stream.Tumbling or env.
var declaredName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:func \(\*?([\w.]+)\)(\.\w+)|(?:func|type) (\w+\.\w+)|var (\w+) \*\w+\.Environment)`)
})

// describeGo returns the declaration of the name at the cursor. One of the
// engine's also has its comment, and an example.
func (s *Session) describeGo(code string, cursor int) (string, bool) {
	declaration, ok := s.golang.Describe(code, cursor)
	match := declaredName().FindStringSubmatch(declaration)
	if match == nil {
		return declaration, ok
	}
	name := strings.Join(match[1:], "")
	page := cmp.Or(apiPages.named(name), goPages.named(name))
	if example := exampleOf(name); page != "" && example != "" {
		page += "\nExample:\n" + example
	}
	return strings.TrimSpace(declaration + "\n\n" + page), true
}

// exampleOf returns an example for a name of apiPages, or "".
func exampleOf(name string) string {
	switch last := name[strings.LastIndexByte(name, '.')+1:]; {
	case last == name || strings.HasPrefix(name, "engine."):
		return ""
	case strings.Contains(name, "Table.") && last != "InsertInto":
		name = "Scan" // a table's GroupBy is not a data set's
	default:
		name = last
	}
	_, example, _ := strings.Cut(goPages.named(name), "\nExample:\n")
	return example
}

// engineNamesLike explains all of the engine's API that has a name.
func engineNamesLike(name string) string {
	var text strings.Builder
	for _, page := range apiPages.all() {
		if strings.HasSuffix(page.names[0], "."+name) {
			text.WriteString(page.names[0] + "\n  " + page.text)
		}
	}
	return text.String()
}
