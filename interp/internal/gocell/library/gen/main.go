// Gen writes the declarations and symbol tables of the packages that cells may
// use. It runs in the folder of package library.
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	files, err := generate(".", standard)
	if err != nil {
		return err
	}
	old, err := filepath.Glob("api/*.txt")
	if err != nil {
		return err
	}
	for _, name := range old {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the generated files by name, for the given standard
// packages and the engine's. The library's folder is dir.
func generate(dir string, std []string) (map[string][]byte, error) {
	own := enginePackages(dir)
	loaded, err := load(dir, slices.Concat(std, own))
	if err != nil {
		return nil, err
	}
	api := newAPI(dir)
	for _, pkg := range loaded {
		if err := api.addPackage(pkg); err != nil {
			return nil, err
		}
	}
	files := api.files()
	if files["symbols_std.go"], err = symbolTable("standard", loaded[:len(std)]); err != nil {
		return nil, err
	}
	files["symbols_engine.go"], err = symbolTable("engine", loaded[len(std):])
	return files, err
}

// enginePackages returns those of the engine's public packages that exist.
func enginePackages(dir string) (paths []string) {
	for _, name := range engine {
		if sources, _ := filepath.Glob(filepath.Join(dir, "../../../..", name, "*.go")); len(sources) > 0 {
			paths = append(paths, module+"/"+name)
		}
	}
	return paths
}

// load returns the packages in the order of their paths.
func load(dir string, paths []string) ([]*types.Package, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	mode := packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps
	found, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, paths...)
	if err != nil {
		return nil, err
	}
	loaded := make([]*types.Package, len(paths))
	var problems []error
	for _, pkg := range found {
		for _, problem := range pkg.Errors {
			problems = append(problems, fmt.Errorf("%s: %w", pkg.PkgPath, problem))
		}
		loaded[slices.Index(paths, pkg.PkgPath)] = pkg.Types
	}
	return loaded, errors.Join(problems...)
}
