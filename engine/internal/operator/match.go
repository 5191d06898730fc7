package operator

import (
	"cmp"
	"slices"
	"sort"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/physical"
	"github.com/runnel/runnel/engine/internal/plan"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/internal/diag"
)

// match takes inserts in the order of their time, and inserts a row for each
// match of a pattern. It remembers the attempts that are under way in each
// partition, and the rows from the start of the oldest.
//
// As in Flink, the first attempt from a row to be complete wins, and waits for
// those from earlier rows to succeed or fail.
type match struct {
	defaults
	env    *Env
	op     *plan.Match
	time   timeColumn
	reader *matchReader
	// needed is the number of variables up to the last one that needs a row.
	needed int

	keys       keyed
	partitions []matchPartition // by key
	rows       *state.Rows
	facts      []matchRow // by id
	// timeouts holds keys. One may have gone to another partition, which does no harm.
	timeouts state.Timeline

	encoder state.Encoder
	spare   []attempt
	counts  []int
	touched []int32
	out     *batch.Batch
}

type matchPartition struct {
	rows []int32
	// Both are in the order of their starts.
	open, complete []attempt
}

type matchRow struct {
	time    int64
	matched bool
}

// attempt is a run of a partition's rows, and how many of them each variable has.
type attempt struct {
	start  int
	counts []int // up to the variable that took the last row
}

// rowsOf returns where the rows of a variable, or of plan.WholeMatch, start and end.
func (a attempt) rowsOf(variable int) (from, to int) {
	from, to = a.start, a.start
	for v, count := range a.counts {
		if variable == plan.WholeMatch || v <= variable {
			to += count
		}
		if v < variable {
			from += count
		}
	}
	return from, to
}

func newMatch(step *physical.Step, op *plan.Match, env *Env) *inOrder {
	input := step.Inputs[0].From.Columns
	m := &match{
		env: env, op: op, time: newTimeColumn(input, op.Order[0].Column),
		keys: newKeyed(input, op.Partition), rows: state.NewRows(false), out: newBatch(step.Columns),
	}
	m.reader = newMatchReader(op, input, m.rows, env)
	for v, variable := range op.Pattern {
		if variable.Min > 0 {
			m.needed = v + 1
		}
	}
	return newInOrder(step, op.Partitioning, 0, m, env)
}

// keep adds the rows of b to their partitions one by one, and calls then for each.
func (m *match) keep(b *batch.Batch, then func(i, key int32) error) error {
	keys := m.keys.of(b, b.Rows())
	m.partitions = state.Extend(m.partitions, m.keys.Limit())
	m.encoder.Encode(b.Columns[:len(m.reader.input)], b.Rows())
	for k, i := range b.Rows() {
		at, key := m.time.at(b, i), keys[i]
		if err := m.timeOut(at); err != nil {
			return err
		}
		id, _ := m.rows.Add(m.encoder.Row(k))
		m.facts = state.Extend(m.facts, m.rows.Limit())
		m.facts[id], m.partitions[key].rows = matchRow{time: at}, append(m.partitions[key].rows, id)
		if err := then(i, key); err != nil {
			return err
		}
	}
	return nil
}

func (m *match) Push(_ int, b *batch.Batch) error {
	if err := m.reader.begin(b); err != nil {
		return err
	}
	err := m.keep(b, func(i, key int32) error {
		if err := cmp.Or(m.env.Context.Err(), m.step(key, i)); err != nil {
			return err
		}
		return m.conclude(key, b.Mark(i))
	})
	if err != nil {
		return err
	}
	return m.flush()
}

// step offers a partition's newest row, at position i, to its attempts and to a new one.
func (m *match) step(key, i int32) error {
	p := &m.partitions[key]
	newest := len(p.rows) - 1
	attempts := append(append(m.spare[:0], p.open...), attempt{start: newest})
	m.spare, p.open = attempts, p.open[:0]
	for _, a := range attempts {
		if err := m.offer(p, a, i); err != nil {
			return err
		}
	}
	if len(p.open) > 0 && p.open[len(p.open)-1].start == newest {
		m.watch(key, p.open[len(p.open)-1])
	}
	return nil
}

func (m *match) watch(key int32, a attempt) {
	if m.op.Within > 0 {
		m.timeouts.Add(m.facts[m.partitions[key].rows[a.start]].time+m.op.Within, 0, key)
	}
}

