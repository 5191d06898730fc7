package local

import (
	"errors"
	"testing"

	"github.com/runnel/runnel/engine/internal/checkpoint"
)

func TestAPieceOfALaterReleaseIsRefused(t *testing.T) {
	if err := new(restoredState).add([]byte(`{"version":2,"steps":"in another form"}` + "\n")); !errors.Is(err, checkpoint.ErrNewer) {
		t.Errorf("got %v", err)
	}
}
