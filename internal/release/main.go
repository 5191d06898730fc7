// Command release builds runnel's release archives and their checksums. It needs only Go:
//
//	go run ./internal/release [-o FOLDER] [OS/ARCH ...]
//
// Without targets it builds all. The version is the one that the go command finds, so
// tag the commit first. The same commit and Go release give the same bytes anywhere.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

const checksumsName = "SHA256SUMS"

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	folder := flag.String("o", "dist", "the `folder` for the archives")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/release [-o folder] [%s ...]\n", strings.Join(allTargets, " | "))
		flag.PrintDefaults()
	}
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(*folder, targets, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// release packs the module of the working folder for each target, and lists the files that it writes.
func release(folder string, targets []string, report io.Writer) error {
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("no target %q; there are %s", target, strings.Join(allTargets, ", "))
		}
	}
	// Nothing is written before all is built: new files in the checkout would make it count as changed.
	var archives []file
	for _, target := range targets {
		archive, err := archiveFor(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		archives = append(archives, archive)
	}
	var sums []byte
	for _, archive := range archives {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.content), archive.name)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, f := range append(archives, file{name: checksumsName, content: sums}) {
		path := filepath.Join(folder, f.name)
		if err := os.WriteFile(path, f.content, 0o666); err != nil {
			return err
		}
		fmt.Fprintln(report, path)
	}
	return nil
}
