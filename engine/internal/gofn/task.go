package gofn

// Task is what a user's function may know of the subtask that runs it. The
// public RuntimeContext is defined as this type, so its fields are unexported.
type Task struct {
	info TaskInfo
}

// TaskInfo describes a subtask.
type TaskInfo struct {
	Name                 string
	Subtask, Parallelism int
	Params               map[string]string
}

// NewTask returns the task that info describes.
func NewTask(info TaskInfo) *Task { return &Task{info: info} }

// Info describes the subtask.
func (t *Task) Info() TaskInfo { return t.info }
