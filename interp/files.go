package interp

import (
	"context"
	"errors"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/internal/userpath"
)

func (s *Session) showDDL(_ context.Context, c call) error {
	from := c.argument.Text()
	if !strings.ContainsAny(from, "'(") {
		from = "'" + strings.Trim(from, `"`) + "'"
	}
	query := "SELECT * FROM " + from
	ddl, err := s.tenv.SQLQuery(query).DDL()
	if mistake, ok := errors.AsType[*diag.Error](err); ok && mistake.Span.Known() && mistake.Span.Source.Text == query {
		mistake.Span = c.argument // the user never wrote that query
	}
	if err == nil {
		s.show(render.Value(ddl))
	}
	return err
}

// cutTarget reads what precedes the X of %save: its options, and a path that may
// be in quotes.
func cutTarget(text string) (file render.File, rest string) {
	for rest = text; rest != ""; {
		end := strings.IndexAny(rest+" ", " \t\r\n")
		word := rest[:end]
		if quote := rest[0]; quote == '\'' || quote == '"' {
			word, _, _ = strings.Cut(rest[1:], string(quote))
			end = min(len(word)+2, len(rest))
		}
		switch rest = strings.TrimLeft(rest[end:], " \t\r\n"); word {
		case "overwrite":
			file.Replace = true
		case "spreadsheet":
			file.ForSpreadsheet = true
		default:
			file.Path = userpath.Expand(word)
			return file, rest
		}
	}
	return file, ""
}

func (s *Session) save(ctx context.Context, c call) error {
	file, _ := cutTarget(strings.TrimSpace(c.whole.Text()[len(c.spec.name):]))
	x, err := s.dataflowOf(ctx, c.argument)
	switch {
	case err != nil:
		return err
	case s.options.DryRun:
		return s.preview(ctx, x, statement{span: c.argument})
	case engine.Endless(x):
		return diag.Errorf(c.argument, diag.Invalid, "these rows never end, so they cannot be saved").Hintf("add a LIMIT")
	case file.ForSpreadsheet && !strings.HasSuffix(strings.ToLower(file.Path), ".csv"):
		return diag.Errorf(c.whole, diag.Invalid, "only a .csv file is saved for a spreadsheet").Hintf("remove the word spreadsheet")
	}
	footer, err := file.Save(ctx, render.Query{Open: func(ctx context.Context, options engine.PreviewOptions) (*engine.Cursor, error) {
		cursor, err := engine.Preview(ctx, x, options)
		if err == nil {
			s.jobs.track(ctx, cursor.Job(), s.options.Display)
		}
		return cursor, err
	}})
	switch {
	case errors.Is(err, render.ErrFileExists):
		return diag.Errorf(c.whole, diag.IO, "%s exists", file.Path).Hintf("choose another name, or write %%save overwrite FILE X")
	case err != nil && ctx.Err() == nil:
		return diag.At(c.whole, diag.IO, err)
	case err == nil:
		s.show(footer)
	}
	return err
}
