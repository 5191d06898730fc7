package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// toolchain runs the go command for one target.
type toolchain struct{ goos, goarch string }

// run overrides whatever in the caller's environment would change the binary.
// An empty variable would let the settings of "go env -w" through.
func (t toolchain) run(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+t.goos, "GOARCH="+t.goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly", "GOWORK=off", "GOFIPS140=off")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(output)), nil
}

// build compiles the program in a folder.
func (t toolchain) build(source string) (binary []byte, info *debug.BuildInfo, err error) {
	scratch, err := os.MkdirTemp("", "runnel-release-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "binary")
	if _, err = t.run("build", "-C", source, "-trimpath", "-ldflags=-s -w", "-o", path); err != nil {
		return nil, nil, err
	}
	if binary, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	info, err = buildinfo.Read(bytes.NewReader(binary))
	return binary, info, err
}

// commitTime is the time of all files in an archive. Without git, it is the first that zip can hold.
func commitTime(info *debug.BuildInfo) time.Time {
	if at := slices.IndexFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.time" }); at >= 0 {
		if when, err := time.Parse(time.RFC3339, info.Settings[at].Value); err == nil {
			return when
		}
	}
	return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
}
