package worker

import "encoding/binary"

// The frames between the Java class Subtask and a worker that runs one.
const (
	// Restored gives the worker a piece of its state. Start follows the last.
	Restored = 'R'
	Start    = 'S'
	// Data goes both ways. It starts with the receiving task and one of its subtask's key groups.
	Data = 'D'
	// The worker answers each of these with the same kind, once it has sent all that
	// comes before. The first two hold the number of a checkpoint.
	Barrier  = 'B'
	Complete = 'C'
	End      = 'E'
	// GoOn lets a source read again after a barrier, unless the job stops with that.
	GoOn = 'G'

	// A barrier is answered with pieces of state: those of a key group, which start with
	// its number; one of the subtask's own; and one that is alike in all subtasks.
	KeyedPiece  = 'K'
	OwnPiece    = 'O'
	CommonPiece = 'A'
	// Exhausted says that a source has ended.
	Exhausted = 'X'
	// Report holds the rows read, the rows written, the bytes read, and text for the session.
	Report = 'Q'
)

// Placement is the body of Start, in JSON.
type Placement struct {
	Task, Subtask, Parallelism int
	Checkpointed               bool
}

// Task is what Flink knows of a task.
type Task struct {
	Name, UID, Group string
	Parallelism      int
	Stateful         bool
	// Inputs lists the tasks that feed it, each once.
	Inputs []int
}

// TasksEntry is the entry of a jar that the Java class Tasks reads.
const TasksEntry = "worker/tasks"

// EncodeTasks returns the content of TasksEntry.
func EncodeTasks(keyGroups int, tasks []Task) []byte {
	data := AppendInts(nil, keyGroups, len(tasks))
	for _, t := range tasks {
		for _, text := range []string{t.Name, t.UID, t.Group} {
			data = append(AppendInts(data, len(text)), text...)
		}
		stateful := 0
		if t.Stateful {
			stateful = 1
		}
		data = AppendInts(AppendInts(data, t.Parallelism, stateful, len(t.Inputs)), t.Inputs...)
	}
	return data
}

// AppendInts writes numbers as Java reads an int.
func AppendInts(data []byte, numbers ...int) []byte {
	for _, n := range numbers {
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	return data
}

// IntAt returns one of the numbers that AppendInts has written.
func IntAt(data []byte, index int) int { return int(binary.BigEndian.Uint32(data[4*index:])) }
