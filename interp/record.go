package interp

import (
	"context"
	"fmt"
	"strings"

	"github.com/runnel/runnel/internal/render"
)

// record serves %record TABLE LENGTH FILE. An interrupt ends the recording early.
func (s *Session) record(ctx context.Context, c call) error {
	length, err := c.length()
	if err != nil || s.options.DryRun {
		return err
	}
	path := c.path("FILE")
	table := c.operands["TABLE"]
	s.announce(table.Through(c.operands["FILE"]))
	rows, err := s.tenv.Record(ctx, table.Text(), length, path)
	err = movedFrom(table.Text(), table, err)
	if rows > 0 || err == nil {
		s.show(render.Note(fmt.Sprintf("recorded %s; to replay them: CREATE TABLE again WITH ('connector' = 'replay', 'path' = '%s');",
			render.Count(rows, "row"), strings.ReplaceAll(path, "'", "''"))))
	}
	return err
}
