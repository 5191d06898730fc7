package flow

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

// Layer returns the environment of a table environment that belongs to e. Its
// settings lie over e's, unless e was given ones to share. Its sinks wait for
// e's Execute.
func (e *Env) Layer() *Env {
	if e.Host.Config != nil {
		return e
	}
	layer := NewEnv(e.Batch, nil)
	layer.Host, layer.Config, layer.owner, layer.output.w = e.Host, e.Config.Layer(), e.Owner(), &e.output
	return layer
}

// starterOf returns the environment by whose settings a job of some sinks runs: as
// in Flink, those of a table environment count for the whole job that its inserts are in.
func (e *Env) starterOf(sinks []*Sink) (*Env, error) {
	starter := e
	for _, sink := range sinks {
		switch layer := sink.flow.Env; {
		case layer.owner == nil:
		case starter == e:
			starter = layer
		case !starter.Config.AgreesWith(layer.Config):
			return nil, diag.Errorf(e.Host.Site(), diag.Invalid, "this job has inserts of two table environments whose settings differ").
				Hintf("call Execute after the inserts of each")
		}
	}
	if starter == e || !slices.ContainsFunc(sinks, func(sink *Sink) bool { return sink.flow.Env.owner == nil }) {
		return starter, nil
	}
	starter = starter.Layer() // each insert has its mode already, and streams keep theirs
	return starter, starter.Config.Set(config.ModeKey, string(e.Config.Settings().Mode))
}

// Owner returns the stream or batch environment that e is, or is a layer over.
func (e *Env) Owner() *Env {
	if e.owner != nil {
		return e.owner
	}
	return e
}
