// Package opt decides how a logical plan runs, and rewrites it to do less work.
package opt

import (
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/plan"
)

// Query is a plan whose runtime mode is known.
type Query struct {
	Root      *plan.Node
	Streaming bool
	// KeepsTime is set if something beyond Root follows its watermarks.
	KeepsTime bool
	// Origin is what the query was settled from, for whoever did so.
	Origin any
}

// Updating reports whether the query makes other changes than inserts.
func (q Query) Updating() bool { return q.Streaming && q.Root.Updating }

// Settle chooses the mode of a plan, and checks that it can run in it.
func Settle(root *plan.Node, mode config.Mode) (Query, error) {
	q := Query{Root: root, Streaming: mode == config.Streaming || mode == config.Automatic && hasStream(root)}
	if !q.Streaming {
		return q, checkEach(root, checkBatch)
	}
	if mode == config.Automatic {
		q.Root = sortFinishedTable(q.Root)
	}
	var err error
	if q.Root, err = settleTime(markOnce(q.Root)[0]); err != nil {
		return q, err
	}
	return q, checkEach(q.Root, checkStreaming)
}

func checkEach(root *plan.Node, check func(*plan.Node) error) (err error) {
	plan.WalkUnsettled(func(n *plan.Node) {
		if err == nil {
			err = check(n)
		}
	}, root)
	return err
}

func hasStream(root *plan.Node) (found bool) {
	plan.WalkUnsettled(func(n *plan.Node) {
		switch op := n.Op.(type) {
		case *plan.Scan:
			found = found || n.Unbounded || n.Updating || op.Watermark != nil
		case *plan.Interpret:
			found = true
		}
	}, root)
	return found || root.Unbounded
}

// sortFinishedTable lets a final ORDER BY over bounded streams wait for the end.
func sortFinishedTable(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Sink, *plan.Project:
		return n.With(sortFinishedTable(n.Inputs[0]))
	case *plan.Sort:
		input := n.Inputs[0]
		if len(op.Keys) == 0 || input.Unbounded {
			return n
		}
		if input.Updating {
			input = plan.New(n.Span, &plan.Fold{}, input)
		}
		return plan.New(n.Span, &plan.Sort{Keys: op.Keys, Offset: op.Offset, Limit: op.Limit, Final: true}, input)
	default:
		return n
	}
}
