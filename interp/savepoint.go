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
	entry, err := s.findJob(ctx, c)
	if err != nil {
		return err
	}
	save, outcome := entry.job.Savepoint, "goes on"
	if c.has("stop") {
		save, outcome = entry.job.StopWithSavepoint, "has stopped"
	}
	path, err := save(ctx, c.path("FOLDER"))
	if err != nil && ctx.Err() == nil {
		return diag.At(c.whole, diag.IO, err)
	}
	if err == nil {
		s.show(render.Note(fmt.Sprintf("job %d %s; to start from its savepoint: %s", entry.id, outcome, recoverySetting(path))))
	}
	return err
}

func recoverySetting(path string) string {
	return "SET 'execution.state-recovery.path' = '" + strings.ReplaceAll(path, "'", "''") + "';"
}
