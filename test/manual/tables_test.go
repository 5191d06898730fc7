package manual

import (
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/printer"
	"go/token"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/testkit/reference"
	"github.com/runnel/runnel/render/dashboard"
)

var region = regexp.MustCompile(`(?s)<!-- generated: (.*?) -->\n(.*?)<!-- end -->`)

// TestTables compares each marked region with the table of its name. Every table must have one.
func TestTables(t *testing.T) {
	tables := reference.Tables{}
	must(t, json.Unmarshal([]byte(output(t, "go", "run", "./engine/internal/reference")), &tables))
	install(t)
	addCommandLine(t, tables, nil)
	addCommands(t, tables)
	addLessons(t, tables)
	addMetrics(t, tables)
	for _, folder := range publicPackages {
		addPackage(t, tables, folder)
	}
	for _, p := range readPages(t) {
		for _, part := range p.parts {
			part.body = region.ReplaceAllStringFunc(part.body, func(marked string) string {
				name := region.FindStringSubmatch(marked)[1]
				table, isKnown := tables[name]
				delete(tables, name)
				switch current := "<!-- generated: " + name + " -->\n" + table + "<!-- end -->"; {
				case !isKnown:
					t.Errorf("%s: there is no table %q, or another place has it", p.name, name)
				case *rewrite:
					return current
				case marked != current:
					t.Errorf("%s: the table %q is out of date; run %s", p.name, name, refresh)
				}
				return marked
			})
		}
		p.save(t)
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		t.Errorf("no page has <!-- generated: %s --> and <!-- end -->", name)
	}
}

// section returns the lines below a heading of --help.
func section(help, heading string) string {
	_, below, _ := strings.Cut(help, "\n"+heading+":\n")
	lines, _, _ := strings.Cut(below, "\n\n")
	return lines
}

var twoColumns = regexp.MustCompile(`(?m)^ +(\S.*?)  +(\S.*)$`)

// addCommandLine adds the flags of the command at path, and all commands beneath it.
func addCommandLine(t *testing.T, tables reference.Tables, path []string) {
	help := func(path []string) string {
		return output(t, filepath.Join(binaries, "runnel"), append(slices.Clone(path), "--help")...)
	}
	own := help(path)
	for _, flag := range twoColumns.FindAllStringSubmatch(section(own, "Flags"), -1) {
		if !strings.HasSuffix(flag[1], "--help") {
			tables.Add(strings.Join(append([]string{"flags of runnel"}, path...), " "), "flag | meaning", reference.Code(flag[1]), reference.Text(flag[2]))
		}
	}
	for line := range strings.Lines(section(own, "Available Commands")) {
		name, summary, _ := strings.Cut(strings.TrimSpace(line), " ")
		below := append(slices.Clone(path), name)
		usage, _, _ := strings.Cut(section(help(below), "Usage"), "\n")
		usage = strings.TrimSuffix(strings.TrimSpace(usage), " [flags]")
		tables.Add("command line", "command | does", reference.Code(usage), reference.Text(strings.TrimSpace(summary)))
		if name != "completion" { // whose commands are the names of shells
			addCommandLine(t, tables, below)
		}
	}
}

// commandNames returns the % commands that %help lists.
func commandNames(t *testing.T) (names []string) {
	overview, err := newPrompt(t).run(t.Context(), "%help commands")
	must(t, err)
	for _, match := range regexp.MustCompile(`(?m)^(%%?\w+)`).FindAllStringSubmatch(overview, -1) {
		names = append(names, match[1])
	}
	return names
}

