package bind

import (
	"slices"

	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

func isJoinHint(hint syntax.Hint) bool {
	return slices.Contains([]string{plan.BroadcastHint, plan.ShuffleHashHint, plan.ShuffleMergeHint, plan.NestLoopHint}, hint.Name)
}

// joinHint returns the first hint that names a side which is one table.
func (b Binder) joinHint(sides ...scope) plan.JoinHint {
	for _, hint := range b.joinHints {
		for _, table := range hint.Args {
			for side, s := range sides {
				if _, ok := s.of(table); ok && len(s.tables()) == 1 {
					return plan.JoinHint{Name: hint.Name, Side: side}
				}
			}
		}
	}
	return plan.JoinHint{}
}

func (b Binder) checkJoinHints(from scope) error {
	for _, hint := range b.joinHints {
		if len(hint.Args) == 0 {
			return diag.Errorf(hint.Span(), diag.Invalid, "%s takes the names of tables", hint.Name).Hintf("write %s(orders)", hint.Name)
		}
		for _, table := range hint.Args {
			if _, ok := from.of(table); !ok {
				return from.noTable(syntax.Ident{Place: hint.Place, Name: table})
			}
		}
	}
	return nil
}
