package inspect

import (
	"fmt"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/internal/insight"
)

// mover is a row that has moved a watermark.
type mover struct {
	origin *origin
	row    string
	// number counts the rows of its origin from 1.
	number int64
	// time is its own, and watermark the one that it made.
	time, watermark int64
	// around holds the latest time before it, if any, and those of the next rows
	// as long as they are behind its watermark.
	around []int64
	behind int
}

// enoughBehind is how many of the rows after a mover are compared with it.
const enoughBehind = 10

// lead returns how far it lies ahead of the other rows, and whether that makes it an outlier:
// among the rows next to it, or among all of its origin.
func (m *mover) lead() (millis int64, isOutlier bool) {
	const fewestBehind, farAhead, second = 3, 10, 1000
	delay := m.time - m.watermark
	if m.behind >= fewestBehind {
		if latest := slices.Max(m.around); m.time-latest > farAhead*(latest-slices.Min(m.around)+delay+1) {
			return m.time - latest, true
		}
	}
	times := slices.Sorted(slices.Values(m.origin.sample))
	others, _ := slices.BinarySearch(times, m.time-(m.time-times[(len(times)-1)/2])/2)
	if others < 2 || len(times)-others > max(2, len(times)/20) || 2*others <= len(times) {
		return 0, false
	}
	latest := times[others-1]
	return m.time - latest, m.time-latest > farAhead*(latest-times[0]+delay+second)
}

// origin follows one watermark.
type origin struct {
	step  *physical.Step
	split string
	rows  int64
	// movers lists those of the last batches, oldest first. Only the ones that rows
	// have fallen behind are of interest, and kept.
	movers []*mover
	// newest is the row that made the watermark as it is, or nil.
	newest *mover
	// sample holds the time of every row whose number is a multiple of 1<<sparse.
	sample []int64
	sparse int
}

func (o *origin) count(time int64) {
	const mostSampled = 2048
	if o.rows++; o.rows&(1<<o.sparse-1) != 0 {
		return
	}
	if o.sample = append(o.sample, time); len(o.sample) == mostSampled {
		for k := range mostSampled / 2 {
			o.sample[k] = o.sample[2*k+1]
		}
		o.sample, o.sparse = o.sample[:mostSampled/2], o.sparse+1
	}
}

// moversKept covers the rows that wait in other steps before they are judged.
const moversKept = 4096

// follow takes rows with their watermarks, and the one after them.
func (o *origin) follow(s *speller, b *batch.Batch, times []int64, after int64) {
	rows, pending := b.Rows(), int32(-1) // a mover is spelled only once it matters
	for k, i := range rows {
		o.count(times[i])
		if m := o.newest; m != nil && times[i] <= m.watermark {
			if m.behind++; m.behind == 1 {
				o.movers = append(o.movers[max(len(o.movers)-moversKept, 0):], m)
			}
			if m.behind <= enoughBehind {
				m.around = append(m.around, times[i])
			}
			if pending >= 0 {
				m.row, pending = s.row(b, pending), -1
			}
		}
		next := after
		if k+1 < len(rows) {
			next = b.Marks[rows[k+1]]
		}
		if next > b.Marks[i] {
			o.moveBy(mover{origin: o, number: o.rows, time: times[i], watermark: next})
			pending = i
		}
	}
	if pending >= 0 {
		o.newest.row = s.row(b, pending)
	}
}

func (o *origin) moveBy(m mover) {
	switch before := o.newest; {
	case before == nil:
		o.newest = new(m)
	case before.behind > 0:
		m.around, o.newest = []int64{before.time}, new(mover)
		*o.newest = m
	default: // nothing refers to it
		m.around = before.around[:0]
		m.around = append(m.around, before.time)
		*before = m
	}
}

// lateRow is a row that a step has dropped for being late.
type lateRow struct {
	row      string
	deadline deadline
	mark     int64
	mover    *mover // or nil
}

// excess is how much longer the watermark's delay would have had to be.
func (l lateRow) excess() int64 { return l.mark - l.deadline.mark + 1 }

// lateness is what is known of the late rows of one step.
type lateness struct {
	samples []lateRow
	worst   lateRow
	// byMover counts the rows that each has made late.
	byMover map[*mover]int64
}

// lateWatch finds out what has made rows late.
type lateWatch struct {
	*speller
	times   eventTimes
	origins []*origin
	steps   map[*physical.Step]*lateness
	// passing is the last batch that was stamped, and from its origin.
	passing *batch.Batch
	from    *origin
}

func newLateWatch(s *speller) *lateWatch {
	return &lateWatch{speller: s, times: eventTimes{}, steps: map[*physical.Step]*lateness{}}
}

func (w *lateWatch) stamped(step *physical.Step, split string, b *batch.Batch, watermark int64) {
	at := slices.IndexFunc(w.origins, func(o *origin) bool { return o.step == step && o.split == split })
	if at < 0 {
		at, w.origins = len(w.origins), append(w.origins, &origin{step: step, split: split})
	}
	if times := w.times.of(step, b); times != nil {
		w.time(times[b.Rows()[0]]) // the first row's day is the one to leave out
		w.passing, w.from = b, w.origins[at]
		w.from.follow(w.speller, b, times, watermark)
	}
}

