package interp

import (
	"context"
	"fmt"
	"strings"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

// savepoint serves "%savepoint [stop] ID [FOLDER]".
func (s *Session) savepoint(ctx context.Context, c call) error {
	id, folder, _ := strings.Cut(c.argument.Text(), " ")
	c.argument = c.argument.Slice(0, len(id))
	entry, err := s.findJob(ctx, c)
	if err != nil {
		return err
	}
	save, outcome := entry.job.Savepoint, "goes on"
	if c.option == "stop" {
		save, outcome = entry.job.StopWithSavepoint, "has stopped"
	}
	path, err := save(ctx, strings.Trim(strings.TrimSpace(folder), `'"`))
	if err != nil && ctx.Err() == nil {
		return diag.At(c.whole, diag.IO, err)
	}
	if err == nil {
		s.show(render.Note(fmt.Sprintf("job %d %s; to start from its savepoint: SET 'execution.state-recovery.path' = '%s';",
			entry.id, outcome, strings.ReplaceAll(path, "'", "''"))))
	}
	return err
}
