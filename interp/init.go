package interp

import (
	"context"
	"errors"
	"os"

	"github.com/runnel/runnel/internal/diag"
)

// Init runs the init script up to its first error, unless that was done since
// the start or the last %reset. Run does so too.
func (s *Session) Init(ctx context.Context) error {
	if s.options.Init == "" || s.initialized || s.initializing {
		return nil
	}
	s.initializing = true // which outlasts a %reset in the script itself
	defer func() { s.initializing, s.initialized = false, true }()
	content, err := os.ReadFile(s.options.Init)
	if err != nil {
		return diag.Errorf(diag.Span{}, diag.IO, "cannot read the init script: %w", err).Hintf("check the path")
	}
	for err := range s.Run(ctx, ScriptCell(s.options.Init, string(content))) {
		if errors.Is(err, ErrExit) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}
