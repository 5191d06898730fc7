package interp

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

// maxLoadDepth stops a script that loads itself.
const maxLoadDepth = 16

func (s *Session) load(ctx context.Context, c call) error {
	path := c.path("FILE")
	content, err := os.ReadFile(path)
	if err != nil {
		return diag.Errorf(c.operands["FILE"], diag.IO, "cannot load the script: %w", err).Hintf("check the path")
	}
	if s.loading++; s.loading > maxLoadDepth {
		err = diag.Errorf(c.operands["FILE"], diag.Invalid, "%s loads itself", path).Hintf("remove this line")
	} else {
		for err = range s.Run(ctx, ScriptCell(path, string(content))) {
			if err != nil {
				break
			}
		}
	}
	if s.loading--; errors.Is(err, ErrExit) {
		return nil // it ends only the script
	}
	return err
}

// ScriptCell returns a script as a cell. One whose name ends in .sql is SQL.
func ScriptCell(path, text string) Cell {
	return Cell{Name: path, Text: text, OnlySQL: strings.HasSuffix(strings.ToLower(path), ".sql"), Unrecorded: true}
}

func (s *Session) reset(ctx context.Context, _ call) error {
	s.Close()
	s.jobs.clear()
	if err := s.openWorkspace(); err != nil {
		return err
	}
	s.show(render.Note("the session is as new"))
	return s.Init(ctx)
}
