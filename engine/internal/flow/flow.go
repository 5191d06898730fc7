package flow

import (
	"reflect"

	"github.com/runnel/runnel/engine/internal/config"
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
}

// Handle is embedded by the public types that stand for a flow. Only the engine
// can open it.
type Handle struct{ flow Flow }

// Handle returns f's handle.
func (f Flow) Handle() Handle { return Handle{f} }

func (h Handle) open() Flow { return h.flow }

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

// Then returns f followed by the step that build gives, placed at the user's
// call. If f has a mistake, that is the result.
func (f Flow) Then(build func() (plan.Op, error)) Flow {
	if f.Err != nil {
		return f
	}
	site := f.Env.Host.Site()
	op, err := build()
	switch {
	case err != nil:
		f.Node, f.Err = nil, diag.At(site, diag.Invalid, err)
	case f.Node == nil:
		f.Node = plan.New(site, op)
	default:
		f.Node = plan.New(site, op, f.Node)
	}
	return f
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
	return opt.Settle(f.Node, mode)
}
