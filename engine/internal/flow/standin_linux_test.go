package flow_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/engine/internal/worker"
	"github.com/runnel/runnel/engine/stream"
)

func TestMain(m *testing.M) {
	stream.NewEnvironment() // the test binary is its own worker
	os.Exit(m.Run())
}

// standIn does for real worker processes what Flink and the Java classes do.
type standIn struct {
	t *testing.T
	flow.Packed
	keyGroups int
	tasks     []worker.Task
	subtasks  [][]*standInSubtask
	// flowing is closed to let sources pass on more than their first frame.
	flowing chan struct{}
	failed  chan struct{}
	readers sync.WaitGroup

	mu      sync.Mutex
	failure string
	lasting bool
	reports map[string]string
	saving  snapshot
}

type standInSubtask struct {
	conn      *worker.Conn
	pipe      *os.File
	process   *exec.Cmd
	answers   chan byte
	started   chan struct{}
	exhausted chan struct{}
	rowsRead  int64
}

// snapshot holds the state of each task, by its UID.
type snapshot map[string]*taskState

type taskState struct {
	keyed  map[int][][]byte
	own    [][]byte
	common []byte
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decodeTasks(data []byte) (keyGroups int, tasks []worker.Task) {
	number := func() int {
		defer func() { data = data[4:] }()
		return worker.IntAt(data, 0)
	}
	text := func() string {
		n := number()
		defer func() { data = data[n:] }()
		return string(data[:n])
	}
	keyGroups = number()
	for range number() {
		task := worker.Task{Name: text(), UID: text(), Group: text(), Parallelism: number(), Stateful: number() == 1}
		for range number() {
			task.Inputs = append(task.Inputs, number())
		}
		tasks = append(tasks, task)
	}
	return keyGroups, tasks
}

// launch starts a job. Its sources soon wait, until firstCheckpoint or finish.
func launch(t *testing.T, job flow.Packed, from snapshot, checkpointed bool) *standIn {
	s := &standIn{t: t, Packed: job, flowing: make(chan struct{}), failed: make(chan struct{}), reports: map[string]string{}}
	s.keyGroups, s.tasks = decodeTasks(job.Files[worker.TasksEntry])
	t.Cleanup(s.kill)
	s.subtasks = make([][]*standInSubtask, len(s.tasks))
	for number, task := range s.tasks {
		for index := range task.Parallelism {
			sub := s.spawn()
			s.subtasks[number] = append(s.subtasks[number], sub)
			for _, piece := range from[task.UID].dealtTo(index, task.Parallelism, s.keyGroups) {
				must(t, sub.conn.Write(worker.Restored, piece))
			}
			placement, _ := json.Marshal(worker.Placement{Task: number, Subtask: index, Parallelism: task.Parallelism, Checkpointed: checkpointed})
			must(t, sub.conn.Write(worker.Start, placement))
		}
	}
	for number := range s.tasks {
		for index := range s.subtasks[number] {
			s.readers.Go(func() { s.listen(number, index) })
		}
	}
	return s
}

func (state *taskState) dealtTo(index, parallelism, keyGroups int) (pieces [][]byte) {
	if state == nil {
		return nil
	}
	for group, own := range state.keyed {
		if group*parallelism/keyGroups == index {
			pieces = append(pieces, own...)
		}
	}
	for i, piece := range state.own {
		if i%parallelism == index {
			pieces = append(pieces, piece)
		}
	}
	return append(pieces, state.common)
}

func (s *standIn) spawn() *standInSubtask {
	theirIn, out, err := os.Pipe()
	must(s.t, err)
	in, theirOut, err := os.Pipe()
	must(s.t, err)
	s.t.Cleanup(func() { in.Close() })
	process := exec.Command("/proc/self/exe")
	process.Env, process.ExtraFiles, process.Stderr = append(os.Environ(), worker.RoleVariable+"=subtask"), []*os.File{theirIn, theirOut}, os.Stderr
	process.Dir = s.t.TempDir()
	must(s.t, errors.Join(process.Start(), theirIn.Close(), theirOut.Close()))
	sub := &standInSubtask{
		conn: worker.NewConn(in, out), pipe: out, process: process,
		answers: make(chan byte, 1), started: make(chan struct{}), exhausted: make(chan struct{}),
	}
	must(s.t, sub.conn.Write(worker.Parcel, s.Files[worker.ParcelEntry]))
	return sub
}

func (s *standIn) listen(number, index int) {
	sub, task := s.subtasks[number][index], s.tasks[number]
	start := sync.OnceFunc(func() { close(sub.started) })
	for {
		kind, body, err := sub.conn.Read()
		switch {
		case err != nil:
			return
		case kind == worker.Data:
			if start(); task.Inputs == nil {
				<-s.flowing
			}
			receivers := s.subtasks[worker.IntAt(body, 0)]
			_ = receivers[worker.IntAt(body, 1)*len(receivers)/s.keyGroups].conn.Write(kind, body) // it may have failed
		case kind == worker.Exhausted:
			start()
			close(sub.exhausted)
		case kind == worker.Barrier, kind == worker.Complete, kind == worker.End:
			sub.answers <- kind
		default:
			s.keep(sub, fmt.Sprint("runnel.report.", number, ".", index), task, kind, body)
		}
	}
}

func (s *standIn) keep(sub *standInSubtask, name string, task worker.Task, kind byte, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch state := s.saving[task.UID]; {
	case kind == worker.Report:
		sub.rowsRead, s.reports[name] = int64(binary.BigEndian.Uint64(body)), string(body[24:])
	case kind == worker.Failed && s.failure == "":
		s.failure, s.lasting = string(body[1:]), body[0] == 1
		close(s.failed)
	case !task.Stateful:
	case kind == worker.KeyedPiece:
		state.keyed[worker.IntAt(body, 0)] = append(state.keyed[worker.IntAt(body, 0)], body[4:])
	case kind == worker.OwnPiece:
		state.own = append(state.own, body)
	case kind == worker.CommonPiece:
		state.common = body
	}
}

func (s *standIn) await(event <-chan struct{}) {
	select {
	case <-event:
	case <-s.failed:
	}
}

// ask goes through the tasks in order, so each has had all that came before.
func (s *standIn) ask(kind byte, checkpoint uint64) {
	for number, task := range s.tasks {
		for _, sub := range s.subtasks[number] {
			if kind == worker.End && task.Inputs == nil {
				s.await(sub.exhausted)
			}
			_ = sub.conn.Write(kind, binary.BigEndian.AppendUint64(nil, checkpoint)) // it may have failed
			select {
			case <-sub.answers:
			case <-s.failed:
			}
		}
	}
}

func (s *standIn) beginSaving() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saving = snapshot{}
	for _, task := range s.tasks {
		if task.Stateful {
			s.saving[task.UID] = &taskState{keyed: map[int][][]byte{}}
		}
	}
	return s.saving
}

