package source

import (
	"fmt"
	"reflect"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diag"
)

// Function is a source that a user has written.
type Function struct {
	Site diag.Span
	// Read emits the records of a split, which it takes if there is a List.
	Read *gofn.Func
	// List returns a slice of splits. Without it, each subtask has one.
	List       *gofn.Func
	Unbounded  bool
	Timestamps *gofn.Timestamps
}

// Traits implements connector.Source.
func (f Function) Traits() connector.SourceTraits {
	traits := connector.SourceTraits{Unbounded: f.Unbounded, MayEnd: f.Unbounded, Parallel: f.List != nil}
	if f.Timestamps != nil {
		traits.Timed, traits.Idleness = true, f.Timestamps.Idleness
	}
	return traits
}

// Splits implements connector.Source.
func (f Function) Splits(scan connector.Scan) ([]connector.Split, error) {
	info := task.Info{Job: scan.Job, Step: f.Read.Step, Parallelism: scan.Parallelism}
	arguments, err := f.arguments(info)
	splits := make([]connector.Split, len(arguments))
	for i, given := range arguments {
		name := fmt.Sprint("subtask ", i)
		if len(given) > 0 {
			name = "the split " + gofn.Show(given[0])
		}
		info.Subtask = i % scan.Parallelism
		splits[i] = pushed{name: name, site: f.Site, info: info, timestamps: f.Timestamps, seeks: true, run: func(o *outlet) error {
			_, err := f.Read.NewCallerTo(o.task, o.emit).Call(given...)
			return err
		}}
	}
	return splits, err
}

// arguments returns those of each call of Read.
func (f Function) arguments(info task.Info) (arguments [][]any, _ error) {
	if f.List == nil {
		return make([][]any, info.Parallelism), nil
	}
	err := <-gofn.Go(info.Job.Context, f.Site, info.Step, "listing its splits", func() error {
		list, err := f.List.NewCaller(task.New(info, task.Abilities{})).Call()
		for i := 0; err == nil && i < list.Len(); i++ {
			arguments = append(arguments, []any{list.Index(i).Interface()})
		}
		return err
	})
	return arguments, err
}

// Iterator is the values of an iter.Seq, which each job runs afresh.
type Iterator struct {
	Site diag.Span
	Seq  reflect.Value
}

// Traits implements connector.Source.
func (Iterator) Traits() connector.SourceTraits { return connector.SourceTraits{} }

// Splits implements connector.Source.
func (it Iterator) Splits(scan connector.Scan) ([]connector.Split, error) {
	info := task.Info{Job: scan.Job, Step: "FromCollection", Parallelism: 1}
	return []connector.Split{pushed{name: "its iterator", site: it.Site, info: info, run: func(o *outlet) error {
		for value := range it.Seq.Seq() {
			o.emit(value.Interface())
		}
		return nil
	}}}, nil
}
