package dashboard

import (
	"flag"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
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
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "route GET /{file}" }) // the page's own parts
	lines = appendFields(lines, "field of /api/jobs ", reflect.TypeFor[summary]())
	promise.Check(t, "dashboard.txt", appendFields(lines, "field of /api/jobs/{id} ", reflect.TypeFor[detail]()))
}

func appendFields(lines []string, prefix string, t reflect.Type) []string {
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "":
		case inner.Kind() == reflect.Struct && inner.PkgPath() == t.PkgPath():
			lines = appendFields(lines, prefix+name+".", inner)
		default:
			lines = append(lines, prefix+name+" "+field.Type.String())
		}
	}
	return lines
}
