package flow

// Layer returns the environment of a table environment that belongs to e. Its
// settings lie over e's, unless e was given ones to share. Its sinks wait for
// e's Execute.
func (e *Env) Layer() *Env {
	if e.Host.Config != nil {
		return e
	}
	layer := NewEnv(e.Batch, nil)
	layer.Host, layer.Config, layer.owner, layer.output.w = e.Host, e.Config.Layer(), e, &e.output
	return layer
}

// Owner returns the stream or batch environment that e is, or is a layer over.
func (e *Env) Owner() *Env {
	if e.owner != nil {
		return e.owner
	}
	return e
}
