package worker

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// The entries of a jar that the Java class Worker reads.
const (
	binaryEntry    = "worker/binary"
	argumentsEntry = "worker/arguments"
	ParcelEntry    = "worker/parcel"
)

// Files returns a jar's entries for a worker that is started with some arguments,
// and gets a parcel. Binary is the path of its program, or empty for this one.
func Files(binary string, arguments []string, parcel []byte) (map[string][]byte, error) {
	program, err := readBinary(binary)
	var list bytes.Buffer
	for _, argument := range arguments {
		list.WriteString(argument + "\x00")
	}
	return map[string][]byte{binaryEntry: program, argumentsEntry: list.Bytes(), ParcelEntry: parcel}, err
}

const howToBuild = "build this same program with 'CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go build -o worker' (or arm64), or take it from this release's archive for Linux, and SET 'runnel.cluster.worker' to that file"

func readBinary(path string) ([]byte, error) {
	if path == "" && runtime.GOOS != "linux" {
		return nil, diag.Errorf(diag.Span{}, diag.Unsupported, "Go functions run on the cluster in a Linux binary, and this one is for %s", runtime.GOOS).Hintf(howToBuild)
	}
	if path == "" {
		return os.ReadFile("/proc/self/exe") // its file may have been replaced since it started
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(diag.Span{}, diag.IO, "cannot read the worker's binary: %w", err).Hintf(howToBuild)
	}
	theirs, err := buildinfo.Read(bytes.NewReader(program))
	own, _ := debug.ReadBuildInfo()
	switch {
	case err != nil || own == nil:
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s is not a Go program", path).Hintf(howToBuild)
	case setting(theirs, "GOOS") != "linux":
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s is built for %s, not for Linux", path, setting(theirs, "GOOS")).Hintf(howToBuild)
	case release(theirs) != release(own):
		return nil, diag.Errorf(diag.Span{}, diag.Invalid, "%s is %s, but this program is %s", path, release(theirs), release(own)).Hintf(howToBuild)
	}
	return program, nil
}

func setting(build *debug.BuildInfo, key string) string {
	for _, s := range build.Settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// release names what a program was built from.
func release(build *debug.BuildInfo) string {
	words := []string{build.Path, build.Main.Version}
	for _, dependency := range build.Deps {
		if strings.HasSuffix(dependency.Path, "/runnel") {
			words = append(words, "with runnel", dependency.Version)
		}
	}
	return strings.Join(append(words, "of", build.GoVersion), " ")
}
