package render

import (
	"slices"
	"strings"
	"time"
)

const (
	barWidth = 20
	// pulseWidth is the part of a bar that moves along it if the end is unknown.
	pulseWidth = 4
	pulseStep  = 200 * time.Millisecond
)

// Bar draws the meter as one line for a terminal, with no newline. In a narrow
// window the counts go first, so that the rate and the time left stay.
func (m Meter) Bar(s Style) string {
	parts := m.footer()
	text := func() string { return strings.Join(parts, " · ") }
	fits := func() bool { return s.Width == 0 || barWidth+1+width(text()) <= s.Width }
	for _, spare := range []string{"watermark", " written", " read"} {
		if !fits() {
			parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(part, spare) })
		}
	}
	if !fits() {
		return cut(text(), s.Width)
	}
	start := int(m.Elapsed/pulseStep) % barWidth
	end := min(start+pulseWidth, barWidth)
	if m.BytesTotal > 0 {
		start, end = 0, int(barWidth*m.fraction())
	}
	track := func(n int) string { return s.paint(faint, strings.Repeat("░", n)) }
	return track(start) + s.paint(green, strings.Repeat("█", end-start)) + track(barWidth-end) + " " + text()
}
