package plan

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/expr"
)

// Lookup joins each row with those that an outside table holds for its key at
// that moment. Its rows have the input's columns, and then the table's.
type Lookup struct {
	// Scan describes the table, whose source is a connector.Keyed. Columns
	// computes the table's columns from the scan's.
	Scan    *Scan
	Columns *Project
	// Keys pairs columns of the input with columns of the scan.
	Keys []JoinKey
	// Condition is over the joined row.
	Condition *expr.Expr
	// Outer keeps a row without a match.
	Outer bool
}

// Name implements Op.
func (l *Lookup) Name() string {
	if l.Outer {
		return "LeftLookupJoin"
	}
	return "LookupJoin"
}

// Detail implements Op.
func (l *Lookup) Detail(inputs []*Node) string {
	var keys []string
	for _, key := range l.Keys {
		keys = append(keys, l.Scan.fields()[key.Columns[Right]].Name)
	}
	return l.Scan.Table + " by " + strings.Join(keys, ", ") + " on " + l.Condition.Format(slices.Concat(inputs[0].Names(), l.Columns.Names))
}

// A row goes on at once, so its event time stays one.
func (l *Lookup) derive(n *Node) {
	n.Columns = slices.Clone(n.Inputs[0].Columns)
	for i, e := range l.Columns.Exprs {
		n.Columns = append(n.Columns, Column{Name: l.Columns.Names[i], Type: e.Type.WithNullable(l.Outer || !e.Type.NotNull)})
	}
}