func addCommands(t *testing.T, tables reference.Tables) {
	p := newPrompt(t)
	for _, name := range commandNames(t) {
		help, err := p.run(t.Context(), "%help "+name)
		must(t, err)
		usages, rest, _ := strings.Cut(help, "\n  ")
		forms := strings.Split(usages, "\n")
		for i, form := range forms {
			forms[i] = reference.Code(form)
		}
		meaning, _, _ := strings.Cut(rest, "\n\n")
		tables.Add("% commands", "command | does", strings.Join(forms, ", "), reference.Text(oneLine(meaning)))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func addLessons(t *testing.T, tables reference.Tables) {
	lessons, err := lesson.Builtin()
	must(t, err)
	for _, l := range lessons {
		tables.Add("lessons", "number | name | title", strconv.Itoa(l.Number), reference.Code(l.Name), reference.Text(l.Title))
	}
}

// addMetrics scrapes a job that has taken a checkpoint, made a watermark and dropped a row.
func addMetrics(t *testing.T, tables reference.Tables) {
	const token = "a-token-for-the-manual"
	t.Setenv("RUNNEL_UI_TOKEN", token)
	ui, err := dashboard.Start(0)
	must(t, err)
	defer ui.Close()
	env := stream.NewEnvironment(engine.WithContext(t.Context()), engine.WithJobListener(ui.Add))
	must(t, env.Config().Set("execution.checkpointing.interval", "10 ms"))
	numbers := make(chan int64, 2)
	numbers <- 1
	numbers <- 2
	defer close(numbers)
	env.FromCollection(numbers).AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: time.UnixMilli}).
		Filter(func(n int64) bool { return n > 1 }).Rebalance().Discard()
	_, err = env.ExecuteAsync("metrics")
	must(t, err)

	declared := regexp.MustCompile(`\.add\("(\w+)"`).FindAllStringSubmatch(read(t, "render/dashboard/prometheus.go"), -1)
	address, _, _ := strings.Cut(ui.URL(), "#")
	var scraped string
	for start := time.Now(); strings.Count(scraped, "# HELP") < len(declared); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("the job does not show all %d metrics:\n%s", len(declared), scraped)
		}
		scraped = scrape(t, address+"metrics", token)
	}
	for _, metric := range regexp.MustCompile(`# HELP (\S+) (.*)\n# TYPE \S+ (\w+)\n\S+?\{(.*)\}`).FindAllStringSubmatch(scraped, -1) {
		labels := regexp.MustCompile(`="[^"]*"|job_\w+="[^"]*",?`).ReplaceAllString(metric[4], "")
		tables.Add("metrics", "metric | type | further labels | meaning",
			reference.Code(metric[1]), metric[3], reference.Code(strings.ReplaceAll(labels, ",", ", ")), reference.Text(metric[2]))
	}
}

func scrape(t *testing.T, url, token string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

var publicPackages = []string{"engine", "engine/stream", "engine/dataset", "engine/table", "render", "render/dashboard", "interp", "repl", "kernel"}

func readPackage(t *testing.T, folder string) *doc.Package {
	names, err := filepath.Glob(filepath.Join(project, folder, "*.go"))
	must(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		must(t, err)
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(positions, files, folder)
	must(t, err)
	return pkg
}

// addPackage lists each type with its functions and methods, by the first sentences of their comments.
func addPackage(t *testing.T, tables reference.Tables, folder string) {
	pkg := readPackage(t, folder)
	add := func(name, written, comment string) {
		tables.Add("package "+pkg.Name, "name | meaning", written, reference.Text(strings.TrimPrefix(pkg.Synopsis(comment), name+" ")))
	}
	addFunctions := func(prefix string, functions []*doc.Func) {
		for _, f := range functions {
			var signature strings.Builder
			must(t, printer.Fprint(&signature, token.NewFileSet(), f.Decl.Type))
			add(f.Name, reference.Code(prefix+f.Name+strings.TrimPrefix(oneLine(signature.String()), "func")), f.Doc)
		}
	}
	addFunctions("", pkg.Funcs)
	for _, kind := range pkg.Types {
		add(kind.Name, "**"+reference.Code(kind.Name)+"**", kind.Doc)
		addFunctions("", kind.Funcs)
		addFunctions(".", kind.Methods)
	}
}
