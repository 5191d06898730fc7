package interp

import (
	"context"
	"errors"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

func (s *Session) showDDL(_ context.Context, c call) error {
	path := c.operands["PATH"]
	from := path.Text()
	if !strings.ContainsAny(from, "'(") {
		from = "'" + c.text("PATH") + "'"
	}
	ddl, err := s.tenv.SQLQuery(selectAll + from).DDL()
	if err == nil {
		s.show(render.Value(ddl))
	}
	return movedFrom(selectAll+from, path, err)
}

func (s *Session) save(ctx context.Context, c call) error {
	file := render.File{Path: c.path("FILE"), Replace: c.has("overwrite"), ForSpreadsheet: c.has("spreadsheet")}
	if _, err := file.Format(); err != nil {
		return diag.Errorf(c.operands["FILE"], diag.Invalid, "the name %q does not say how to save the rows", c.text("FILE")).
			Hintf("the file comes before the rows; %v", err)
	}
	x, err := s.dataflowOf(ctx, c.operands["X"])
	switch {
	case err != nil:
		return err
	case s.options.DryRun:
		return s.preview(ctx, x, statement{span: c.operands["X"]})
	case engine.Endless(x):
		return diag.Errorf(c.operands["X"], diag.Invalid, "these rows never end, so they cannot be saved").Hintf("add a LIMIT")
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
		return diag.Errorf(c.operands["FILE"], diag.IO, "%s exists", file.Path).Hintf("choose another name, or write %%save overwrite FILE X")
	case err != nil && ctx.Err() == nil:
		return diag.At(c.whole, diag.IO, err)
	case err == nil:
		s.show(footer)
	}
	return err
}
