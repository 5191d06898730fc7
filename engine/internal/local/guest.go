package local

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"time"

	"github.com/runnel/runnel/engine/internal/jobgraph"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/parcel"
)

// Guest says how this process runs one subtask of a job on Flink, which carries its
// rows, starts its checkpoints and keeps its state.
type Guest struct {
	Conn *worker.Conn
	// Cells is nil in a compiled program.
	Cells parcel.Cells
	// Identity is that of the job, unless its state has another.
	Identity        string
	IgnoreUnclaimed bool
	// Report returns text for the session. It is called between batches.
	Report func(*Job) ([]byte, error)
}

// guest is the driver of that subtask.
type guest struct {
	Guest
	worker.Placement
	*subtask
	frames chan frame

	inputs  []*pipeInput
	outputs []*pipeLink
	wire    *wire
	// flushAt rings when the buffer timeout has passed. It is nil while that does not run.
	flushAt <-chan time.Time

	restored *restoredState
	sinks    []*guestSink
	// knownSplits names those of all subtasks of a source.
	knownSplits []string
	// held is set while a source waits to hear whether the job goes on after a barrier.
	held, exhausted, ended bool
}

type frame struct {
	kind byte
	body []byte
}

// errClosed ends a guest whose task has ended, in whatever way.
var errClosed = errors.New("the task is closed")