// offer continues an attempt with each variable that may take the newest row.
func (m *match) offer(p *matchPartition, a attempt, i int32) error {
	m.counts = append(slices.Grow(m.counts[:0], len(m.op.Pattern)), a.counts...)
	counts := m.counts
	for v := max(len(counts)-1, 0); v < len(m.op.Pattern); v++ {
		counts = state.Extend(counts, v+1)
		variable, had := &m.op.Pattern[v], counts[v]
		if had == variable.Max && !variable.Greedy {
			continue
		}
		counts[v]++
		fits, err := m.reader.fits(v, p.rows, attempt{a.start, counts}, i)
		if fits && had < variable.Max {
			m.advance(p, attempt{a.start, slices.Clone(counts)})
		}
		if counts[v]--; err != nil || had < variable.Min || fits && variable.Greedy {
			return err
		}
	}
	return nil
}

func (m *match) advance(p *matchPartition, a attempt) {
	if last := len(a.counts) - 1; len(a.counts) < m.needed || a.counts[last] < m.op.Pattern[last].Min {
		p.open = append(p.open, a)
		return
	}
	at := sort.Search(len(p.complete), func(k int) bool { return p.complete[k].start > a.start })
	p.complete = slices.Insert(p.complete, at, a)
}

// conclude emits the matches that no earlier attempt can overtake, and lets go of
// the rows that no attempt needs.
func (m *match) conclude(key int32, mark int64) error {
	p := &m.partitions[key]
	for len(p.complete) > 0 && (len(p.open) == 0 || p.complete[0].start <= p.open[0].start) {
		found := p.complete[0]
		resume, err := m.resumeAfter(found)
		if err != nil {
			return err
		}
		if err := m.reader.measure(p.rows, found, m.out.Columns[len(m.op.Partition):]); err != nil {
			return err
		}
		m.keys.write(key, m.out.Columns)
		m.out.Size, m.out.Marks = m.out.Size+1, append(m.out.Marks, mark)
		from, to := found.rowsOf(plan.WholeMatch)
		for _, id := range p.rows[from:to] {
			m.facts[id].matched = true
		}
		skipped := func(a attempt) bool { return a.start < resume }
		p.open, p.complete = slices.DeleteFunc(p.open, skipped), slices.DeleteFunc(p.complete, skipped)
	}
	m.trim(key)
	return nil
}

// resumeAfter returns the first row at which the next match may start.
func (m *match) resumeAfter(found attempt) (int, error) {
	skip := m.op.Skip
	resume, end := found.rowsOf(skip.Variable)
	missing := resume == end
	if skip.Last {
		resume = end - 1
	}
	switch {
	case skip.Variable == plan.WholeMatch:
		return resume + 1, nil
	case missing:
		return 0, diag.Errorf(skip.Span, diag.Data, "cannot skip to %s, which has no row in a match", m.op.Pattern[skip.Variable].Name).
			Hintf("skip to a variable that is not optional, or PAST LAST ROW")
	case resume == found.start:
		return 0, diag.Errorf(skip.Span, diag.Data, "skipping to the first row of a match would find it for ever").Hintf("use SKIP TO NEXT ROW")
	default:
		return resume, nil
	}
}

func (m *match) trim(key int32) {
	p := &m.partitions[key]
	unneeded := len(p.rows)
	if len(p.open) > 0 { // any that is complete waits for it
		unneeded = p.open[0].start
	}
	for k, id := range p.rows[:unneeded] {
		if !m.facts[id].matched {
			m.env.dropKept(account.Unmatched, m.rows, p.rows[k:k+1], m.reader.scratch)
		}
		m.rows.Remove(id)
	}
	for _, attempts := range [][]attempt{p.open, p.complete} {
		for k := range attempts {
			attempts[k].start -= unneeded
		}
	}
	if p.rows = slices.Delete(p.rows, 0, unneeded); len(p.rows) == 0 {
		m.touched = append(m.touched, key)
	}
}

// timeOut ends the attempts that have lasted too long by a time.
func (m *match) timeOut(now int64) error {
	for m.timeouts.Due(now) {
		e := m.timeouts.Take()
		p := &m.partitions[e.ID]
		p.open = slices.DeleteFunc(p.open, func(a attempt) bool { return m.facts[p.rows[a.start]].time+m.op.Within <= e.At })
		if err := m.conclude(e.ID, e.At-1); err != nil {
			return err
		}
	}
	return nil
}

func (m *match) Advance(watermark int64) error {
	if err := m.timeOut(watermark); err != nil {
		return err
	}
	return m.flush()
}

func (m *match) flush() error {
	for _, key := range m.touched {
		if len(m.partitions[key].rows) == 0 && m.keys.Has(key) {
			m.keys.Remove(key)
		}
	}
	m.touched = m.touched[:0]
	defer m.out.Reset(0)
	return m.env.Emit(m.out)
}
