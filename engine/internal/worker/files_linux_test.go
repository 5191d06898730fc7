package worker

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestANamedBinaryMustBeThisProgramForLinux(t *testing.T) {
	own, err := Files("", []string{"-a", ""}, nil)
	if err != nil || string(own[argumentsEntry]) != "-a\x00\x00" {
		t.Fatalf("got %q, %v", own[argumentsEntry], err)
	}
	changed := func(old, with string) []byte { return bytes.ReplaceAll(own[binaryEntry], []byte(old), []byte(with)) }
	for want, program := range map[string][]byte{
		"<nil>":               own[binaryEntry],
		"is built for plan9":  changed("GOOS="+runtime.GOOS, "GOOS=plan9"),
		"but this program is": changed(runtime.Version(), strings.Replace(runtime.Version(), "go1", "go0", 1)),
		"is not a Go program": []byte("#!/bin/sh\n"),
	} {
		path := filepath.Join(t.TempDir(), "worker")
		if err := os.WriteFile(path, program, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Files(path, nil, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
