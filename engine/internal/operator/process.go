package operator

import (
	"fmt"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/logic"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/task"
)

// process runs the logic of a step on Go records. It takes and makes only
// inserts. Before each record it moves event time on to that record's
// watermark, so timers fire between the same records at any batch size.
type process struct {
	userStep
	step    *physical.Step
	spec    *plan.Process
	ctx     *task.Context
	logic   logic.Logic
	out     *recordOutput
	backlog backlog

	// followsMarks is false where a later record may have an earlier watermark.
	followsMarks bool
	keyed        bool
	// connects is set if one of two functions gets a broadcast stream.
	connects   bool
	inputsLeft int
	// unclosed lists the functions whose Open has been called, and not yet Close.
	unclosed []*gofn.Func
	opened   bool
	// recall is nil unless state may be elsewhere.
	recall func(keys []*batch.Vector, rows []int32) error
	// touched lists the keys that may have lost their last state.
	touched []int32

	// What is at hand, for errors.
	doing  string // empty for a record
	record any
	timer  task.Timer
	// The record is at position row of rows.
	rows *batch.Batch
	row  int32
}

const (
	atTimer = "a timer"
	atStart = "opening"
	atEnd   = "the end of its input"
	atClose = "closing"
)

func newProcess(step *physical.Step, op *plan.Process, env *Env) *process {
	p := &process{
		userStep: userStep{env: env, site: step.Node.Span, name: step.Name()},
		step:     step, spec: op, followsMarks: !step.Final && (!step.Interleaved || step.Merges),
	}
	inputs := step.Node.Inputs
	p.out, p.backlog, p.inputsLeft = newRecordOutput(p), newBacklog(step), len(inputs)
	p.connects = op.Connects && slices.ContainsFunc(inputs, (*plan.Node).IsBroadcast)
	abilities := task.Abilities{
		Output: p.out, Batch: step.Final,
		OnTimer:   slices.ContainsFunc(op.Funcs, func(f *gofn.Func) bool { return f.OnTimer != nil }),
		EventTime: slices.ContainsFunc(inputs, (*plan.Node).Timed),
		Broadcast: p.connects,
		BuildSide: step.BuildSide, BuildIsCopied: step.Inputs[step.BuildSide].Ship == plan.Broadcast && step.Parallelism > 1,
	}
	if at := slices.IndexFunc(inputs, func(n *plan.Node) bool { return n.Key() != nil }); at >= 0 {
		key := inputs[at].Key()
		abilities.Keyed, abilities.Key, abilities.ReadKey = true, key.Columns, key.ReadKey
	}
	// A step that gathers its records keeps them under the one empty key.
	p.keyed = abilities.Keyed || op.Alone || op.SeesPartition || op.Pairing != nil || op.Samples
	p.ctx = task.New(env.Task, abilities)
	p.logic = op.New(p.ctx)
	return p
}

// run guards all that the operator does, and sends on what that has made. The
// records before a failure go on first: a limit may need no more.
func (p *process) run(work func() error) error {
	err := p.guard(p.describe, work)
	if p.halt != nil {
		return p.halt
	}
	if flushErr := p.out.flush(); flushErr != nil {
		return flushErr
	}
	return err
}

func (p *process) describe() string {
	text := p.doing
	switch at := func(millis int64) string { return time.UnixMilli(millis).UTC().Format("2006-01-02 15:04:05.000") }; {
	case p.doing == "":
		return gofn.Show(p.record)
	case p.doing != atTimer:
	case p.timer.Window.Start == p.timer.Window.End || p.timer.Window.Start == batch.NoTime:
		text = "the timer for " + at(p.timer.Time)
	default:
		text = fmt.Sprintf("the window from %s to %s", at(p.timer.Window.Start), at(p.timer.Window.End))
	}
	if key := p.ctx.Key(); key != nil && p.doing == atEnd {
		return "the group " + gofn.Show(key)
	} else if key != nil {
		text += " of the key " + gofn.Show(key)
	}
	return text
}

func (p *process) Open() error { return p.run(p.drain) }

func (p *process) Push(input int, b *batch.Batch) error {
	return p.run(func() error {
		if err := p.drain(); err != nil {
			return err
		}
		if p.backlog.mustPark(input) {
			p.backlog.park(input, b)
			return nil
		}
		defer p.ctx.Sweep(b.Len())
		return p.take(input, b, b.Rows())
	})
}

func (p *process) Advance(watermark int64) error {
	return p.run(func() error {
		p.backlog.advance(watermark)
		if err := p.drain(); err != nil || p.step.Final && watermark != batch.FinalWatermark {
			return err
		}
		defer p.releaseKeys()
		return p.moveTo(watermark)
	})
}

func (p *process) End(input int) error {
	p.inputsLeft--
	err := p.run(func() error {
		p.backlog.end(input)
		if err := p.drain(); err != nil || p.inputsLeft > 0 {
			return err
		}
		if p.step.Final {
			// As in Flink's batch mode, processing time runs to its end.
			if err := p.fireTimers(task.ProcessingTime, p.ctx.LastTimer(task.ProcessingTime)); err != nil {
				return err
			}
		}
		p.doing = atEnd
		p.ctx.Focus(state.None, task.Moment{Timestamp: batch.NoTime, Mark: batch.FinalWatermark - 1})
		return p.logic.End()
	})
	if err == nil && p.inputsLeft == 0 {
		p.reportUnclaimed()
		err = p.run(p.close)
	}
	return err
}

func (p *process) reportUnclaimed() {
	for name, keys := range p.ctx.Unclaimed {
		p.env.Ledger.Drop(account.Unclaimed, keys, func(int) string { return name })
	}
}

func (p *process) Wants(input int) bool { return p.backlog.wants(input) }

