package engine_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"
)

func TestEachPublicTypeHasAnExampleThatRuns(t *testing.T) {
	for _, folder := range []string{".", "stream", "dataset", "table"} {
		names, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		positions, files := token.NewFileSet(), make([]*ast.File, len(names))
		for i, name := range names {
			var err error
			if files[i], err = parser.ParseFile(positions, name, nil, parser.ParseComments); err != nil {
				t.Fatal(err)
			}
		}
		pkg, err := doc.NewFromFiles(positions, files, folder)
		if err != nil || len(pkg.Types) == 0 {
			t.Fatalf("%s has no types: %v", folder, err)
		}
		for _, public := range pkg.Types {
			if !slices.ContainsFunc(public.Examples, func(e *doc.Example) bool { return e.Output != "" }) {
				t.Errorf("%s.%s has no Example with an output", pkg.Name, public.Name)
			}
		}
	}
}