// Serve runs the subtask that Flink asks for, until Flink closes it.
func Serve(graph *jobgraph.Graph, options Options, host Guest) error {
	g := &guest{Guest: host, frames: make(chan frame, 1), wire: newWire(host.Cells), restored: &restoredState{}}
	defer g.restored.discard()
	if err := g.awaitStart(); err != nil {
		return err
	}
	if wanted := graph.Tasks[g.Task].Head().Parallelism; g.Parallelism != wanted {
		return diag.Errorf(graph.Tasks[g.Task].Head().Node.Span, diag.Unsupported, "Flink runs this step in %d subtasks, but it was planned for %d", g.Parallelism, wanted).
			Hintf("to rescale a job with Go functions, stop it with a savepoint and start it again")
	}
	options.Recovery = g.recovery(options.Task.KeyGroups)
	j := newJob(context.Background(), graph, options)
	j.guest = g
	j.sinksLeft.Add(1) // the job's end is not this process's to declare
	if err := g.deploy(j); err != nil {
		j.stop(err)
		return j.conclude()
	}
	go g.listen()
	j.launch()
	if err := j.Wait(); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

func (g *guest) awaitStart() error {
	for {
		kind, body, err := g.Conn.Read()
		if err == nil && kind == worker.Start {
			return json.Unmarshal(body, &g.Placement)
		}
		if err == nil {
			err = g.restored.add(body)
		}
		if err != nil {
			return err
		}
	}
}

func (g *guest) listen() {
	for {
		kind, body, err := g.Conn.Read()
		if err != nil {
			g.job.stop(errClosed)
			return
		}
		select {
		case g.frames <- frame{kind, body}:
		case <-g.job.ctx.Done():
			return
		}
	}
}

// Runs reports whether a step has a subtask in this process.
func (j *Job) Runs(step *physical.Step) bool {
	return j.guest == nil || j.stages[step][0].owner == j.guest.subtask
}

// Identify returns the names by which steps find their state, for those that have any.
func Identify(graph *jobgraph.Graph, options Options) map[*physical.Step]string {
	j, ids := newJob(context.Background(), graph, options), map[*physical.Step]string{}
	defer j.stop(nil)
	for _, s := range j.outline(-1, 0) {
		for _, stage := range s.stages {
			ids[stage.step] = stage.id
		}
		s.release()
	}
	return ids
}

// outline makes one subtask of each task, with the given index in the chosen one.
func (j *Job) outline(chosen, index int) (subtasks []*subtask) {
	owners := map[*physical.Step]*subtask{}
	for number, task := range j.graph.Tasks {
		s := newSubtask(j, 0, nil)
		if number == chosen {
			s = newSubtask(j, index, j.slotFor(slotID{task.Group, index}))
		}
		for _, step := range task.Steps {
			owners[step] = s
		}
		subtasks = append(subtasks, s)
	}
	for _, step := range j.graph.Steps {
		s := newStage(owners[step], step)
		s.owner.stages, j.stages[step] = append(s.owner.stages, s), []*stage{s}
	}
	j.identify()
	return subtasks
}

func (g *guest) deploy(j *Job) error {
	g.subtask = j.outline(g.Task, g.Subtask)[g.Task]
	j.subtasks = []*subtask{g.subtask}
	for _, s := range g.stages[1:] {
		edge := s.step.Inputs[0]
		j.stages[edge.From][0].feed(checked(chained{s}, edge, s), edge.Side)
	}
	g.connectOutputs()
	err := j.checkClaims()
	if scan, ok := g.stages[0].step.Node.Op.(*plan.Scan); ok && err == nil {
		err = g.openSource(scan)
	} else if err == nil {
		g.connectInputs()
	}
	if err != nil {
		return err
	}
	g.markFinished()
	return g.openSinks()
}

// reportInterval is far below that of the heartbeats which carry reports.
const reportInterval = time.Second

func (g *guest) run() error {
	if err := g.begin(); err != nil {
		return err
	}
	if g.restored.discard(); g.gate != nil {
		if err := g.endIdleInputs(); err != nil {
			return err
		}
	}
	reports := time.NewTicker(reportInterval)
	defer reports.Stop()
	for {
		if err := unlessEnough(g.turn(reports.C)); err != nil {
			return err
		}
	}
}

// turn reads a batch if it can, and then attends to one event. It waits for that only if it is idle.
func (g *guest) turn(reportAt <-chan time.Time) error {
	if !g.stages[0].ended && !g.held {
		if err := g.keepTime(); err != nil {
			return err
		}
	}
	if g.scanner != nil && !g.held && !g.exhausted {
		if err := g.read(); err != nil {
			return err
		}
	}
	select {
	case f := <-g.frames:
		return g.handle(f)
	case <-g.flushAt:
		return g.flush()
	case <-reportAt:
		return g.report()
	case <-g.wakeups:
		return nil
	case <-g.job.ctx.Done():
		return g.job.ctx.Err()
	}
}

func (g *guest) read() error {
	if g.exhausted = g.stages[0].ended; g.exhausted {
		return g.Conn.Write(worker.Exhausted)
	}
	progressed, err := g.scanner.step()
	if progressed {
		g.wake()
	}
	return err
}

func (g *guest) handle(f frame) (err error) {
	switch f.kind {
	case worker.Data:
		return g.receiveData(f.body)
	case worker.GoOn:
		g.held = false
		return nil
	case worker.Barrier:
		g.held, err = g.scanner != nil, g.checkpoint(int64(binary.BigEndian.Uint64(f.body)))
	case worker.Complete:
		err = g.publish(int64(binary.BigEndian.Uint64(f.body)))
	case worker.End:
		err = g.end()
	}
	if err == nil {
		err = g.report()
	}
	if err != nil {
		return err
	}
	return g.Conn.Write(f.kind)
}

// end follows the last row. A source gets here early if its job is drained.
func (g *guest) end() (err error) {
	if g.scanner != nil && !g.stages[0].ended {
		err = g.stages[0].endInput(0)
	}
	for i := 0; i < len(g.inputs) && err == nil; i++ {
		err = g.endInput(g.inputs[i])
	}
	if g.ended = true; err != nil || g.Checkpointed {
		return err // a last checkpoint follows
	}
	if _, err := g.prepareSinks(0); err != nil {
		return err
	}
	return g.publish(lastCheckpoint)
}

func (g *guest) report() error {
	var read, written int64
	for _, s := range g.stages {
		switch s.step.Node.Op.(type) {
		case *plan.Scan:
			read += s.ledger.Out.Load()
		case *plan.Sink:
			written += s.ledger.Out.Load()
		}
	}
	text, err := g.Report(g.job)
	if err != nil {
		return err
	}
	counts, _ := binary.Append(nil, binary.BigEndian, []int64{read, written, g.job.bytesRead.Load()}) // their size is fixed
	return g.Conn.Write(worker.Report, counts, text)
}
