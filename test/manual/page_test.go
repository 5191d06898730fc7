// Package manual holds README.md and docs/ to the product: it runs their snippets,
// generates their tables and follows their links. docs/contributing.md says how to write a page.
package manual

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/interp"
)

var rewrite = flag.Bool("rewrite", false, "write the generated tables and the snippets' output into the manual")

const refresh = "go test ./test/manual -rewrite"

// project is found before any test changes the working directory.
var project, _ = filepath.Abs("../..")

func TestMain(m *testing.M) {
	interp.ServeIfWorker() // this binary goes to Flink with the snippets' Go functions
	// Every machine must print what the manual shows.
	time.Local = time.UTC
	os.Setenv("TZ", "UTC")
	runtime.GOMAXPROCS(2)
	m.Run()
	os.RemoveAll(binaries)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(project, name))
	must(t, err)
	return string(content)
}

// page is a file of the manual. Its text is that of its parts.
type page struct {
	// name is its path within the project.
	name  string
	parts []*part
}

// part is prose, or a fenced block.
type part struct {
	// opening and closing are the lines of the fences. Prose has none.
	opening, body, closing string
	// kind and words are what follows the opening fence.
	kind  string
	words []string
	line  int
}

func readPages(t *testing.T) (pages []*page) {
	names, err := filepath.Glob(filepath.Join(project, "docs", "*.md"))
	must(t, err)
	pages = append(pages, readPage(t, "README.md"))
	for _, name := range names {
		pages = append(pages, readPage(t, "docs/"+filepath.Base(name)))
	}
	return pages
}

func readPage(t *testing.T, name string) *page {
	p, current := &page{name: name}, &part{}
	var fence string
	for i, line := range slices.Collect(strings.Lines(read(t, name))) {
		info := strings.TrimLeft(strings.TrimSpace(line), "`~")
		marks := strings.TrimSuffix(strings.TrimSpace(line), info)
		switch {
		case fence == "" && len(marks) >= 3:
			kind, words, _ := strings.Cut(info, " ")
			p.parts = append(p.parts, current)
			fence, current = marks, &part{opening: line, kind: kind, words: strings.Fields(words), line: i + 1}
		case fence != "" && marks == fence && info == "":
			current.closing = line
			p.parts = append(p.parts, current)
			fence, current = "", &part{}
		default:
			current.body += line
		}
	}
	if fence != "" {
		t.Fatalf("%s:%d: the block has no end", name, current.line)
	}
	p.parts = append(p.parts, current)
	return p
}

func (p *page) blocks() []*part {
	return slices.DeleteFunc(slices.Clone(p.parts), func(b *part) bool { return b.opening == "" })
}

func (p *page) prose() string {
	var text strings.Builder
	for _, part := range p.parts {
		if part.opening == "" {
			text.WriteString(part.body)
		}
	}
	return text.String()
}

// save writes the page back, if -rewrite has changed it.
func (p *page) save(t *testing.T) {
	var text strings.Builder
	for _, part := range p.parts {
		text.WriteString(part.opening + part.body + part.closing)
	}
	if text.String() != read(t, p.name) {
		must(t, os.WriteFile(filepath.Join(project, p.name), []byte(text.String()), 0o644))
	}
}

func (b *part) has(word string) bool { return slices.Contains(b.words, word) }

// value returns what follows a word such as file=.
func (b *part) value(key string) string {
	for _, word := range b.words {
		if value, ok := strings.CutPrefix(word, key+"="); ok {
			return value
		}
	}
	return ""
}
