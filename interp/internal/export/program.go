package export

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/interp/internal/gocell/library"
)

// Setup is what a session was given before its first statement.
type Setup struct{ Settings, Params map[string]string }

// Program writes the wanted statements, and all that they need, as a Go program. At
// least one must be wanted.
func Program(setup Setup, statements []Statement) (string, error) {
	h := newHistory(statements)
	h.markNeeded()
	w := newWriter(h)
	var declarations, body []string
	var previous *Statement
	for _, u := range w.units {
		text := w.write(u)
		switch _, isDeclaration := u.node.(ast.Decl); {
		case isDeclaration:
			declarations = append(declarations, text)
		case text == "":
		case u.Statement != previous || strings.HasPrefix(text, "//"):
			body, previous = append(body, "\n"+text), u.Statement
		default:
			body = append(body, text)
		}
	}
	if w.waits {
		body = append(body, fmt.Sprintf("\nfor _, job := range %s {\n%s(job.Wait())\n}", w.name("jobs"), w.helper("must")))
	}
	main := "func main() {\n" + w.environments(setup) + "\n" + strings.Join(body, "\n") + "\n}"
	parts := slices.Concat(declarations, w.globals(), []string{main}, w.helperFunctions())
	source := "// " + Mark + "\n\npackage main\n\n" + w.importBlock() + "\n\n" + strings.Join(parts, "\n\n") + "\n"
	formatted, err := format.Source([]byte(source))
	if err == nil {
		err = compiles(formatted)
	}
	if err != nil {
		return "", diag.Errorf(diag.Span{}, diag.Unsupported, "these cells do not make a Go program: %v", err).
			Hintf("export the session as .runnel, which `runnel run` runs")
	}
	return string(formatted), nil
}

// compiles checks a program as the compiler will.
func compiles(source []byte) error {
	file, err := parser.ParseFile(library.Files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	config := types.Config{Importer: importer{}}
	_, err = config.Check("main", library.Files, []*ast.File{file}, nil)
	if mistake, ok := errors.AsType[types.Error](err); ok {
		line := strings.Split(string(source), "\n")[library.Files.Position(mistake.Pos).Line-1]
		return fmt.Errorf("%s, in %s", mistake.Msg, strings.TrimSpace(line))
	}
	return err
}

type importer struct{}

func (importer) Import(path string) (*types.Package, error) {
	if strings.Contains(path, "/internal/") {
		return nil, errors.New("a variable has a type that no program can name")
	}
	return library.Import(path)
}

// environments writes the start of main: the variables that the session gave its cells.
func (w *writer) environments(setup Setup) string {
	used := map[string]*symbol{}
	for _, s := range w.symbolList {
		if s.definer == nil {
			used[s.name] = s
		}
	}
	if len(used) == 0 {
		return ""
	}
	engine, config := w.imported(library.Engine), w.name("config")
	lines := []string{fmt.Sprintf("%s := %s.NewConfig()", config, engine)}
	for _, key := range slices.Sorted(maps.Keys(setup.Settings)) {
		lines = append(lines, fmt.Sprintf("%s(%s.Set(%q, %q))", w.helper("check"), config, key, setup.Settings[key]))
	}
	for _, name := range slices.Sorted(maps.Keys(setup.Params)) {
		lines = append(lines, fmt.Sprintf("%s.SetParam(%q, %q)", config, name, setup.Params[name]))
	}
	options := fmt.Sprintf("%s.WithConfig(%s)", engine, config)
	if w.waits {
		jobs := w.name("jobs")
		lines = append(lines, fmt.Sprintf("var %[1]s []*%[2]s.Job\n%[3]s := %[2]s.WithJobListener(func(job *%[2]s.Job) { %[1]s = append(%[1]s, job) })", jobs, engine, w.name("listen")))
		options += ", " + w.name("listen")
	}
	create := func(name, argument string) string {
		value := w.imported(packageOfGiven(name)) + ".NewEnvironment(" + argument + ")"
		if used[name] == nil {
			return value
		}
		lines = append(lines, w.names[used[name]]+w.defineOrAssign(used[name])+value)
		return w.names[used[name]]
	}
	if used["tenv"] != nil {
		create("tenv", create("env", options))
	} else if used["env"] != nil {
		create("env", options)
	}
	if used["benv"] != nil {
		create("benv", options)
	}
	return strings.Join(lines, "\n")
}

func packageOfGiven(name string) string {
	return library.Engine + cmp.Or(map[string]string{"env": "/stream", "benv": "/dataset"}[name], "/table")
}

func (*writer) defineOrAssign(s *symbol) string {
	if s.isGlobal {
		return " = "
	}
	return " := "
}

// globals declares the variables that declared functions use. Main sets them.
func (w *writer) globals() []string {
	var lines []string
	for _, s := range w.symbolList {
		switch {
		case !s.isGlobal:
		case s.definer == nil:
			lines = append(lines, w.names[s]+" *"+w.imported(packageOfGiven(s.name))+".Environment")
		case s.object == nil:
			lines = append(lines, w.names[s]+" *"+w.imported(library.Engine+"/table")+".Table")
		default:
			lines = append(lines, w.names[s]+" "+w.typeName(s.object.Type()))
		}
	}
	switch len(lines) {
	case 0:
		return nil
	case 1:
		return []string{"var " + lines[0]}
	default:
		return []string{"var (\n" + strings.Join(lines, "\n") + "\n)"}
	}
}

// helpers holds the functions that a program may need. Each @name in them is another
// helper or a package.
var helpers = []struct{ name, code string }{
	{"show", `// @show prints the rows of x, with tabs between values. Rows that update come as changes.
func @show(x @engine.Dataflow) {
	cursor := @must(@engine.Preview(@context.Background(), x, @engine.PreviewOptions{}))
	defer cursor.Close()
	var names []string
	for _, column := range cursor.Columns() {
		names = append(names, column.Name)
	}
	@fmt.Println(@strings.Join(names, "\t"))
	for {
		rows, err := cursor.Next()
		if @errors.Is(err, @io.EOF) {
			return
		}
		for _, row := range @must(rows, err) {
			var values []string
			if cursor.Updating() {
				values = append(values, row.Kind().String())
			}
			for i := range row.Len() {
				values = append(values, row.Text(i))
			}
			@fmt.Println(@strings.Join(values, "\t"))
		}
	}
}`},
	{"must", `func @must[T any](value T, err error) T {
	@check(err)
	return value
}`},
	{"check", `func @check(err error) {
	if err != nil {
		@log.Fatal(err)
	}
}`},
}

func (w *writer) helperFunctions() (functions []string) {
	reference := regexp.MustCompile(`@\w+`)
	for _, helper := range helpers {
		if !w.helpers[helper.name] {
			continue
		}
		functions = append(functions, reference.ReplaceAllStringFunc(helper.code, func(name string) string {
			switch name = name[1:]; name {
			case "show", "must", "check":
				return w.helper(name)
			case "engine":
				return w.imported(library.Engine)
			default:
				return w.imported(name)
			}
		}))
	}
	return functions
}
