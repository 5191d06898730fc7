package flow

import (
	"errors"
	"os"

	"github.com/runnel/runnel/engine/internal/udf"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
	"github.com/runnel/runnel/internal/parcel"
)

// assignment is what a worker starts with.
type assignment struct {
	conn *worker.Conn
	parcel.Opened
	// cells is nil in a compiled program.
	cells  parcel.Cells
	output *printed
}

// serveAsWorker never returns in a process that Flink has started.
func serveAsWorker(h *host.Host) {
	role := os.Getenv(worker.RoleVariable)
	if role == "" {
		return
	}
	a := assignment{conn: worker.Connect(), output: &printed{}}
	if h.NewCells != nil {
		a.cells = h.NewCells(a.output)
	}
	_, sent, err := a.conn.Read()
	if err == nil {
		a.Opened, err = parcel.Open(sent, a.cells)
	}
	if err == nil {
		err = a.serve(role)
	}
	if err != nil {
		_, passes := errors.AsType[passing](err)
		a.conn.Fail(err, !passes, a.Places)
		os.Exit(1)
	}
	os.Exit(0)
}

func (a assignment) serve(role string) error {
	switch role {
	case udf.Role:
		return a.serveFunctions()
	case subtaskRole:
		return a.runSubtask()
	default:
		return diag.Errorf(diag.Span{}, diag.Invalid, "a worker has no role %q", role)
	}
}

// newPacker returns a packer for the functions of e's program.
func (e *Env) newPacker() *parcel.Packer { return parcel.NewPacker(e.cells()) }

func (e *Env) cells() parcel.Cells {
	if e.Host.Cells == nil {
		return nil
	}
	return e.Host.Cells()
}

// workerFiles returns the entries of a jar whose workers get what was packed.
func (e *Env) workerFiles(p *parcel.Packer) (map[string][]byte, *parcel.Places, error) {
	sealed, places, err := p.Seal()
	if err != nil {
		return nil, nil, err
	}
	var arguments []string
	if e.Host.Cells == nil {
		arguments = os.Args[1:] // the program must come as far as it has here
	}
	files, err := worker.Files(e.Config.Settings().Cluster.Worker, arguments, sealed)
	return files, places, err
}
