package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWordCount(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "data"), os.DirFS("../data")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	output, err := os.Create("output")
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = output
	main()
	output.Close()

	want := "[{to 1} {be 1} {or 1} {not 1} {to 2} {be 2}]\n[+I[TO!, 2] +I[BE!, 2] +I[OR!, 1] +I[NOT!, 1]]\n14 words written to counts\n"
	if got, _ := os.ReadFile("output"); string(got) != want {
		t.Errorf("printed\n%swant\n%s", got, want)
	}
	parts, _ := filepath.Glob("counts/*")
	all := []byte("\n")
	for _, part := range parts {
		content, _ := os.ReadFile(part)
		all = append(all, content...)
	}
	if written := string(all); !strings.Contains(written, "\na,5\n") || !strings.Contains(written, "\nfull,1\n") {
		t.Errorf("wrote%s", written)
	}
}
