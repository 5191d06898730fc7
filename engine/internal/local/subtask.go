package local

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
)

// subtask is one parallel instance of a task. Its run method is the parallel
// driver. It has a scanner or a gate.
type subtask struct {
	job *Job
	// index counts within its task, and number within the job.
	index, number int
	slot          *slot
	stages        []*stage
	// timed holds what follows processing time.
	timed   []operator.Timed
	alarm   alarm
	scanner *scanner
	gate    *gate
	watch   *stopwatch // nil unless the job is profiled

	// A selective operator has an inbox for its first input and one for the
	// rest, so that it can leave one waiting. Others use just the first.
	inboxes [2]chan message
	gone    chan struct{} // closed when no more messages are read
	wakeups chan struct{}

	links     []*bufferedLink
	stopTimer func() bool // set while the buffer timeout runs
	flushDue  atomic.Bool

	backpressure backpressure

	// due is a barrier for a source to start.
	due         atomic.Pointer[barrier]
	batchesRead int
	visit       atomic.Pointer[visit]
}

func newSubtask(j *Job, index int, in *slot) *subtask {
	wakeups := make(chan struct{}, 1)
	if j.options.Serial && len(j.subtasks) > 0 {
		wakeups = j.subtasks[0].wakeups // one goroutine waits for all
	}
	s := &subtask{job: j, index: index, number: len(j.subtasks), slot: in, gone: make(chan struct{}), wakeups: wakeups}
	if j.options.Profile {
		if s.watch = new(stopwatch); j.options.Serial && len(j.subtasks) > 0 {
			s.watch = j.subtasks[0].watch
		}
	}
	return s
}

func (s *subtask) openInbox() {
	s.inboxes[0] = make(chan message, batchesInFlight*len(s.gate.channels))
	if _, ok := s.stages[0].op.(operator.Selective); ok && len(s.gate.open) > 1 {
		s.inboxes[1] = make(chan message, cap(s.inboxes[0]))
	}
}

func (s *subtask) inboxOf(channel int) chan<- message {
	if s.inboxes[1] == nil {
		return s.inboxes[0]
	}
	return s.inboxes[min(s.gate.channels[channel].input, 1)]
}

// wake ends the subtask's wait, or its next one. Any goroutine may call it.
func (s *subtask) wake() {
	select {
	case s.wakeups <- struct{}{}:
	default:
	}
}

// begin does what comes before the first row.
func (s *subtask) begin() error {
	for _, stage := range slices.Backward(s.stages) {
		if err := stage.begin(); err != nil {
			return err
		}
	}
	if s.scanner != nil {
		return unlessEnough(s.scanner.advance())
	}
	return nil
}

func (s *subtask) run() error {
	if err := s.begin(); err != nil {
		return err
	}
	next := s.scan
	if s.gate != nil {
		if err := s.gate.endUnfedInputs(); err != nil {
			return err
		}
		next = s.receive
	}
	for !s.stages[0].ended {
		if err := s.keepTime(); err != nil {
			return err
		}
		if err := unlessEnough(next()); err != nil {
			return err
		}
		if err := s.flushIfDue(); err != nil {
			return err
		}
	}
	close(s.gone)
	s.job.aligner.report(s.scanner, false)
	s.job.coordinator.subtaskEnded(s)
	return nil
}

func (s *subtask) scan() error {
	if err := s.inject(); err != nil {
		return err
	}
	if s.job.aligner.mustWait(s.scanner) {
		return s.sleep()
	}
	progressed, err := s.scanner.step()
	s.job.aligner.report(s.scanner, progressed)
	if progressed || err != nil {
		return err
	}
	return s.sleep()
}

func (s *subtask) sleep() error {
	select {
	case <-s.wakeups:
		return nil
	case <-s.job.ctx.Done():
		return s.job.ctx.Err()
	}
}

func (s *subtask) receive() error {
	inboxes := s.inboxes
	switch {
	case s.inboxes[1] == nil || s.job.coordinator.underWay.Load(): // a barrier must not wait
	case !s.gate.wants(0):
		inboxes[0] = nil
	case !s.gate.wantsLaterInput():
		inboxes[1] = nil
	}
	select {
	case m := <-inboxes[0]:
		return s.deliver(m)
	case m := <-inboxes[1]:
		return s.deliver(m)
	case <-s.wakeups:
		return nil
	case <-s.job.ctx.Done():
		return s.job.ctx.Err()
	}
}

func (s *subtask) deliver(m message) error {
	if m.rows != nil {
		if err := s.gate.push(m.link.channel, m.rows); err != nil {
			return err
		}
		m.link.recycle(m.rows)
	}
	if m.loan != nil {
		return m.loan.use(func(b *batch.Batch) error { return s.gate.push(m.link.channel, b) })
	}
	if m.barrier != nil {
		s.gate.aligning, s.gate.channels[m.link.channel].waiting = m.barrier, m.aligned
		return s.align()
	}
	if m.watermark == batch.FinalWatermark {
		if err := s.gate.end(m.link.channel); err != nil {
			return err
		}
		return s.align()
	}
	return s.gate.advance(m.link.channel, m.watermark)
}

// flushLater starts the buffer timeout, unless it is running or switched off.
func (s *subtask) flushLater() {
	if options := s.job.options; s.stopTimer == nil && options.BufferTimeout > 0 {
		s.stopTimer = s.job.task.Clock.AfterFunc(options.BufferTimeout, func() {
			s.flushDue.Store(true)
			s.wake()
		})
	}
}

func (s *subtask) flushIfDue() error {
	if !s.flushDue.Swap(false) {
		return nil
	}
	s.stopTimer = nil
	for _, l := range s.links {
		if err := unlessEnough(l.flush()); err != nil {
			return err
		}
	}
	return nil
}

// abandon calls the Close hooks that the job has not come to.
func (s *subtask) abandon() (err error) {
	for _, stage := range s.stages {
		err = cmp.Or(err, stage.abandon())
	}
	return err
}

// release frees what the subtask holds, once no goroutine of the job runs.
func (s *subtask) release() {
	s.stopAlarm()
	if s.stopTimer != nil {
		s.stopTimer()
	}
	if s.scanner != nil {
		s.scanner.close()
	}
	for _, stage := range s.stages {
		stage.release()
	}
	s.inboxes, s.links = [2]chan message{}, nil
}

func unlessEnough(err error) error {
	if errors.Is(err, operator.ErrEnough) {
		return nil
	}
	return err
}
