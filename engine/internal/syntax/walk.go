package syntax

// Walk calls visit for e and then, if that returns true, walks each of e's
// children. It does not enter the queries within an expression.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	for _, child := range children(e) {
		Walk(child, visit)
	}
}

// children returns the expressions directly within e, in a new slice. Those of
// a call include its filter and its window. Those of a nested query belong to
// another scope and are left out.
func children(e Expr) []Expr {
	var children exprList
	switch e := e.(type) {
	case *Call:
		children.add(e.Args...)
		children.addKeys(e.WithinGroup)
		children.add(e.Filter)
		children.addWindow(e.Over)
	case *Case:
		children.add(e.Operand)
		for _, when := range e.Whens {
			children.add(when.Cond, when.Result)
		}
		children.add(e.Else)
	case *Cast:
		children.add(e.Expr)
	case *Field:
		children.add(e.Expr)
	case *Between:
		children.add(e.Expr, e.Low, e.High)
	case *InList:
		children.add(e.Expr)
		children.add(e.List...)
	case *InQuery:
		children.add(e.Expr)
	case *Quantified:
		children.add(e.Expr)
	}
	return children
}

// exprList collects the expressions that are not nil.
type exprList []Expr

func (l *exprList) add(exprs ...Expr) {
	for _, e := range exprs {
		if e != nil {
			*l = append(*l, e)
		}
	}
}

func (l *exprList) addKeys(keys []OrderItem) {
	for _, key := range keys {
		l.add(key.Expr)
	}
}

func (l *exprList) addWindow(w *Window) {
	if w == nil {
		return
	}
	l.add(w.PartitionBy...)
	l.addKeys(w.OrderBy)
	if w.Frame != nil {
		l.add(w.Frame.Start.Offset, w.Frame.End.Offset)
	}
}
