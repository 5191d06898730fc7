package manual

import (
	"go/doc"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	codeSpan = regexp.MustCompile("`` .*? ``|`[^`\n]*`")
	link     = regexp.MustCompile(`\]\(([^)]*)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// anchors names the headings as GitHub does.
func (p *page) anchors() (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(p.prose(), -1) {
		name := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(match[1]), "")
		name = strings.ReplaceAll(name, " ", "-")
		if seen[name]++; seen[name] > 1 {
			name += "-" + strconv.Itoa(seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

// checkTarget takes a path within the project, with an anchor or without.
func checkTarget(t *testing.T, from, target string) {
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if _, err := os.Stat(filepath.Join(project, file)); err != nil {
		t.Errorf("%s refers to %s, which does not exist", from, file)
	} else if hasAnchor && !slices.Contains(readPage(t, file).anchors(), anchor) {
		t.Errorf("%s refers to %s, which has no such heading", from, target)
	}
}

func TestLinks(t *testing.T) {
	pages := readPages(t)
	for _, p := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose(), ""), -1) {
			if target := match[1]; strings.HasPrefix(target, "#") {
				checkTarget(t, p.name, p.name+target)
			} else if !strings.HasPrefix(target, "https://") {
				checkTarget(t, p.name, path.Join(path.Dir(p.name), target))
			}
		}
		if p != pages[0] && !strings.Contains(pages[0].prose(), "]("+p.name+")") {
			t.Errorf("README.md does not list %s", p.name)
		}
	}
}

// TestReferencesInCode also makes "go test" see that the snippets depend on every source.
func TestReferencesInCode(t *testing.T) {
	mention := regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
	must(t, fs.WalkDir(os.DirFS(project), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && name != ".ci" && entry.Name()[0] == '.':
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go"): // whose paths may be made up
		case entry.Type().IsRegular() && slices.Contains([]string{".go", ".md", ".txt", ".py", ".sh", ".java", ".sql", ".runnel", ".ipynb"}, path.Ext(name)):
			for _, target := range mention.FindAllString(read(t, name), -1) {
				checkTarget(t, name, target)
			}
		}
		return nil
	}))
}

// TestNamesInProse looks up the Go names, % commands and tests that stand outside blocks.
func TestNamesInProse(t *testing.T) {
	known := commandNames(t)
	for _, folder := range publicPackages {
		known = append(known, exportedNames(readPackage(t, folder))...)
	}
	name := regexp.MustCompile(`\b(engine|stream|dataset|table|dashboard|render|interp|repl|kernel)\.[A-Z]\w*|^%%?[a-z]{2,}`)
	for _, p := range readPages(t) {
		for _, span := range codeSpan.FindAllString(region.ReplaceAllString(p.prose(), ""), -1) {
			span = strings.Trim(span, "` ")
			for _, found := range name.FindAllString(span, -1) {
				if !slices.Contains(known, found) {
					t.Errorf("%s names %s, which does not exist", p.name, found)
				}
			}
			if strings.Contains(span, "go test ") {
				checkTestCommand(t, p.name, span)
			}
		}
	}
}

func exportedNames(pkg *doc.Package) (names []string) {
	functions, values := pkg.Funcs, slices.Concat(pkg.Consts, pkg.Vars)
	for _, kind := range pkg.Types {
		names = append(names, pkg.Name+"."+kind.Name)
		functions, values = slices.Concat(functions, kind.Funcs), slices.Concat(values, kind.Consts, kind.Vars)
	}
	for _, f := range functions {
		names = append(names, pkg.Name+"."+f.Name)
	}
	for _, value := range values {
		for _, name := range value.Names {
			names = append(names, pkg.Name+"."+name)
		}
	}
	return names
}

// checkTestCommand makes sure that a command which would pass without running a test does find one.
func checkTestCommand(t *testing.T, from, command string) {
	folder := regexp.MustCompile(` (\.|\./[\w/]*\w)( |$)`).FindStringSubmatch(command)
	if folder == nil { // it names several
		return
	}
	files, err := filepath.Glob(filepath.Join(project, folder[1], "*_test.go"))
	must(t, err)
	var sources strings.Builder
	for _, file := range files {
		sources.WriteString(read(t, path.Join(folder[1], filepath.Base(file))))
	}
	wanted := []string{""}
	for _, match := range regexp.MustCompile(`-(?:run|bench) '?(\w[\w\\|]*)`).FindAllStringSubmatch(command, -1) {
		wanted = append(wanted, strings.Split(match[1], `\|`)...)
	}
	for _, part := range wanted {
		if !regexp.MustCompile(`func (Test|Benchmark|Example)\w*` + part).MatchString(sources.String()) {
			t.Errorf("%s: %s finds no test %s", from, command, part)
		}
	}
}
