// Package task is what users' functions see of the subtask that runs them: its
// place in the job, the record at hand, state, timers and side outputs.
package task

import (
	"context"
	"reflect"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/gotype"
)

// Job is what all subtasks of a job share.
type Job struct {
	Name string
	// Context ends when the job does.
	Context context.Context
	Clock   clock.Clock
	Params  map[string]string
	// Settings holds the value that each key had when the job started.
	Settings  map[string]string
	KeyGroups int
	// Preview is set if the job only shows or collects rows.
	Preview bool
	// ParsedLimit is the memory for the columns that are kept of files. The job reads
	// those if UsesParsed is set, and adds to them if KeepsParsed is too.
	ParsedLimit             int64
	UsesParsed, KeepsParsed bool
	Accumulators            Accumulators
}

// Info places a subtask in its job.
type Info struct {
	Job                  *Job
	Step                 string
	Subtask, Parallelism int
}

// Tag names a side output, and the type of its records.
type Tag struct {
	Name string
	Type reflect.Type
}

// Output takes what a step makes of the record or timer at hand.
type Output interface {
	Emit(record any)
	// EmitSide reports false if nobody reads the side output.
	EmitSide(tag Tag, record any) bool
	// Drop accounts for some records, of which sample gives an idea.
	Drop(reason account.Reason, records int, sample any)
	// Fired tells that a window is about to give results. One that is not in time has no span.
	Fired(window Span, early, late bool)
}

// Moment is where in event time a record or timer stands.
type Moment struct {
	// Timestamp is batch.NoTime if there is none.
	Timestamp int64
	// Mark is the watermark that judges whether a record is late.
	Mark int64
}

// Context is one step in one subtask. The public RuntimeContext is defined as
// this type, so its fields are unexported.
type Context struct {
	info      Info
	abilities Abilities
	moment    Moment
	watermark int64
	horizon   int64
	local     any
	// failure is the first misuse by a function. Keeping it spares users an
	// error result from every access to state.
	failure error

	keys   keySpace
	timers [2]timerQueue // by Domain
	// states holds what users declared, by name. Broadcast state and sets are
	// in shared, since they belong to no key.
	states      map[string]*userState
	expiring    []*userState
	shared      map[string]any
	inBroadcast bool
}

// Abilities say what the functions of a step may do.
type Abilities struct {
	// Output is nil where functions only compute, as for a key.
	Output Output
	// Key describes the columns of the key, and ReadKey gives it as a Go value.
	Key     []types.Field
	ReadKey func(columns []*batch.Vector) any
	// Keyed allows state, and OnTimer timers.
	Keyed, OnTimer bool
	// EventTime is set if watermarks come, and Broadcast if an input is broadcast.
	EventTime, Broadcast bool
	// SetPosition is set for a source, and Position is where a restored one resumes.
	SetPosition func(string)
	Position    string
	// Batch is set if only final results are wanted.
	Batch bool
	// BuildSide is the input that a join holds, and BuildIsCopied is set if it is broadcast.
	BuildSide     int
	BuildIsCopied bool
}

// BuildSide returns the input that a join holds, and whether each subtask has all of it.
func (c *Context) BuildSide() (input int, copied bool) {
	return c.abilities.BuildSide, c.abilities.BuildIsCopied
}

// New returns the context of a subtask.
func New(info Info, abilities Abilities) *Context {
	return &Context{
		info: info, abilities: abilities, moment: Moment{batch.NoTime, batch.NoWatermark}, watermark: batch.NoWatermark,
		keys: newKeySpace(abilities.Key), states: map[string]*userState{}, shared: map[string]any{},
	}
}

// Info places the subtask in its job.
func (c *Context) Info() Info { return c.info }

// Batch reports whether only final results are wanted.
func (c *Context) Batch() bool { return c.abilities.Batch }

// Output returns where the step's records go.
func (c *Context) Output() Output { return c.abilities.Output }

// Moment returns that of the record or timer at hand. Emitted records get it too.
func (c *Context) Moment() Moment { return c.moment }

// SetTimestamp gives the records that are emitted next another timestamp.
func (c *Context) SetTimestamp(millis int64) { c.moment.Timestamp = millis }

// Watermark returns the event time up to which timers have fired.
func (c *Context) Watermark() int64 { return c.watermark }

// KnownTime is the watermark as a user's function sees it: that of the record at
// hand, which is the same at any parallelism.
func (c *Context) KnownTime() int64 { return max(c.watermark, c.moment.Mark) }

// Horizon returns the watermark that event time is on its way to.
func (c *Context) Horizon() int64 { return c.horizon }

// SetWatermark is called before each timer of event time fires, and after the last.
func (c *Context) SetWatermark(watermark, horizon int64) { c.watermark, c.horizon = watermark, horizon }

// Now returns the processing time, in milliseconds.
func (c *Context) Now() int64 { return c.info.Job.Clock.Now().UnixMilli() }

// Focus makes a key, or state.None, and a moment the ones at hand.
func (c *Context) Focus(key int32, moment Moment) { c.keys.current, c.moment = key, moment }

// Local returns the place where a function keeps what belongs to its subtask.
func (c *Context) Local() *any { return &c.local }

// Failure returns the first misuse of the context.
func (c *Context) Failure() error { return c.failure }

// Fail records a misuse, which fails the job when the function returns.
func (c *Context) Fail(hint, format string, args ...any) {
	if c.failure == nil {
		c.failure = diag.Errorf(diag.Span{}, diag.Invalid, format, args...).Hintf("%s", hint)
	}
}

// EmitSide sends a user's record to a side output.
func (c *Context) EmitSide(tag Tag, record any) {
	switch output := c.abilities.Output; {
	case output == nil:
		c.Fail("emit it from Map, FlatMap or Process", "this function has no side outputs")
	case tag.Type == nil:
		c.Fail("make one with stream.NewOutputTag(name, Record{})", "the output tag has no type")
	case reflect.TypeOf(record) != tag.Type:
		c.Fail("give the tag an example of the right type", "the side output %q takes %s, not %s",
			tag.Name, gotype.Name(tag.Type), gotype.Name(reflect.TypeOf(record)))
	case !output.EmitSide(tag, record):
		output.Drop(account.Filtered, 1, record)
	}
}

// Position returns where a restored source resumes, or "".
func (c *Context) Position() string { return c.abilities.Position }

// SetPosition tells that a source would go on from here with its next record.
func (c *Context) SetPosition(position string) {
	switch {
	case c.abilities.SetPosition == nil:
		c.Fail("call it in the function of AddSource or FromSource", "only a source has a position")
	case position == "":
		c.Fail("the empty one stands for a fresh start", "a position cannot be empty")
	default:
		c.abilities.SetPosition(position)
	}
}
