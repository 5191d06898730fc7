package api_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/testkit/promise"
)

func TestFunctionsAndCodesAreAsPromised(t *testing.T) {
	var lines []string
	for _, topic := range table.NewEnvironment(stream.NewEnvironment()).Topics() {
		if topic.Kind == "function" {
			lines = append(lines, "function "+topic.Name)
		}
	}
	// Nothing lists these constants, so they are found in the source.
	for _, kind := range []struct{ prefix, file, pattern string }{
		{"code of an error: ", "../internal/diag/error.go", `Code = "(.*?)"`},
		{"reason for a dropped row: ", "../engine/internal/account/ledger.go", `Reason = "(.*?)"`},
	} {
		source, err := os.ReadFile(kind.file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(kind.pattern).FindAllSubmatch(source, -1) {
			lines = append(lines, kind.prefix+string(match[1]))
		}
	}
	promise.Check(t, "words.txt", lines)
}
