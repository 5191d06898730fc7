package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/gofn"
	"github.com/runnel/runnel/engine/internal/local"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/task"
	"github.com/runnel/runnel/internal/diagram"
	"github.com/runnel/runnel/internal/insight"
)

// stateRowsShown is how many rows of each table of state a frame has.
const stateRowsShown = 8

// narrator observes a job that reads one row at a time, and makes frames of what it sees.
type narrator struct {
	blind
	*speller
	steps, scans []*physical.Step
	columns      []string
	job          *local.Job
	times        eventTimes
	// byHand is set while the user's own row passes.
	byHand bool

	scene scene
	// cut holds the turn's frames before the scene. Made counts all before those.
	cut  []*insight.Frame
	made int

	// arrivals lists the rows with event times, and subjects tells how a story names each.
	arrivals arrivals
	subjects []string

	rowsRead  map[stepAndSplit]int64
	dropped   map[stepAndReason]int64
	state     map[*physical.Step][]*insight.State
	watermark int64
	// addedBy lists, for each row of the result, the frames that added its copies.
	addedBy map[string][]int
}

type stepAndSplit struct {
	step  *physical.Step
	split string
}

type stepAndReason struct {
	step   *physical.Step
	reason account.Reason
}

// scene is what has happened since the last frame.
type scene struct {
	// cause names the input, and row spells it if it is one.
	cause, row string
	input      []insight.Value
	events     insight.Events
	// advancing is set once a watermark is on its way.
	advancing bool
	roles     map[*physical.Step]*role
	// firings tells of the windows and timers that have fired.
	firings []string
	changes []insight.Change
}

func (s *scene) subject() string {
	if s.row == "" {
		return "a row"
	}
	return s.cause + ", " + s.row + ","
}

// role is what one step has done in a scene.
type role struct {
	taken, given int
	// first spells the first row that it gave.
	first string
	// window is that of the last row that it took, and overdue is set if that came after its deadline.
	window  string
	overdue bool
	// late tells of the rows that it has dropped for that.
	late  []stop
	drops []account.Drop
}

func newNarrator(steps []*physical.Step, zone *time.Location) *narrator {
	n := &narrator{
		speller: newSpeller(steps, zone), steps: steps, columns: namesOf(steps[len(steps)-1].Node.Inputs[0]), times: eventTimes{}, watermark: batch.NoWatermark,
		rowsRead: map[stepAndSplit]int64{}, dropped: map[stepAndReason]int64{}, state: map[*physical.Step][]*insight.State{}, addedBy: map[string][]int{},
	}
	n.scans = slices.DeleteFunc(slices.Clone(steps), func(step *physical.Step) bool { return len(step.Inputs) > 0 })
	return n
}

// sourceName numbers the Go sources that go by one name.
func (n *narrator) sourceName(scan *physical.Step) string {
	nameOf := func(s *physical.Step) string { return cmp.Or(s.Tuning.Label, sourceOf(s)) }
	namesakes := slices.DeleteFunc(slices.Clone(n.scans), func(other *physical.Step) bool { return nameOf(other) != nameOf(scan) })
	if len(namesakes) > 1 && (scan.Node.HasRecords() || nameOf(scan) == "VALUES") {
		return fmt.Sprint(nameOf(scan), " ", slices.Index(namesakes, scan)+1)
	}
	return nameOf(scan)
}

func (n *narrator) roleOf(step *physical.Step) *role {
	if n.scene.roles == nil {
		n.scene.roles = map[*physical.Step]*role{}
	}
	if n.scene.roles[step] == nil {
		n.scene.roles[step] = &role{}
	}
	return n.scene.roles[step]
}

func (n *narrator) Read(scan *physical.Step, split string, b *batch.Batch) {
	if n.scene.row != "" || n.scene.advancing { // a typed row goes to each scan of its table
		n.endScene()
	}
	i := b.Rows()[0]
	if n.scene.cause = "your row"; !n.byHand {
		from := stepAndSplit{scan, split}
		if n.rowsRead[from]++; len(scan.Splits) == 1 {
			split = n.sourceName(scan)
		}
		n.scene.cause = fmt.Sprintf("row %s of %s", insight.Number(n.rowsRead[from]), split)
	}
	n.scene.row, n.scene.events = n.row(b, i), n.scene.events|insight.Record
	if b.Kind(i) != batch.Insert {
		n.scene.row = b.Kind(i).String() + " " + n.scene.row
	}
	for c, value := range n.values(b, i) {
		n.scene.input = append(n.scene.input, insight.Value{Name: namesOf(scan.Node)[c], Text: value})
	}
}

