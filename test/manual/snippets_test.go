package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/internal/testkit/exported"
)

// patience bounds one page, which may wait for servers to start.
const patience = 5 * time.Minute

var (
	knownWord = regexp.MustCompile(`^(fails|checkout|file=\S+|needs=(kafka|postgres|flink|jupyter))$`)
	// input starts what is typed in a transcript, and continuation a further line of it.
	input        = regexp.MustCompile(`^(\$|(?:\[flink\] )?runnel>) `)
	continuation = regexp.MustCompile(`^ +\.\.\.> ?`)
	// varying matches what differs from run to run: times, ids, checksums, free slots and the numbers of cells.
	varying = regexp.MustCompile(`·\s+(<1|[\d.]+)\s+m?s\b|\b[0-9a-f]{32}\b|savepoint-[\w-]+|\[[0-9a-f]{8}\]|\d+ of \d+ slots|cell\s+\d+`)
)

// TestSnippets runs the blocks of each page in order, as a reader would: in one
// session, in a folder that holds examples/.
func TestSnippets(t *testing.T) {
	pages := readPages(t)
	if hasServers { // the others are run without the tag
		pages = slices.DeleteFunc(pages, func(p *page) bool {
			return !slices.ContainsFunc(p.blocks(), func(b *part) bool { return b.value("needs") != "" })
		})
	}
	install(t)
	programs := compile(t, pages)
	for _, p := range pages {
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			r := newReader(t, p, programs)
			for i := range p.blocks() {
				r.follow(p.blocks(), i)
			}
			p.save(t)
		})
	}
}

func isProgram(b *part) bool { return b.kind == "go" && strings.HasPrefix(b.body, "package main\n") }

func programName(p *page, b *part) string {
	return fmt.Sprint(strings.ReplaceAll(p.name, "-", "_"), b.line)
}

func compile(t *testing.T, pages []*page) map[string]exported.Program {
	sources := map[string]string{}
	for _, p := range pages {
		for _, b := range p.blocks() {
			if isProgram(b) {
				sources[programName(p, b)] = "// From " + p.name + ".\n" + b.body
			}
		}
	}
	if len(sources) == 0 {
		return nil
	}
	return exported.Build(t, sources)
}

// reader follows one page.
type reader struct {
	t        *testing.T
	ctx      context.Context
	page     *page
	folder   string
	programs map[string]exported.Program
	prompt   *prompt
	// names pairs what a page calls a server or a folder with the test's own.
	names  [][2]string
	served []string
}

func newReader(t *testing.T, p *page, programs map[string]exported.Program) *reader {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(filepath.Join(project, "examples"))))
	t.Chdir(folder)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	names := append([][2]string{{"/home/me", folder}}, serverNames()...)
	return &reader{t: t, ctx: ctx, page: p, folder: folder, programs: programs, prompt: newPrompt(t), names: names}
}

// follow runs one of the blocks.
func (r *reader) follow(blocks []*part, i int) {
	b := blocks[i]
	for _, word := range b.words {
		if !knownWord.MatchString(word) {
			r.fail(b, "the word %q means nothing here", word)
		}
	}
	if needs := b.value("needs"); needs != "" && !hasServers {
		r.t.Logf("line %d needs %s, and runs with the tag integration", b.line, needs)
		return
	}
	r.serve(b)
	switch file := b.value("file"); {
	case b.kind == "text":
	case b.kind == "output":
		if i == 0 || !printsApart(blocks[i-1]) {
			r.fail(b, "no code comes before this output")
		}
	case file != "":
		if !slices.ContainsFunc(blocks[i+1:], func(later *part) bool { return later.kind != "text" && strings.Contains(later.body, file) }) {
			r.fail(b, "no later block uses %s", file)
		}
		must(r.t, os.WriteFile(file, []byte(r.translate(b.body, 0, 1)), 0o644))
	case b.kind == "console":
		r.compare(b, r.replay(b))
	case printsApart(b):
		printed, err := r.run(b, b.kind == "sh", b.body)
		if r.judge(b, printed, err); i+1 < len(blocks) && blocks[i+1].kind == "output" {
			r.compare(blocks[i+1], printed)
		}
	default:
		r.fail(b, "a block of the kind %q cannot be run; docs/contributing.md lists the kinds", b.kind)
	}
}

