package interp

import (
	"io"
	"strings"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/parcel"
	"github.com/runnel/runnel/interp/internal/gocell"
)

// ServeIfWorker must come first in a program whose sessions send Go functions to a
// cluster. If Flink has started the program to run those, it does so and never returns.
func ServeIfWorker() {
	stream.NewEnvironment(host.With(func(h *host.Host) {
		h.NewCells = func(output io.Writer) parcel.Cells {
			return gocell.New(gocell.Options{Stdin: strings.NewReader(""), Stdout: output, Stderr: output}).Cells()
		}
	}))
}
