package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists folders from the top down. A package belongs to the longest
// folder that holds it, and may import only its own and those on later lines.
var layers = [][]string{
	{"engine/internal/reference"},
	{".", "api", "docs", "examples", "test", "internal/testkit"},
	{"repl", "kernel"},
	{"interp"},
	{"render/dashboard"},
	{"render"},
	{"internal/render"},
	{"engine/table"},
	{"engine/stream", "engine/dataset"},
	{"engine"},
	{"engine/internal/flow"},
	{"engine/internal/udf"},
	{"engine/internal/explain", "engine/internal/inspect", "engine/internal/flinksql"},
	{"engine/internal/local"},
	{"engine/internal/overflow"},
	{"engine/internal/operator", "engine/internal/jobgraph"},
	{"engine/internal/physical"},
	{"engine/internal/opt", "engine/internal/bind"},
	{"engine/internal/catalog"},
	{"engine/internal/plan"},
	{"engine/internal/logic", "engine/internal/source"},
	{"engine/internal/agg", "engine/internal/gofn"},
	{"engine/internal/expr"},
	{"engine/internal/connector/filesystem", "engine/internal/connector/printer", "engine/internal/connector/jdbc", "engine/internal/connector/kafka", "engine/internal/connector/replay", "engine/internal/connector/saved"},
	{"engine/internal/format", "engine/internal/parsed"},
	{"engine/internal/connector"},
	{"engine/internal/spill", "engine/internal/flink"},
	{"engine/internal/config", "engine/internal/task", "engine/internal/checkpoint"},
	{"engine/internal/fn", "engine/internal/syntax", "engine/internal/state"},
	{"engine/internal"},
	{"internal"},
}

func layerOf(pkg string) (folder string, depth int) {
	for ; ; pkg = path.Dir(pkg) {
		if depth = slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) }); depth >= 0 {
			return pkg, depth
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/runnel/runnel/"
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own, ownDepth := layerOf(filepath.ToSlash(filepath.Dir(file)))
		for _, spec := range parsed.Imports {
			imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if folder, depth := layerOf(imported); isOurs && folder != own && depth <= ownDepth {
				t.Errorf("%s imports %s, which is not beneath it", file, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