func (n *narrator) Stamped(step *physical.Step, _ string, b *batch.Batch, _ int64) {
	if times := n.times.of(step, b); times != nil {
		i := b.Rows()[0]
		n.time(times[i]) // the first row's day is the one to leave out
		n.arrivals.add(n.speller, b, i, times[i])
		n.subjects = append(n.subjects, n.scene.subject())
	}
}

func (n *narrator) Drained(scan *physical.Step, split string) {
	if n.scene.row != "" {
		n.endScene()
	}
	if n.scene.cause = "the end of " + n.sourceName(scan); len(scan.Splits) > 1 {
		n.scene.cause = "the end of " + split
	}
}

func (n *narrator) Pushed(step *physical.Step, _ int, b *batch.Batch) {
	r := n.roleOf(step)
	r.taken += b.Len()
	if _, isResult := step.Node.Op.(*plan.Sink); isResult {
		n.noteChanges(b)
	} else if step.Streaming && step.Node.WaitsForWatermark() || step.Node.Windows() != "" {
		i := b.Rows()[0]
		d, ok := deadlineOf(step, b, i)
		if r.overdue = ok && d.mark <= b.Mark(i) && (d.hasWindow || d.mark < b.Mark(i)); d.hasWindow {
			r.window = n.window(d.window)
		}
	}
}

func (n *narrator) noteChanges(b *batch.Batch) {
	for _, i := range b.Rows() {
		change := insight.Change{Kind: b.Kind(i).String(), Cells: n.values(b, i)}
		key := strings.Join(change.Cells, "\x00")
		if frames := n.addedBy[key]; !change.Retracts() {
			n.addedBy[key] = append(frames, n.made+len(n.cut))
		} else if n.scene.events |= insight.Retraction; len(frames) > 0 {
			change.TakesBack, n.addedBy[key] = frames[0], frames[1:]
		}
		n.scene.changes, n.scene.events = append(n.scene.changes, change), n.scene.events|insight.Output
	}
}

func (n *narrator) Emitted(step *physical.Step, b *batch.Batch) {
	r := n.roleOf(step)
	for _, i := range b.Rows() {
		if r.given++; r.given == 1 && step.Updating {
			r.first = b.Kind(i).String() + " " + n.row(b, i)
		} else if r.given == 1 {
			r.first = n.row(b, i)
		}
		if span, window := windowAt(step.Node, b, i); window != nil && firesWindows(step) {
			n.fired("the window " + n.window(span) + " fires")
		}
	}
}

func (n *narrator) fired(text string) {
	if n.scene.events |= insight.Timer; !slices.Contains(n.scene.firings, text) {
		n.scene.firings = append(n.scene.firings, text)
	}
}

// Advancing ends the scene of a row, so that what its watermark does is seen apart.
func (n *narrator) Advancing(step *physical.Step, _ int64) {
	if !makesTime(step) || n.scene.advancing || n.job == nil {
		return
	}
	cause := n.scene.cause
	if n.scene.row != "" {
		n.endScene()
	}
	n.scene.cause, n.scene.advancing = cause, true
}

func (n *narrator) Watcher(step *physical.Step) operator.Watcher {
	return watcher{
		late: func(b *batch.Batch, i int32) {
			d, _ := deadlineOf(step, b, i)
			late := stop{subject: n.scene.subject(), does: "is late: it came at watermark " + n.time(b.Mark(i))}
			if at := n.arrivals.markLate(d, b.Mark(i)); at >= 0 {
				late.subject = n.subjects[at]
			}
			if d.hasWindow {
				late.does += ", when its window " + n.window(d.window) + " had closed"
			}
			n.roleOf(step).late = append(n.roleOf(step).late, late)
		},
		timer: func(timer task.Timer, key any) {
			n.roleOf(step)
			n.fired(fmt.Sprintf("the timer of %s for %s fires", gofn.Show(key), n.time(timer.Time)))
		},
		fired: func(window task.Span, early, late bool) {
			switch n.roleOf(step); {
			case window == task.Span{}:
				n.fired("a window fires")
			case early:
				n.fired("the window " + n.window(window) + " fires early")
			case late:
				n.fired("the window " + n.window(window) + " fires again")
			default:
				n.fired("the window " + n.window(window) + " fires")
			}
		},
	}
}

