package local

import (
	"cmp"
	"slices"
)

// serialDriver runs a whole job on one goroutine. It reads a batch from one
// scan at a time, and the batch has reached the sinks when that call returns.
type serialDriver struct {
	job      *Job
	scanners []*scanner
	// favourUntimed alternates, so that endless sources with and without event
	// time cannot starve each other.
	favourUntimed bool
}

func newSerialDriver(j *Job) *serialDriver {
	d := &serialDriver{job: j}
	for _, s := range j.subtasks {
		if s.scanner != nil {
			d.scanners = append(d.scanners, s.scanner)
		}
	}
	return d
}

func (d *serialDriver) run() error {
	if observer := d.job.options.Observer; observer != nil {
		defer observer.Left(d.job)
	}
	err := d.begin()
	for err == nil && len(d.scanners) > 0 {
		err = d.turn()
	}
	return err
}

func (d *serialDriver) turn() error {
	if observer := d.job.options.Observer; observer != nil {
		if err := observer.Rest(d.job); err != nil {
			return err
		}
	}
	if err := d.step(); err != nil {
		return err
	}
	return d.checkpoint()
}

// checkpoint needs no barrier to travel: between two steps no row is on its way.
func (d *serialDriver) checkpoint() error {
	j, read := d.job, 0
	if b := j.subtasks[0].due.Swap(nil); b != nil {
		for _, s := range j.subtasks {
			b.report(s)
		}
		return j.hold(b)
	}
	for _, s := range j.subtasks {
		read += s.batchesRead
	}
	if limit := j.coordinator.SuspendAfter; limit > 0 && read >= limit {
		return cmp.Or(d.closeWriters(), ErrSuspended)
	}
	return nil
}

// closeWriters lets sinks send their last rows to a server, which they cannot once the job has stopped.
func (d *serialDriver) closeWriters() error {
	for _, s := range d.job.subtasks {
		for _, stage := range s.stages {
			if err := stage.closeWriter(); err != nil {
				return stage.sink.place(err)
			}
		}
	}
	return nil
}

func (d *serialDriver) begin() error {
	for _, s := range slices.Backward(d.job.subtasks) {
		if err := s.begin(); err != nil {
			return err
		}
	}
	for _, s := range d.job.subtasks {
		if s.gate == nil {
			continue
		}
		if err := s.gate.endUnfedInputs(); err != nil {
			return err
		}
	}
	return nil
}

// step reads one batch, or waits until a source may have one.
func (d *serialDriver) step() error {
	for _, s := range d.job.subtasks {
		if err := s.keepTime(); err != nil {
			return err
		}
	}
	for _, s := range d.byUrgency() {
		if !s.stage.out.wanted() {
			continue
		}
		progressed, err := s.step()
		if err = unlessEnough(err); err != nil {
			return err
		}
		if progressed {
			d.rotate(s)
			return nil
		}
		if s.isPatient() {
			break
		}
	}
	return d.job.subtasks[0].sleep()
}

// byUrgency puts bounded sources without event time first, each read to its
// end, and of those with event time the one that is furthest behind.
func (d *serialDriver) byUrgency() []*scanner {
	d.favourUntimed = !d.favourUntimed
	class := func(s *scanner) int {
		switch {
		case s.pacer == nil && !s.endless:
			return 0
		case (s.pacer == nil) == d.favourUntimed:
			return 1
		default:
			return 2
		}
	}
	return slices.SortedStableFunc(slices.Values(d.scanners), func(a, b *scanner) int {
		return cmp.Or(cmp.Compare(class(a), class(b)), cmp.Compare(a.pace(), b.pace()))
	})
}

// rotate drops a scanner that has ended, and puts an endless one last.
func (d *serialDriver) rotate(s *scanner) {
	if s.stage.ended || s.endless {
		d.scanners = slices.DeleteFunc(d.scanners, func(other *scanner) bool { return other == s })
	}
	if !s.stage.ended && s.endless {
		d.scanners = append(d.scanners, s)
	}
}