// drain takes the parked records whose turn has come. The functions open first,
// once their broadcast variables are whole.
func (p *process) drain() error {
	if !p.opened && p.backlog.phase() > physical.SetPhase {
		p.opened, p.doing = true, atStart
		for _, name := range p.spec.Sets {
			p.ctx.AddToVariable(name)
		}
		for _, f := range p.spec.Funcs {
			if err := gofn.RunHook(f.Open, p.ctx); err != nil {
				return err
			}
			if f.Close != nil {
				p.unclosed = append(p.unclosed, f)
			}
		}
	}
	return p.backlog.release(p.take)
}

func (p *process) take(input int, b *batch.Batch, rows []int32) error {
	records := b.Columns[0].Records
	if set := input - (len(p.step.Inputs) - len(p.spec.Sets)); set >= 0 {
		for _, i := range rows {
			p.ctx.AddToVariable(p.spec.Sets[set], records[i])
		}
		return nil
	}
	var keys []int32
	isBroadcast := p.connects && p.step.Node.Inputs[input].IsBroadcast()
	if p.keyed && !isBroadcast {
		var err error
		if keys, err = p.findKeys(b.Columns[1:], rows); err != nil {
			return err
		}
	}
	defer p.releaseKeys()
	for _, i := range rows {
		if err := p.takeRecord(input, b, i, keys, isBroadcast); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) findKeys(columns []*batch.Vector, rows []int32) ([]int32, error) {
	if p.recall == nil {
		return p.ctx.FindKeys(columns, rows), nil
	}
	err := p.recall(columns, rows)
	return slices.Clone(p.ctx.FindKeys(columns, rows)), err // recalling a timer's key finds keys too
}

func (p *process) RecallWith(recall func([]*batch.Vector, []int32) error) { p.recall = recall }
func (p *process) Forget()                                                { p.ctx.ClearCells() }

func (p *process) takeRecord(input int, b *batch.Batch, i int32, keys []int32, isBroadcast bool) error {
	// A function may take long, so a cancel cannot wait for the batch's end.
	if err := p.env.Context.Err(); err != nil {
		return err
	}
	mark, key := b.Mark(i), state.None
	if p.step.Final {
		mark = batch.NoWatermark
	} else if p.followsMarks && mark > p.ctx.Watermark() {
		if err := p.moveTo(mark); err != nil {
			return err
		}
	}
	if keys != nil {
		key = keys[i]
		p.touched = append(p.touched, key)
	}
	p.doing, p.record, p.rows, p.row = "", b.Columns[0].Records[i], b, i
	p.ctx.Focus(key, task.Moment{Timestamp: b.Time(i), Mark: max(mark, p.ctx.Watermark())})
	p.ctx.SetInBroadcast(isBroadcast)
	return p.logic.Record(input, p.record)
}

// releaseKeys waits for the end of a batch, whose keys must keep their numbers.
func (p *process) releaseKeys() {
	for _, key := range p.touched {
		p.ctx.Release(key)
	}
	p.touched = p.touched[:0]
}

func (p *process) moveTo(watermark int64) error {
	if watermark <= p.ctx.Watermark() {
		return nil
	}
	if err := p.fireTimers(task.EventTime, watermark); err != nil {
		return err
	}
	p.ctx.SetWatermark(watermark, watermark)
	return nil
}

// fireTimers lets event time pass timer by timer, so that what a timer sees does
// not depend on how far the watermark has jumped.
func (p *process) fireTimers(domain task.Domain, until int64) error {
	for before := p.ctx.Watermark(); ; {
		timer, key, ok := p.ctx.NextTimer(domain)
		if err := p.env.Context.Err(); err != nil || !ok || timer.Time > until {
			return err
		}
		moment := task.Moment{Timestamp: batch.NoTime, Mark: p.ctx.Watermark()}
		if domain == task.EventTime {
			moment = task.Moment{Timestamp: timer.Time, Mark: max(before, timer.Time-1)}
			p.ctx.SetWatermark(max(p.ctx.Watermark(), timer.Time), until)
		}
		p.doing, p.timer, p.touched = atTimer, timer, append(p.touched, key)
		if p.recall != nil {
			if err := p.recall(p.ctx.KeyColumns(key), batch.All(1)); err != nil {
				return err
			}
		}
		if p.ctx.Focus(key, moment); p.env.Watcher != nil && p.spec.Windows == "" {
			p.env.Watcher.Timer(timer, p.ctx.Key())
		}
		p.ctx.SetInBroadcast(false)
		p.ctx.DeleteTimer(timer)
		if err := p.logic.Timer(timer); err != nil {
			return err
		}
	}
}

func (p *process) Alarm() (int64, bool) {
	timer, _, ok := p.ctx.NextTimer(task.ProcessingTime)
	return timer.Time + 1, ok && !p.step.Final
}

// Wake fires the timers of the milliseconds that have passed in full.
func (p *process) Wake(now int64) error {
	defer p.releaseKeys()
	return p.run(func() error { return p.fireTimers(task.ProcessingTime, now-1) })
}

func (p *process) close() error {
	p.doing = atClose
	p.ctx.Focus(state.None, p.ctx.Moment())
	p.ctx.SetInBroadcast(false)
	for len(p.unclosed) > 0 {
		f := p.unclosed[0]
		p.unclosed = p.unclosed[1:]
		if err := gofn.RunHook(f.Close, p.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) Abandon() func() error {
	if p.inputsLeft > 0 {
		p.reportUnclaimed()
	}
	if len(p.unclosed) == 0 {
		return nil
	}
	p.out.discard = true
	return p.close
}

func (p *process) State() []state.Table {
	if !p.keyed && len(p.step.Inputs) == 1 && !p.step.Merges {
		return nil
	}
	return append(p.ctx.State(), p.backlog.state()...)
}
