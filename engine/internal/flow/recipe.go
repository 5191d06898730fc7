package flow

import (
	"reflect"
	"slices"

	"github.com/runnel/runnel/engine/internal/connector/filesystem"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/source"
	"github.com/runnel/runnel/internal/diag"
)

// A plan holds closures, and so cannot travel. Its recipe does: the calls that
// built it, which a worker makes again.

// call is how a flow was made.
type call struct {
	// function is a method expression that returns the flow.
	function  any
	arguments []any
	site      diag.Span
	settings  map[string]string
}

// madeBy is deferred by each method that adds steps, so the outermost one stands.
// Methods that only tune a step, or fill in a Pair or Windows, need not call it.
func (f *Flow) madeBy(function any, arguments ...any) {
	if f.Err == nil {
		f.made = &call{function, arguments, f.Env.Host.Site(), f.Env.Config.ForWorker()}
	}
}

// localPath is an argument that names a file or folder.
type localPath string

// mapArgument returns an argument with other flows and another environment.
func mapArgument(argument any, e *Env, change func(Flow) Flow) any {
	pair := func(p Pair) Pair {
		p.Inputs = [2]Flow{change(p.Inputs[0]), change(p.Inputs[1])}
		return p
	}
	switch a := argument.(type) {
	case *Env:
		return e
	case Files:
		a.Env = e
		return a
	case Flow:
		return change(a)
	case []Flow:
		changed := make([]Flow, len(a))
		for i, f := range a {
			changed[i] = change(f)
		}
		return changed
	case Pair:
		return pair(a)
	case Windows:
		if a.Flow = change(a.Flow); a.pair != nil {
			a.pair = new(pair(*a.pair))
		}
		return a
	default:
		return argument
	}
}

// recipe is calls in an order in which they can be made. The flows among their
// arguments are empty but for the earlier call that made them.
type recipe struct {
	calls    []*call
	portable map[*call]*call
	paths    []string
	err      error
}

// add returns the call that stands for f in the recipe.
func (r *recipe) add(f Flow) *call {
	if f.made == nil && r.err == nil {
		r.err = errMixed(f.Node.Span)
	}
	if known := r.portable[f.made]; known != nil || r.err != nil {
		return known
	}
	c := *f.made
	c.arguments = slices.Clone(c.arguments)
	for i, argument := range c.arguments {
		argument = mapArgument(argument, nil, func(input Flow) Flow { return Flow{made: r.add(input)} })
		if r.err == nil {
			c.arguments[i], r.err = r.pin(argument, c.site)
		}
	}
	r.calls, r.portable[f.made] = append(r.calls, &c), &c
	return &c
}

func errMixed(site diag.Span) error {
	return diag.Errorf(site, diag.Unsupported, "a job that has both tables and Go records cannot run on a cluster").
		Hintf("let one job write files that the other reads; or use RegisterFunction, to stay with tables; or run it locally")
}

// pin makes a path mean the same files in every worker, however late it starts.
func (r *recipe) pin(argument any, site diag.Span) (_ any, err error) {
	switch a := argument.(type) {
	case localPath:
		path, err := filesystem.ForOtherProcess(string(a), site)
		r.paths = append(r.paths, path)
		return localPath(path), err
	case Files:
		if a.Path, err = filesystem.ForOtherProcess(a.Path, site); err == nil && !a.Watched {
			a.listing = &source.Listing{}
			a.listing.Names, a.listing.Sizes, err = filesystem.List(a.Path, site)
		}
		r.paths = append(r.paths, a.Path)
		return a, err
	default:
		return argument, nil
	}
}

// replay makes a recipe's calls in an environment of its own.
type replay struct {
	env  *Env
	site diag.Span
	made map[*call]Flow
}

func newReplay(batch bool) *replay {
	r := &replay{env: NewEnv(batch, nil), made: map[*call]Flow{}}
	r.env.Host.Site = func() diag.Span { return r.site }
	return r
}

func (r *replay) flow(c *call) Flow {
	if f, done := r.made[c]; done {
		return f
	}
	function := reflect.ValueOf(c.function)
	in := make([]reflect.Value, len(c.arguments))
	for i, argument := range c.arguments {
		if in[i] = reflect.Zero(function.Type().In(i)); argument != nil {
			in[i] = reflect.ValueOf(mapArgument(argument, r.env, func(input Flow) Flow { return r.flow(input.made) }))
		}
	}
	r.site = c.site
	r.env.Config.Adopt(c.settings)
	r.made[c] = function.Call(in)[0].Interface().(Flow)
	return r.made[c]
}

// tuningsOf lists how the steps that lead to sinks are tuned. Any flow that shares a
// step may tune it at any time, so this travels in place of those calls.
func tuningsOf(sinks []*plan.Node) (tunings []*plan.Tuning) {
	plan.Walk(func(n *plan.Node) {
		if t := n.Tuning(); t != nil {
			tunings = append(tunings, t)
		}
	}, sinks...)
	return tunings
}
