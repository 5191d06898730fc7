package expr

// Unretyped returns e without the casts around it that change no value.
func (e *Expr) Unretyped() *Expr {
	for e.Op == OpRetype {
		e = e.Args[0]
	}
	return e
}
