package flow

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/opt"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/diag"
)

// Flow is a stream, a data set or a table: a plan, or the first mistake that
// was made in building it.
type Flow struct {
	Env  *Env
	Node *plan.Node
	Err  error
	// IsTable is set if the flow was built with SQL, and not from Go records.
	IsTable bool
	// Tuned is the step that Name or SetParallelism would apply to, or nil.
	Tuned *plan.Node
	// Keyed is Node with a key, if the next step is to read it by one. Order then
	// sorts the records of each key.
	Keyed *plan.Node
	Order gofn.Order
	// made is nil for a table.
	made *call
}

// Handle is embedded by the public types that stand for a flow. Only the engine
// can open it.
type Handle struct{ flow Flow }

// Handle returns f's handle.
func (f Flow) Handle() Handle { return Handle{f} }

func (h Handle) open() Flow { return h.flow }

func (h *Handle) hold(f Flow) { h.flow = f }

// As returns a new value of a public type that stands for f.
func As[T any, P interface {
	*T
	hold(Flow)
}](f Flow) *T {
	public := new(T)
	P(public).hold(f)
	return public
}

// Holder is a type that embeds a Handle.
type Holder interface{ open() Flow }

// Of returns the flow behind a public value.
func Of(public Holder) Flow {
	if v := reflect.ValueOf(public); v.IsValid() && (v.Kind() != reflect.Pointer || !v.IsNil()) && public.open().Env != nil {
		return public.open()
	}
	return Flow{Env: NewEnv(false, nil), Err: diag.Errorf(diag.Span{}, diag.Invalid, "this stream or table is nil").
		Hintf("get one from an environment")}
}

// Then returns f, and any others, followed by the step that build gives, placed
// at the user's call. If one of them has a mistake, that is the result.
func (f Flow) Then(build func() (plan.Op, error), others ...Flow) Flow {
	next := Flow{Env: f.Env, IsTable: f.IsTable}
	var inputs []*plan.Node
	for _, input := range append([]Flow{f}, others...) {
		if next.Err = cmp.Or(next.Err, input.Err); input.Node != nil {
			inputs = append(inputs, input.Node)
		}
	}
	next.Err = next.attempt(func() error {
		if slices.ContainsFunc(others, func(other Flow) bool { return other.Env.Owner() != f.Env.Owner() }) {
			return mistake("build both from one environment", "these come from two different environments, and cannot be combined")
		}
		op, err := build()
		if err == nil {
			next.Node = plan.New(f.Env.Host.Site(), op, inputs...)
		}
		return err
	})
	if next.Err == nil && next.Node.Tuning() != nil {
		next.Tuned = next.Node
	}
	return next
}

// attempt returns f's mistake, or else that of check, placed at the user's call.
func (f Flow) attempt(check func() error) error {
	if f.Err != nil {
		return f.Err
	}
	return diag.At(f.Env.Host.Site(), diag.Invalid, check())
}

func mistake(hint, format string, args ...any) error {
	return diag.Errorf(diag.Span{}, diag.Invalid, format, args...).Hintf("%s", hint)
}

// Settle chooses the flow's runtime mode by the settings as they are now.
func (f Flow) Settle() (opt.Query, error) {
	if f.Err != nil {
		return opt.Query{}, f.Err
	}
	mode := f.Env.Config.Settings().Mode
	switch {
	case f.Env.Batch:
		mode = config.Batch
	case mode == config.Automatic && !f.IsTable:
		mode = config.Streaming
	}
	q, err := opt.Settle(f.Node, mode)
	q.Origin = f
	return q, err
}
