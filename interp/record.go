package interp

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/render"
)

// record serves %record TABLE LENGTH FILE. An interrupt ends the recording early.
func (s *Session) record(ctx context.Context, c call) error {
	parts := regexp.MustCompile("^((?:`[^`]*`|[^\\s`])+)\\s+(\\S+)\\s+(.+)$").FindStringSubmatch(c.argument.Text())
	if parts == nil {
		return c.wrongUsage()
	}
	length, err := time.ParseDuration(strings.Replace(parts[2], "min", "m", 1))
	if err != nil || length <= 0 {
		return c.wrongUsage()
	}
	if s.options.DryRun {
		return nil
	}
	path := strings.Trim(parts[3], `'"`)
	s.announce(c.argument)
	rows, err := s.tenv.Record(ctx, parts[1], length, path)
	if rows > 0 || err == nil {
		s.show(render.Note(fmt.Sprintf("rows recorded: %d; to replay them, CREATE TABLE again WITH ('connector' = 'replay', 'path' = '%s')",
			rows, strings.ReplaceAll(path, "'", "''"))))
	}
	return err
}
