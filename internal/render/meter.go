package render

import (
	"fmt"
	"time"

	"github.com/runnel/runnel/engine"
)

// Meter shows how far a job has come. It has a bar, and the time left, if the
// size of the input is known.
type Meter engine.Progress

func (m Meter) fraction() float64 { return min(float64(m.BytesRead)/float64(m.BytesTotal), 1) }

// Pace gives the mean rate of reading, and the watermark if there is one.
func (m Meter) Pace() Footer {
	var parts Footer
	if m.Elapsed > 0 && m.RowsRead >= 0 {
		parts = append(parts, Count(int64(float64(m.RowsRead)/m.Elapsed.Seconds()+0.5), "row")+"/s")
	}
	if !m.Watermark.IsZero() {
		parts = append(parts, "watermark "+m.Watermark.Format(time.DateTime))
	}
	return parts
}

func (m Meter) footer() Footer {
	parts := Footer{Count(m.RowsRead, "row") + " read"}
	if m.RowsRead < 0 {
		parts = Footer{"running on Flink"}
	}
	if m.RowsWritten > 0 {
		parts = append(parts, Count(m.RowsWritten, "row")+" written")
	}
	parts = append(append(parts, m.Pace()...), Duration(m.Elapsed))
	if m.BytesTotal == 0 {
		return parts
	}
	if done := m.fraction(); 0 < done && done < 1 {
		left := time.Duration(float64(m.Elapsed) * (1 - done) / done)
		parts = append(parts, "about "+Duration(max(left, time.Second))+" left")
	}
	return append(Footer{fmt.Sprintf("%d%%", int(100*m.fraction()))}, parts...)
}

// Text implements Output.
func (m Meter) Text(s Style) string { return m.footer().Text(s) }

func (m Meter) writeHTML(p *page) {
	if m.BytesTotal > 0 {
		p.within("div", "max-width:480px;margin:6px 0;background-color:"+cssNeutral, func() {
			p.element("div", fmt.Sprintf("height:6px;width:%.1f%%;background-color:%s", 100*m.fraction(), cssAccent), "")
		})
	}
	m.footer().writeHTML(p)
}

// Status is a job's meter, and below it what the job has to say so far.
type Status struct {
	Meter
	Notes Footer
}

// StatusOf returns that of a job now.
func StatusOf(job *engine.Job) Status {
	var notes Footer
	if checkpoint := job.LastCheckpoint(); checkpoint.Number > 0 {
		notes = Footer{Count(int64(checkpoint.Number), "checkpoint") + " taken"}
	}
	for _, note := range job.Notes() {
		notes = append(notes, Redact(note))
	}
	return Status{Meter(job.Progress()), notes}
}

// Text implements Output.
func (s Status) Text(style Style) string { return s.Meter.Text(style) + s.Notes.Text(style) }

func (s Status) writeHTML(p *page) {
	if s.Meter.writeHTML(p); len(s.Notes) > 0 {
		s.Notes.writeHTML(p)
	}
}
