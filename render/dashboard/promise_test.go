package dashboard

import (
	"flag"
	"os"
	"reflect"
	"regexp"
	"testing"

	"github.com/runnel/runnel/internal/testkit/promise"
)

var _ = flag.Bool("rewrite", false, "write api/dashboard.txt")

// A mux does not list its routes, and no one job has every metric, so both are found in the source.
func TestPromisedRoutesAndMetrics(t *testing.T) {
	var lines []string
	for _, kind := range []struct{ prefix, file, pattern string }{
		{"route ", "routes.go", `\.Handle(?:Func)?\("(.*?)"`}, {"metric runnel_", "prometheus.go", `\.add\("(.*?)"`}, {"label ", "prometheus.go", `\blabel\("(.*?)"`},
	} {
		source, err := os.ReadFile(kind.file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(kind.pattern).FindAllSubmatch(source, -1) {
			lines = append(lines, kind.prefix+string(match[1]))
		}
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[summary]()) {
		lines = append(lines, "field of a job "+field.Tag.Get("json")+" "+field.Type.String())
	}
	promise.Check(t, "dashboard.txt", lines)
}