// endTurn returns the frames of a turn. The first turn has one, of the job as it starts.
func (n *narrator) endTurn(job *local.Job) []*insight.Frame {
	n.job = job
	n.endScene()
	frames := n.cut
	n.cut, n.made = nil, n.made+len(frames)
	return frames
}

func (n *narrator) endJob(job *local.Job) []*insight.Frame {
	n.scene.events |= insight.End
	return n.endTurn(job)
}

// endScene makes a frame, unless nothing has happened.
func (n *narrator) endScene() {
	defer func() { n.scene = scene{} }()
	n.noteDrops()
	s := &n.scene
	if watermark, ok := jobWatermark(n.job); ok && watermark > n.watermark && s.advancing {
		n.watermark, s.events = watermark, s.events|insight.Watermark
	}
	if isFirst := n.made+len(n.cut) == 0; s.events == 0 && len(s.roles) == 0 && !isFirst {
		return
	}
	frame := &insight.Frame{Events: s.events, Input: s.input, Changes: s.changes}
	if isKnown(n.watermark) {
		frame.Watermark = n.time(n.watermark)
	}
	for i := range frame.Changes {
		frame.Changes[i].Cause = cmp.Or(s.cause, "the clock")
	}
	// A watermark that has changed nothing is told with the row that moved it.
	if last := len(n.cut) - 1; last >= 0 && s.events == insight.Watermark && len(s.roles) == 0 {
		n.cut[last].Story += " The watermark moves to " + frame.Watermark + "."
		n.cut[last].Events, n.cut[last].Watermark = n.cut[last].Events|insight.Watermark, frame.Watermark
		n.cut[last].State = n.listState()
		return
	}
	frame.State = n.listState()
	frame.Story, frame.Graph, n.cut = n.story(), n.graph(), append(n.cut, frame)
}

func (n *narrator) noteDrops() {
	for _, books := range n.job.Accounts() {
		for _, drop := range books.Drops {
			key := stepAndReason{books.Step, drop.Reason}
			if before := n.dropped[key]; drop.Rows > before {
				n.dropped[key], drop.Rows, drop.Samples = drop.Rows, drop.Rows-before, drop.Samples[min(int(before), len(drop.Samples)):]
				n.roleOf(books.Step).drops = append(n.roleOf(books.Step).drops, drop)
				if n.scene.events |= insight.Dropped; drop.Reason == account.Late || drop.Reason == account.Diverted {
					n.scene.events |= insight.Late
				}
			}
		}
	}
}

// listState shares what has not changed with the frames before.
func (n *narrator) listState() (all []*insight.State) {
	now := map[*physical.Step][]*insight.State{}
	n.job.Stages(func(stage local.Stage) {
		if !stage.Ended {
			now[stage.Step] = append(now[stage.Step], n.stateOf(stage, n.stepName(stage.Step), stateRowsShown)...)
		}
	})
	for _, step := range n.steps {
		if !slices.EqualFunc(now[step], n.state[step], sameState) {
			n.state[step] = now[step]
		}
		all = append(all, n.state[step]...)
	}
	return all
}

// stepName adds what a step does if another has its name.
func (n *narrator) stepName(step *physical.Step) string {
	if slices.ContainsFunc(n.steps, func(other *physical.Step) bool { return other != step && other.Name() == step.Name() }) {
		return insight.Shorten(title(step), longestCell)
	}
	return step.Name()
}

func sameState(a, b *insight.State) bool {
	return a.Name == b.Name && a.Total == b.Total && slices.EqualFunc(a.Rows, b.Rows, slices.Equal)
}

func (n *narrator) graph() *diagram.Plan {
	p, steps := graphOf(n.steps)
	for id, step := range steps {
		if r := n.scene.roles[step]; r != nil {
			p.Nodes[id].Active = true
			if text := r.summary(id == len(steps)-1); text != "" {
				p.Nodes[id].Properties = []diagram.Property{{Name: "did", Text: text}}
			}
		}
	}
	return p
}

func (r *role) summary(isResult bool) string {
	var parts []string
	for _, drop := range r.drops {
		parts = append(parts, insight.Number(drop.Rows)+" "+string(drop.Reason))
	}
	switch {
	case isResult:
		parts = append(parts, "gets "+counted(int64(r.taken), "change", "changes"))
	case r.given == 1:
		parts = append(parts, "→ "+insight.Shorten(r.first, longestCell/2))
	case r.given > 1:
		parts = append(parts, "→ "+rows(int64(r.given)))
	case r.taken > 0 && r.drops == nil:
		parts = append(parts, "takes it in")
	}
	return strings.Join(parts, ", ")
}