// printsApart reports whether a block is code whose output, if it is shown, has a block of its own.
func printsApart(b *part) bool {
	return slices.Contains([]string{"sql", "go", "runnel", "sh"}, b.kind) && b.value("file") == ""
}

func (r *reader) run(b *part, isShell bool, code string) (printed string, err error) {
	switch code = r.translate(code, 0, 1); {
	case isProgram(b):
		printed = r.programs[programName(r.page, b)](r.t, r.folder)
	case b.has("checkout"):
		printed, err = r.inCheckout(code)
	case isShell:
		printed, err = r.inShell(code)
	default:
		printed, err = r.prompt.run(r.ctx, code)
	}
	return r.translate(printed, 1, 0), err
}

// replay types a transcript's input, and returns the transcript that results.
func (r *reader) replay(b *part) string {
	var transcript strings.Builder
	var failures error
	lines := slices.Collect(strings.Lines(b.body))
	if len(lines) == 0 || !input.MatchString(lines[0]) {
		r.fail(b, "a transcript starts with a prompt")
	}
	for i := 0; i < len(lines); i++ {
		sign := input.FindString(lines[i])
		if sign == "" {
			continue
		}
		typed := []string{lines[i][len(sign):]}
		for transcript.WriteString(lines[i]); i+1 < len(lines) && continuation.MatchString(lines[i+1]); i++ {
			typed = append(typed, continuation.ReplaceAllString(lines[i+1], ""))
			transcript.WriteString(lines[i+1])
		}
		printed, err := r.run(b, sign == "$ ", strings.TrimSuffix(strings.Join(typed, ""), "\n"))
		transcript.WriteString(printed)
		failures = errors.Join(failures, err)
	}
	r.judge(b, transcript.String(), failures)
	return transcript.String()
}

// judge keeps -rewrite from recording an error that the page does not mean to show.
func (r *reader) judge(b *part, printed string, err error) {
	if err != nil && !b.has("fails") {
		r.fail(b, "%v\n%s", err, printed)
	} else if err == nil && b.has("fails") {
		r.fail(b, "the block is meant to fail, but it gave\n%s", printed)
	}
}

func (r *reader) compare(shown *part, printed string) {
	switch {
	case slices.Equal(steadyWords(shown.body), steadyWords(printed)):
	case *rewrite:
		shown.body = regexp.MustCompile(`(?m) +$`).ReplaceAllString(printed, "")
	default:
		r.fail(shown, "the page shows\n%s\nbut the output is\n%s\nIf that is right, add -rewrite.", shown.body, printed)
	}
}

// steadyWords leaves out what varies, and with it where lines are broken.
func steadyWords(output string) []string {
	return strings.Fields(strings.ReplaceAll(varying.ReplaceAllString(output, " "), "·", " "))
}

// translate puts one side of the names in place of the other.
func (r *reader) translate(text string, from, to int) string {
	for _, pair := range r.names {
		text = strings.ReplaceAll(text, pair[from], pair[to])
	}
	return text
}

func (r *reader) serve(b *part) {
	for _, word := range b.words {
		if server, ok := strings.CutPrefix(word, "needs="); ok && !slices.Contains(r.served, server) {
			r.served = append(r.served, server)
			prepare(r.ctx, r.t, server)
		}
	}
}

func (r *reader) fail(b *part, format string, args ...any) {
	r.t.Helper()
	r.t.Errorf("%s:%d: %s", r.page.name, b.line, fmt.Sprintf(format, args...))
}

// serverNames leads the usual addresses to the servers of test/setup.sh, and to no others.
func serverNames() [][2]string {
	return [][2]string{
		{"localhost:9092", kafkaAddress}, {"localhost:5432", postgresAddress},
		{"localhost:8081", flinkAddress(0)}, {"localhost:8083", flinkAddress(1)},
	}
}

const kafkaAddress, postgresAddress = "127.0.0.1:19092", "127.0.0.1:15432"

func flinkAddress(offset int) string {
	port, _ := strconv.Atoi(os.Getenv("RUNNEL_FLINK_PORT"))
	return fmt.Sprint("127.0.0.1:", cmp.Or(port, 18081)+offset)
}
