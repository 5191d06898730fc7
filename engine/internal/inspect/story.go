package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/insight"
)

// story tells the scene: what came, what fired, where rows stopped, and what reached the result.
func (n *narrator) story() string {
	s := &n.scene
	var sentences []string
	stops := n.stops()
	switch {
	case s.row != "" && len(stops) > 0 && stops[0].subject == s.subject() && len(s.changes) == 0:
		sentences, stops = []string{stops[0].String()}, stops[1:]
	case s.row != "":
		sentences = []string{s.subject() + " arrives"}
	case s.events&insight.Watermark != 0 && s.cause == raisedByHand:
		sentences = []string{"you move the watermark to " + n.time(n.watermark)}
	case s.events&insight.Watermark != 0:
		sentences = []string{"the watermark moves to " + n.time(n.watermark)}
	case s.events&insight.End != 0 && slices.ContainsFunc(n.steps, makesTime):
		sentences = []string{"the input ends, and with it event time"}
	case s.events&insight.End != 0:
		sentences = []string{"the input ends"}
	case s.cause != "":
		sentences = []string{s.cause + " has come"}
	case n.made+len(n.cut) == 0:
		sentences = []string{"nothing has been read yet"}
	}
	sentences = append(sentences, listSome(s.firings, "more fire")...)
	told := make([]string, len(stops))
	for i, stop := range stops {
		told[i] = stop.String()
	}
	sentences = slices.Concat(sentences, listSome(told, "more rows go no further"), n.outcome())
	for i, sentence := range sentences {
		sentences[i] = strings.ToUpper(sentence[:1]) + sentence[1:] + "."
	}
	return strings.Join(sentences, " ")
}

func listSome(items []string, more string) []string {
	if len(items) > samplesShown+1 {
		return append(slices.Clone(items[:samplesShown]), fmt.Sprint(len(items)-samplesShown, " ", more))
	}
	return items
}

// stop tells of a row that went no further.
type stop struct{ subject, does string }

func (s stop) String() string { return s.subject + " " + s.does }

func (n *narrator) stops() (stops []stop) {
	for _, step := range n.steps[:len(n.steps)-1] {
		r := n.scene.roles[step]
		if r == nil {
			continue
		}
		stops = append(stops, r.late...)
		for _, drop := range r.drops {
			subject := "a row"
			if r.taken == 1 && drop.Rows == 1 && r.given == 0 {
				subject = n.scene.subject()
			}
			switch {
			case drop.Reason == account.Late && r.late != nil:
			case drop.Reason == account.Diverted:
				stops = append(stops, stop{step.Name(), "sends " + rows(drop.Rows) + " to its side output for late ones"})
			case drop.Rows > 1:
				stops = append(stops, stop{step.Name(), "drops " + rows(drop.Rows) + ": " + string(drop.Reason)})
			default:
				stops = append(stops, stop{subject, dropStory(step, drop)})
			}
		}
		if r.taken > 0 && r.given == 0 && r.drops == nil && n.scene.row != "" {
			stops = append(stops, stop{n.scene.subject(), n.keptStory(step, r)})
		}
	}
	return stops
}

func dropStory(step *physical.Step, drop account.Drop) string {
	switch drop.Reason {
	case account.Late:
		return "is late"
	case account.Filtered:
		return "is dropped by " + title(step)
	case account.Unmatched:
		return "finds no partner in " + step.Name() + ", and is dropped"
	case account.BeyondLimit:
		return "falls outside the rows that " + step.Name() + " keeps"
	case account.Malformed:
		return strings.TrimSuffix("is malformed, and skipped: "+strings.Join(drop.Samples, "; "), ": ")
	case account.NullField:
		return "gets NULL for a field that cannot be read"
	case account.Absent:
		return "takes back what " + step.Name() + " has never had, and is ignored"
	case account.Unfired:
		return "is left in a window that never fires"
	default:
		return "is dropped by " + step.Name() + ": " + string(drop.Reason)
	}
}

func (n *narrator) keptStory(step *physical.Step, r *role) string {
	window := windowOfStep(step.Node)
	overlaps := r.taken > 1 || window != nil && window.Size > window.Slide || strings.HasPrefix(step.Node.Windows(), "sliding")
	_, aggregates := step.Node.Op.(*plan.Aggregate)
	switch {
	case r.overdue:
		return "is behind the watermark, and waits in " + step.Name() + " to be judged"
	case r.window != "" && step.Merges:
		return "waits for its turn in " + step.Name() + ", and is bound for the window " + r.window
	case r.window != "" && (window != nil && window.Kind == plan.Session || strings.HasPrefix(step.Node.Windows(), "session")):
		return "goes into a session, which stays open until " + r.window[strings.Index(r.window, "–")+len("–"):] + " at least"
	case r.window != "" && overlaps:
		return "goes into the open windows that hold its time, up to " + r.window
	case r.window != "":
		return "goes into the window " + r.window
	case step.Strategy == physical.HashJoin:
		return "is held by " + step.Name() + ", for the other side to look up"
	case len(keyColumns(step, 0)) > 0:
		return "has no partner so far, and waits in " + step.Name()
	case aggregates && step.Strategy != physical.RunningAggregate:
		return "is added to its group, whose result comes when the input ends"
	case aggregates:
		return "is added to its group, whose result stays as it is"
	case len(n.state[step]) == 0:
		return "goes into " + step.Name() + ", which emits nothing for it"
	default:
		return "goes into the state of " + step.Name()
	}
}

func (n *narrator) outcome() []string {
	if changes := n.scene.changes; len(changes) > 1 && n.scene.events&insight.Retraction == 0 {
		return []string{"the result gets " + rows(int64(len(changes)))}
	}
	var sentences []string
	spell := func(c insight.Change) string {
		return insight.Shorten("("+strings.Join(c.Cells, ", ")+")", longestCell)
	}
	for changes := n.scene.changes; len(changes) > 0; changes = changes[1:] {
		switch c := changes[0]; {
		case c.Kind == "-U" && len(changes) > 1 && changes[1].Kind == "+U":
			sentences, changes = append(sentences, fmt.Sprintf("the result's %s, from step %d, becomes %s", spell(c), c.TakesBack, spell(changes[1]))), changes[1:]
		case c.Retracts():
			sentences = append(sentences, fmt.Sprintf("the result's %s, from step %d, is taken back", spell(c), c.TakesBack))
		default:
			sentences = append(sentences, "the result gets "+spell(c))
		}
	}
	return listSome(sentences, "more rows of it change")
}
