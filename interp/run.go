package interp

import (
	"context"
	"fmt"
	"go/token"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp/internal/gocell"
)

const enginePackage = "github.com/runnel/runnel/engine"

func (s *Session) runSQL(ctx context.Context, next statement) error {
	execute := s.tenv.ExecuteSQL
	if next.background.Known() {
		execute = s.tenv.ExecuteSQLAsync
	}
	if name := next.bindTo; name.Known() && !token.IsIdentifier(name.Text()) {
		return diag.Errorf(name, diag.Invalid, "%q cannot be the name of a Go variable", name.Text()).
			Hintf("use letters, digits and underscores, and no keyword")
	}
	if at, ok := divisionAsComment(next.span); ok {
		warning := diag.Errorf(at, diag.Syntax, "// starts a comment in Flink SQL").Hintf("to divide, write /; of integers it drops the fraction")
		s.show(render.Problem{Err: warning, Warning: true})
	}
	result, err := execute(next.span.Text())
	if err != nil {
		return err
	}
	if name := next.bindTo; name.Known() {
		if err := s.golang.Define(name.Text(), result.Table); err != nil {
			return diag.At(name, diag.Invalid, err)
		}
		if err := s.tenv.RegisterTable(name.Text(), result.Table); err != nil {
			return err
		}
	}
	return s.showValue(ctx, result, next)
}

func (s *Session) runGo(ctx context.Context, next statement) error {
	code := next.span
	if next.background.Known() {
		var err error
		if code, err = withAsyncExecute(code); err != nil {
			return err
		}
	}
	result, err := s.golang.Run(ctx, code)
	if s.amend(func(e *entry) { e.Go = result.Cell }); err != nil {
		return s.withAdvice(err)
	}
	for _, note := range result.Notes {
		s.show(render.Note(note))
	}
	values := result.Values
	if last := len(values) - 1; last >= 0 && values[last].Type == "error" {
		if failure, ok := values[last].Value.(error); ok {
			return diag.At(lastLine(code), diag.Data, failure)
		}
		values = values[:last]
	}
	for _, value := range values {
		if err := s.showValue(ctx, value.Value, next); err != nil {
			return err
		}
	}
	return nil
}

func lastLine(code diag.Span) diag.Span {
	text := strings.TrimRight(code.Text(), " \t\r\n")
	line := strings.TrimLeft(text[strings.LastIndexByte(text, '\n')+1:], " \t")
	return code.Slice(len(text)-len(line), len(text))
}

// withAsyncExecute makes the Execute that ends a background cell not wait.
func withAsyncExecute(code diag.Span) (diag.Span, error) {
	const call = ".Execute("
	at := strings.LastIndex(code.Text(), call)
	if at < 0 {
		return code, nil
	}
	end := code.Start + at + len(call) - 1
	if last := lastLine(code); end < last.Start || strings.Contains(code.Source.Text[last.Start:end], "=") {
		return code, diag.Errorf(code.Slice(at+1, at+len(call)-1), diag.Invalid, "%%%%bg cannot give this cell the job's result").
			Hintf("end the cell with the call alone, or use ExecuteAsync")
	}
	source := *code.Source
	source.Text = source.Text[:end] + "Async" + source.Text[end:]
	return diag.Span{Source: &source, Start: code.Start, End: code.End + len("Async")}, nil
}

// mistakeIn reports a mistake in a chain at once, where it was made.
func mistakeIn(result any) error {
	if chain, ok := result.(interface{ Err() error }); ok && !isNil(result) {
		return chain.Err()
	}
	return nil
}

func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// showValue shows the value of a statement.
func (s *Session) showValue(ctx context.Context, value any, from statement) error {
	if isNil(value) {
		return s.showText(ctx, value)
	}
	switch value := value.(type) {
	case engine.Dataflow:
		return s.preview(ctx, value, from)
	case *table.Result:
		return s.showSQLResult(ctx, value, from)
	case *engine.Result:
		if !s.options.DryRun {
			s.show(render.JobFooter(value))
		}
	case *engine.Job:
		s.show(render.Note(s.jobs.describe(value)))
	case *engine.Sink:
		s.show(render.Note("the sink is added; nothing is written until Execute"))
	default:
		return s.showText(ctx, value)
	}
	return nil
}

func (s *Session) showSQLResult(ctx context.Context, result *table.Result, from statement) error {
	for _, warning := range result.Warnings {
		s.show(render.Problem{Err: warning, Warning: true})
	}
	switch {
	case result.Plan != nil && !s.options.PlansAsRows:
		s.show(render.Diagram{Plan: result.Plan})
	case result.Text != "" && !s.options.PlansAsRows:
		s.show(render.Plan(result.Text))
	case result.Table != nil:
		return s.preview(ctx, result.Table, from)
	case result.Job != nil && (from.background.Known() || !hasEnded(result.Job)):
		return s.showValue(ctx, result.Job, from)
	case result.Job != nil:
		finished, err := result.Job.Wait()
		if err != nil {
			return err
		}
		return s.showValue(ctx, finished, from)
	}
	return nil
}

// showText guards the printing, which may call a String method of a cell.
func (s *Session) showText(ctx context.Context, value any) error {
	text := make(chan string, 1)
	err := gocell.Guard(ctx, func() error {
		text <- valueText(value)
		return nil
	})
	if err != nil {
		return err
	}
	whole := <-text
	if start, isCut := cutAfter(whole, longestValue); isCut && s.options.ShortValues {
		s.show(render.Value(start + "…"))
		s.show(render.Note(fmt.Sprintf("the first %s of %s; fmt.Println prints them all",
			render.Number(longestValue), render.Count(int64(utf8.RuneCountInString(whole)), "character"))))
	} else {
		s.show(render.Value(whole))
	}
	return nil
}

// longestValue is how many characters of a Go value a person is shown.
const longestValue = 2000

// cutAfter returns at most so many of text's first characters.
func cutAfter(text string, characters int) (start string, isCut bool) {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at], true
		}
	}
	return text, false
}

// isEngineValue reports whether a value is an environment, a stream or the
// like, whose fields would tell a user nothing.
func isEngineValue(value any) bool {
	t := reflect.TypeOf(value)
	_, hasText := value.(fmt.Stringer)
	return t != nil && t.Kind() == reflect.Pointer && !hasText && strings.HasPrefix(t.Elem().PkgPath(), enginePackage)
}

func valueText(value any) string {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Func || isEngineValue(value):
		return gotype.Name(v.Type())
	case v.Kind() == reflect.String && v.Type().NumMethod() == 0 && !strings.Contains(v.String(), "\n"):
		return strconv.Quote(v.String())
	default:
		return fmt.Sprintf("%+v", value)
	}
}

func (s *Session) preview(ctx context.Context, x engine.Dataflow, from statement) error {
	if err := x.Err(); err != nil {
		return err
	}
	s.previewed = x
	s.amend(func(e *entry) { e.previews++ })
	s.jobs.stopTracking()
	s.announce(lastLine(from.span))
	switch {
	case s.options.DryRun:
		plan, err := engine.PlanOf(x, engine.PlanOptions{})
		if err == nil {
			s.show(render.Diagram{Plan: plan})
		}
		return err
	case from.background.Known():
		return s.followInBackground(render.QueryOf(x), from)
	default:
		return s.options.Display.Rows(ctx, render.QueryOf(x))
	}
}
