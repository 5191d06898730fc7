// Package logic is what the steps on Go records do: maps, windows, joins and the
// rest. Each keeps all that it remembers in its task.Context, and is told of one
// record or timer at a time. One operator runs them all.
package logic

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
)

// Step describes a step whose functions have been checked.
type Step struct {
	Name, Detail string
	// Windows describes those that it gathers records in, if any.
	Windows string
	// WindowsOf is set with it, and gives those in event time that a timestamp is in,
	// the earliest first. They take records for Lateness milliseconds after their end.
	WindowsOf func(timestamp int64) []task.Span
	Lateness  int64
	// LateOutput names the side output for records that come after that, if any.
	LateOutput string
	// Out is the type of the records that it emits.
	Out   reflect.Type
	Funcs []*gofn.Func
	// New returns the logic of one subtask.
	New func(*task.Context) Logic

	// SeesTime is set if it matters where records stand among the watermarks.
	SeesTime bool
	// Untimed is set if its records have no timestamps, even if its input's do.
	Untimed bool
	// Alone is set if one subtask must see all records, unless they have a key.
	Alone bool
	// SeesPartition is set if it matters which records share a subtask.
	SeesPartition bool
	// Distributes is set if it exists to put records into chosen subtasks.
	Distributes bool
	// Pairing is set for a join of data sets, of which one must come before the other.
	Pairing *Pairing
	// Connects is set if it has a function for each of two streams.
	Connects bool
	// VisitsKeys is set if it goes through all keys when its input ends.
	VisitsKeys bool
	// Samples is set if it remembers something of each subtask's records.
	Samples bool
	// Reducer is set if the step only reduces the records of each key with it.
	Reducer *gofn.Reducer
	// PassesRecords is set if all that it emits are records of its input.
	PassesRecords bool
	// Order is set if it sorts each partition.
	Order gofn.Order
}

// Logic is a step in one subtask. Before each call the key and the moment at
// hand are set in its context.
type Logic interface {
	Record(input int, record any) error
	Timer(t task.Timer) error
	// End follows the last record, and the last timer of event time.
	End() error
}

// defaults is embedded by logic that needs no timers, or has nothing to finish.
type defaults struct{}

func (defaults) Timer(task.Timer) error { return nil }
func (defaults) End() error             { return nil }

// eachRecord is logic that does nothing but look at each record.
type eachRecord func(record any) error

func (f eachRecord) Record(_ int, record any) error { return f(record) }
func (eachRecord) Timer(task.Timer) error           { return nil }
func (eachRecord) End() error                       { return nil }

// StateTypes lists what logic keeps in its context's cells. The names of these
// types and of their fields are stored in savepoints.
func StateTypes() []reflect.Type {
	return []reflect.Type{
		reflect.TypeFor[*result](), reflect.TypeFor[*lists](), reflect.TypeFor[*partners](), reflect.TypeFor[*waiting](),
		reflect.TypeFor[*panes](), reflect.TypeFor[[]arrival](), reflect.TypeFor[*reservoir](),
	}
}
