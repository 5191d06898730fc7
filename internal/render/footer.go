package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/insight"
)

// Footer says how many rows there were, how they were computed, and what may
// surprise in them.
type Footer []string

// Text implements Output. Parts that do not fit go on further lines.
func (f Footer) Text(s Style) string {
	var lines []string
	for _, part := range f {
		part = Safe(part)
		if last := len(lines) - 1; last >= 0 && (s.Width == 0 || width(lines[last]+part)+3 <= s.Width) {
			lines[last] += " · " + part
		} else {
			lines = append(lines, part)
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(s.paint(faint, s.wrap(line)) + "\n")
	}
	return text.String()
}

// JobFooter sums up a job that wrote to sinks.
func JobFooter(result *engine.Result) Footer {
	written, notes := Count(result.RowsWritten, "row")+" written", result.Notes
	if result.RowsWritten < 0 {
		written, notes = "finished", append(slices.Clone(notes), "Flink has kept no count of the rows")
	}
	return append(Footer{result.Name, written, result.Mode, Duration(result.Elapsed)}, notes...)
}

func rowsFooter(rows string, job *engine.Job) Footer {
	return append(Footer{rows, job.Mode(), Duration(job.Progress().Elapsed)}, job.Notes()...)
}

// Count writes a number of things, such as "1 row" or "20,000 rows".
func Count(n int64, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Number(n) + " " + thing
}

// Number writes a count in groups of three digits.
func Number(n int64) string { return insight.Number(n) }

// Duration writes a time with as many digits as a person cares about.
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprint(d.Milliseconds(), " ms")
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}