func (s *standIn) eachSource(visit func(*standInSubtask)) {
	for number, task := range s.tasks {
		for _, sub := range s.subtasks[number] {
			if task.Inputs == nil {
				visit(sub)
			}
		}
	}
}

// firstCheckpoint comes when each source has read a little, and returns how much that is.
func (s *standIn) firstCheckpoint() (_ snapshot, rowsRead int64) {
	saved := s.beginSaving()
	s.eachSource(func(sub *standInSubtask) {
		s.await(sub.started)
		must(s.t, sub.conn.Write(worker.Barrier, binary.BigEndian.AppendUint64(nil, 1)))
	})
	close(s.flowing)
	for number, task := range s.tasks {
		for _, sub := range s.subtasks[number] {
			if task.Inputs != nil {
				must(s.t, sub.conn.Write(worker.Barrier, binary.BigEndian.AppendUint64(nil, 1)))
			}
			select {
			case <-sub.answers:
			case <-s.failed:
				s.t.Fatal(s.failure)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eachSource(func(sub *standInSubtask) { rowsRead += sub.rowsRead })
	return saved, rowsRead
}

// drain lets the job run to the end of its input.
func (s *standIn) drain() {
	s.release()
	s.eachSource(func(sub *standInSubtask) { _ = sub.conn.Write(worker.GoOn) }) // it may have failed
	s.ask(worker.End, 0)
}

func (s *standIn) release() {
	select {
	case <-s.flowing:
	default:
		close(s.flowing)
	}
}

// finish runs the job to its end, and returns its accumulators.
func (s *standIn) finish(checkpointed bool) (map[string]any, error) {
	if s.drain(); checkpointed {
		s.beginSaving()
		s.ask(worker.Barrier, 2)
		s.ask(worker.Complete, 2)
	}
	s.release()
	for _, subtasks := range s.subtasks {
		for _, sub := range subtasks {
			sub.pipe.Close()
		}
	}
	s.readers.Wait()
	if s.failure != "" {
		return nil, s.Explain(s.failure)
	}
	return s.Report(s.reports, true), nil
}

func (s *standIn) kill() {
	s.release()
	for _, subtasks := range s.subtasks {
		for _, sub := range subtasks {
			_ = sub.process.Process.Kill() // it may have ended
			_ = sub.process.Wait()
			sub.pipe.Close()
		}
	}
	s.readers.Wait()
}

// holds reports whether a snapshot has keyed state with a text in it.
func (saved snapshot) holds(text string) bool {
	for _, state := range saved {
		for _, pieces := range state.keyed {
			if bytes.Contains(bytes.Join(pieces, nil), []byte(text)) {
				return true
			}
		}
	}
	return false
}
