package interp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/datadriven"
	"go.uber.org/goleak"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recorder is a display that keeps all that it is shown as text.
type recorder struct {
	mu   sync.Mutex
	text strings.Builder
}

func (r *recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

func (r *recorder) Show(output render.Output) {
	fmt.Fprint(r, output.Text(render.Style{Width: 100}))
}

func (r *recorder) Rows(ctx context.Context, q render.Query) error {
	_, err := render.Writer{Output: r, Format: render.CSV}.Write(ctx, q)
	return err
}

func (r *recorder) Watch(_ context.Context, view render.View) error {
	<-view.Done
	r.Show(view.Draw(10))
	return nil
}

func (*recorder) Progress(ctx context.Context, _ *engine.Job) { <-ctx.Done() }

var varying = regexp.MustCompile(` · (<1 ms|\d+ ms|[\d.]+ s)| is running: .*|: finished`)

var checksum = regexp.MustCompile(`\[[0-9a-f]{8}\]`)

func (r *recorder) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.text.Reset()
	return strings.ReplaceAll(varying.ReplaceAllString(r.text.String(), ""), "\n\n", "\n")
}

func newSession(t *testing.T) (*Session, *recorder) {
	output := &recorder{}
	session, err := New(Options{Display: output, Stdout: output, Stderr: output, Printed: output, Configure: func(c *engine.Config) error {
		c.SetParam("least", "2")
		return c.Set("parallelism.default", "1")
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session, output
}

// TestSession runs testdata. The command "cell" runs its input, with "id=ID" as
// a notebook's cell. "complete" and "inspect" take a line for each case, with |
// at the cursor. "file name=NAME" writes a file in the working folder, and "show
// name=NAME" gives an export without its blank lines and helpers. "advice" takes a
// mistake on each line.
func TestSession(t *testing.T) {
	folder, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	datadriven.Walk(t, folder, func(t *testing.T, path string) {
		t.Chdir(t.TempDir())
		session, output := newSession(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var name string
			d.MaybeScanArgs(t, "id", &name)
			switch d.MaybeScanArgs(t, "name", &name); d.Cmd {
			case "file":
				if err := os.WriteFile(name, []byte(d.Input+"\n"), 0o644); err != nil {
					t.Fatal(err)
				}
			case "show":
				content, err := os.ReadFile(name)
				if err != nil {
					return err.Error()
				}
				folder, _ := os.Getwd()
				code, _, _ := strings.Cut(strings.ReplaceAll(string(content), filepath.ToSlash(folder), "/here"), "\n// show prints")
				code, _, _ = strings.Cut(code, "\nfunc must")
				return strings.ReplaceAll(checksum.ReplaceAllString(code, "[sum]"), "\n\n", "\n")
			case "cell":
				for err := range session.Run(t.Context(), Cell{Text: d.Input, ID: name}) {
					if err != nil {
						output.Show(render.Problem{Err: err})
					}
				}
			case "advice":
				for line := range strings.SplitSeq(d.Input, "\n") {
					for err := range session.Run(t.Context(), Cell{Text: line}) {
						mistake, _ := errors.AsType[*diag.Error](err)
						fmt.Fprintf(output, "%s\n  %s; %s\n", line, oneLine(mistake.Message, 60), mistake.Hint)
					}
				}
			default:
				for line := range strings.SplitSeq(d.Input, "\n") {
					fmt.Fprintln(output, line, "→", assistAt(session, d.Cmd, line))
				}
			}
			return output.take()
		})
	})
}

func assistAt(session *Session, command, line string) string {
	cursor, text := strings.Index(line, "|"), strings.Replace(line, "|", "", 1)
	if command == "inspect" {
		page, _ := session.Inspect(text, cursor, false)
		first, _, _ := strings.Cut(page, "\n")
		return first
	}
	start, candidates := session.Complete(text, cursor, false)
	var texts []string
	for _, c := range candidates[:min(len(candidates), 4)] {
		texts = append(texts, c.Text)
	}
	return fmt.Sprintf("%q %v", text[start:cursor], texts)
}

func TestAnInterruptEndsAFunctionInsideAJob(t *testing.T) {
	for _, ending := range []string{"", `.Print(); env.Execute("spin")`} {
		session, _ := newSession(t)
		ctx, interrupt := context.WithCancel(t.Context())
		if err := session.golang.Define("interrupt", func() { interrupt() }); err != nil {
			t.Fatal(err)
		}
		for err := range session.Run(ctx, Cell{Text: "env.FromElements(1).Map(func(n int) int { interrupt(); for {} })" + ending}) {
			if got := (render.Problem{Err: err}).Text(render.Style{}); got != "interrupted\n" {
				t.Errorf("got %s", got)
			}
		}
		interrupt()
	}
}

func TestPrintingAStreamIsPointedOut(t *testing.T) {
	for cell, isPlan := range map[string]bool{"fmt.Println(env.FromElements(1))": true, "fmt.Println(env.FromElements(1).Collect())": false} {
		if got := transcript(t, nil, cell); strings.Contains(got, "holds no records") != isPlan {
			t.Errorf("%s gives %s", cell, got)
		}
	}
}
