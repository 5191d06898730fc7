package flow

import (
	"cmp"
	"reflect"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/gotype"
)

// Windows is a flow, or a pair of them, that has been put into windows.
type Windows struct {
	// Flow has the first mistake.
	Flow Flow
	pair *Pair
	spec logic.Windowing
}

// Window puts the records of each key, or all of them, into windows.
func (f Flow) Window(assigner logic.Assigner) Windows { return Windows{Flow: f}.assign(assigner) }

// Unkeyed returns f without its key.
func (f Flow) Unkeyed() (next Flow) {
	defer next.madeBy(Flow.Unkeyed, f)
	f.Keyed = nil
	return f
}

// Window puts the records of both streams into the same windows.
func (p Pair) Window(assigner logic.Assigner) Windows {
	w := Windows{Flow: p.Inputs[0], pair: &p}
	w.Flow.Err = p.Err()
	return w.assign(assigner)
}

func (w Windows) assign(assigner logic.Assigner) Windows {
	if assigner.InTime() && w.Flow.Env.Config.Settings().Time == config.ProcessingTime {
		assigner.Domain = task.ProcessingTime
	}
	w.spec.Assigner = assigner
	return w.change(func(*logic.Windowing) error {
		if err := assigner.Check(); err != nil || !assigner.InEventTime() || w.timed() {
			return err
		}
		return mistake("call AssignTimestampsAndWatermarks before KeyBy, or use InProcessingTime on the windows",
			"a window in event time needs timestamps, and this stream has none")
	})
}

func (w Windows) timed() bool {
	return w.Flow.Node.Timed() && (w.pair == nil || w.pair.Inputs[1].Node.Timed())
}

func (w Windows) records() []reflect.Type {
	if w.pair == nil {
		return []reflect.Type{w.Flow.Node.Record()}
	}
	records := w.pair.records()
	return records[:]
}

func (w Windows) change(change func(*logic.Windowing) error) Windows {
	w.Flow.Err = w.Flow.attempt(func() error { return change(&w.spec) })
	return w
}

// Trigger says when the windows fire beside their ends.
func (w Windows) Trigger(t logic.Trigger) Windows {
	return w.change(func(spec *logic.Windowing) error { return spec.SetTrigger(t, w.records(), w.timed()) })
}

// AllowedLateness keeps the windows for some time beyond their ends.
func (w Windows) AllowedLateness(d time.Duration) Windows {
	return w.change(func(spec *logic.Windowing) error {
		if spec.Lateness = d; d < 0 || d%time.Millisecond != 0 {
			return mistake("give whole milliseconds, with a unit, as in 5*time.Second", "the allowed lateness cannot be %v", d)
		}
		return w.needsEventTime("AllowedLateness")
	})
}

// SideOutputLateData sends the records that come too late to a side output.
func (w Windows) SideOutputLateData(tag task.Tag) Windows {
	return w.change(func(spec *logic.Windowing) error {
		if spec.LateOutput = tag; tag.Type != nil && tag.Type != w.Flow.Node.Record() {
			return mistake("give the tag an example of the right type", "the late records are %s, but the tag is for %s",
				gotype.Name(w.Flow.Node.Record()), gotype.Name(tag.Type))
		}
		return cmp.Or(checkTag(tag), w.needsEventTime("SideOutputLateData"))
	})
}

func (w Windows) needsEventTime(method string) error {
	if w.spec.InEventTime() {
		return nil
	}
	return mistake("remove it", "%s is for windows in event time; in others no record is late", method)
}

func (w Windows) holding(build func() (logic.Contents, error)) Flow {
	step := func() (*logic.Step, error) {
		contents, err := build()
		if err != nil {
			return nil, err
		}
		return logic.Window(w.spec, contents)
	}
	if w.pair == nil || w.Flow.Err != nil {
		return w.Flow.process(step)
	}
	return w.pair.process(step)
}

// Reduce combines each window's records two at a time.
func (w Windows) Reduce(step string, argument any) (next Flow) {
	defer next.madeBy(Windows.Reduce, w, step, argument)
	return w.holding(func() (logic.Contents, error) {
		reducer, err := checkReducer(step, w.Flow.Node.Record(), argument)
		if err != nil {
			return logic.Contents{}, err
		}
		return logic.Reducing(w.Flow.Node.Record(), reducer), nil
	})
}

// Aggregate folds each window's records into an accumulator.
func (w Windows) Aggregate(given logic.Aggregator) (next Flow) {
	defer next.madeBy(Windows.Aggregate, w, given)
	return w.holding(func() (logic.Contents, error) { return logic.Aggregating(w.Flow.Node.Record(), given) })
}

// Process calls a function with all records of each window, or for a join with
// each pair of them.
func (w Windows) Process(function any) (next Flow) {
	defer next.madeBy(Windows.Process, w, function)
	return w.holding(func() (logic.Contents, error) {
		if w.pair != nil {
			finish, err := w.pair.finish(function, true)
			return logic.Listing(finish), err
		}
		shape := gofn.Producing(reflect.SliceOf(w.Flow.Node.Record()))
		shape.Windowed = true
		checked, err := shape.Check("Process", function)
		if err != nil {
			return logic.Contents{}, err
		}
		return logic.Listing(logic.CallWithLists(checked, w.Flow.Node.Record())), nil
	})
}