// moverOf returns the row that has made a watermark, or nil.
func (w *lateWatch) moverOf(watermark int64) *mover {
	for _, o := range w.origins {
		if at, found := slices.BinarySearchFunc(o.movers, watermark, func(m *mover, mark int64) int { return int(min(max(m.watermark-mark, -1), 1)) }); found {
			return o.movers[at]
		}
	}
	return nil
}

func (w *lateWatch) late(step *physical.Step, b *batch.Batch, i int32) {
	d, ok := deadlineOf(step, b, i)
	if !ok || b.Mark(i) == batch.NoWatermark {
		return
	}
	if w.steps[step] == nil {
		w.steps[step] = &lateness{byMover: map[*mover]int64{}}
	}
	l, row := w.steps[step], lateRow{deadline: d, mark: b.Mark(i), mover: w.moverOf(b.Mark(i))}
	isWorst := l.samples == nil || row.excess() > l.worst.excess()
	if isWorst || len(l.samples) < samplesShown {
		row.row = w.spell(step, b, i)
	}
	if len(l.samples) < samplesShown {
		l.samples = append(l.samples, row)
	}
	if isWorst {
		l.worst = row
	}
	if row.mover != nil && (len(l.byMover) < moversKept || l.byMover[row.mover] > 0) {
		l.byMover[row.mover]++
	}
}

// spell gives a row as its source did, if it can. Steps that only filter rows or
// compute columns pass on the very watermarks that they got, so positions still agree.
func (w *lateWatch) spell(step *physical.Step, b *batch.Batch, i int32) string {
	if w.passing != nil && len(w.passing.Marks) > 0 && &w.passing.Marks[0] == &b.Marks[0] {
		if k, found := slices.BinarySearch(w.passing.Rows(), i); found {
			return (&mover{origin: w.from, number: w.from.rows - int64(w.passing.Len()-k-1), row: w.row(w.passing, i)}).name()
		}
	}
	return w.row(withoutWindow(step.Node.Inputs[0], b), i)
}

// explain tells of one late row.
func (w *lateWatch) explain(l lateRow) string {
	text := l.row + " came at watermark " + w.time(l.mark)
	if l.deadline.hasWindow {
		text += ", after its window " + w.window(l.deadline.window) + " had closed"
	}
	if l.mover != nil {
		text += "; " + l.mover.name() + " had moved it there"
	}
	return text
}

func (m *mover) name() string {
	return fmt.Sprintf("row %s of %s, %s,", insight.Number(m.number), originName(m.origin.step, m.origin.split), m.row)
}

// longestDelay is the longest that is worth advising.
const longestDelay = 30 * 24 * 60 * 60 * 1000

// finding names the cause of a step's late rows, of which there are so many.
func (w *lateWatch) finding(step *physical.Step, dropped int64) string {
	text, l := fmt.Sprintf("%s too late for %s.", counted(dropped, "row came", "rows came"), step.Name()), w.steps[step]
	if process, ok := step.Node.Op.(*plan.Process); ok && process.LateOutput != "" {
		text += fmt.Sprintf(" They are for the side output %q, which nothing here reads.", process.LateOutput)
	}
	if l == nil {
		return text + " A longer delay in the watermark keeps more."
	}
	worst := l.worst.mover
	if worst == nil {
		return text + fmt.Sprintf(" A watermark that stayed %s further behind would have kept them all.", span(l.worst.excess()))
	}
	if lead, isOutlier := worst.lead(); isOutlier {
		return text + fmt.Sprintf(" One timestamp lies far in the future: %s is %s ahead of the rows around it. It moved the watermark to %s, which made %s late. %s",
			worst.name(), span(lead), w.time(worst.watermark), rows(l.byMover[worst]), againstOutliers(worst.origin.step))
	}
	delay := worst.time - worst.watermark
	if stamp, ok := worst.origin.step.Node.Op.(*plan.Stamp); ok && stamp.Mark == nil {
		delay = stamp.Delay.Milliseconds()
	}
	needed := delay + l.worst.excess()
	if needed > longestDelay {
		return text + fmt.Sprintf(" Some lie %s behind %s which no delay can sensibly cover. Check those timestamps, or sort the input, or use batch mode.", span(needed), worst.name())
	}
	return text + fmt.Sprintf(" The watermark's delay of %s is too short: %s would have kept them all. %s", span(delay), span(needed), longerDelay(worst.origin.step, needed))
}

func againstOutliers(step *physical.Step) string {
	if _, isGo := step.Node.Op.(*plan.Stamp); isGo {
		return "Filter such records out before AssignTimestampsAndWatermarks."
	}
	return "A WHERE comes too late to help: mend the row, or declare the watermark on a computed column that caps the time, as LEAST does."
}

func longerDelay(step *physical.Step, millis int64) string {
	seconds := (millis + 999) / 1000
	scan, ok := step.Node.Op.(*plan.Scan)
	if !ok || scan.Watermark == nil {
		return fmt.Sprintf("Try: Delay: %d * time.Second", seconds)
	}
	precision := ""
	if digits := len(fmt.Sprint(seconds)); digits > 2 {
		precision = fmt.Sprintf("(%d)", digits)
	}
	return fmt.Sprintf("Try: WATERMARK FOR %s AS %[1]s - INTERVAL '%d' SECOND%s", scan.Watermark.Column, seconds, precision)
}
