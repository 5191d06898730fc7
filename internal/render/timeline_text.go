package render

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

const (
	timelineHeight = 19
	timelineWidth  = 100
	// widestArrival keeps a few rows from lying far apart.
	widestArrival = 5
)

// glyph is a character of a timeline, with its look.
type glyph struct{ text, look string }

var (
	windowGlyph    = glyph{"░", faint}
	watermarkGlyph = glyph{"─", yellow}
	rowGlyph       = glyph{"•", blue}
	firingGlyph    = glyph{"◆", green}
	lateGlyph      = glyph{"×", bold + ";" + red}
)

// sheet is a timeline's characters, by line from the top.
type sheet struct {
	x, y  axis
	cells [timelineHeight][]glyph
}

func (s *sheet) column(arrival int) int {
	return int(math.Round(s.x.place(float64(arrival)) * float64(len(s.cells[0])-1)))
}

func (s *sheet) line(seconds float64) int {
	return int(math.Round((1 - min(max(s.y.place(seconds), 0), 1)) * (timelineHeight - 1)))
}

// Text implements Output.
func (t Timeline) Text(style Style) string {
	if len(t.Points) == 0 {
		return Note("no row with an event time has come").Text(style)
	}
	s, margin := &sheet{}, 0
	s.x, s.y = t.axes(6, timelineHeight/3)
	labels := map[int]string{}
	for _, at := range s.y.ticks {
		labels[s.line(at.value)], margin = at.label, max(margin, len(at.label))
	}
	columns := max(min(cmp.Or(style.Width, timelineWidth)-margin-3, timelineWidth, widestArrival*(len(t.Points)+1)+1), 10)
	for i := range s.cells {
		s.cells[i] = make([]glyph, columns)
	}
	t.draw(s)
	var text strings.Builder
	text.WriteString(style.paint(faint, "event time") + "\n")
	for i, cells := range s.cells {
		edge := " │"
		if labels[i] != "" {
			edge = " ┤"
		}
		line := []string{style.paint(faint, fmt.Sprintf("%*s%s", margin, labels[i], edge))}
		for _, cell := range cells {
			line = append(line, style.paint(cell.look, cmp.Or(cell.text, " ")))
		}
		text.WriteString(strings.TrimRight(strings.Join(line, ""), " ") + "\n")
	}
	text.WriteString(style.paint(faint, strings.Repeat(" ", margin+1)+"└"+strings.Repeat("─", columns)) + "\n")
	text.WriteString(style.paint(faint, strings.Repeat(" ", margin+2)+s.arrivals()) + "\n")
	return text.String() + legendText(style) + t.footer().Text(style)
}

// draw goes from the least telling to the most, which covers it.
func (t Timeline) draw(s *sheet) {
	for _, w := range t.Windows {
		for line := s.line(seconds(w.End)); line <= s.line(seconds(w.Start)); line++ {
			for column := s.column(t.opened(w)); column <= s.column(t.closed(w)); column++ {
				s.cells[line][column] = windowGlyph
			}
		}
	}
	for i, mark := range t.Watermarks {
		until := len(s.cells[0]) - 1
		if i+1 < len(t.Watermarks) {
			until = s.column(t.Watermarks[i+1].Arrival) - 1
		}
		for column := s.column(mark.Arrival); column <= until && s.y.place(seconds(mark.Time)) >= 0; column++ {
			s.cells[s.line(seconds(mark.Time))][column] = watermarkGlyph
		}
	}
	for i, p := range t.Points {
		s.cells[s.line(seconds(p.Time))][s.column(i+1)] = rowGlyph
	}
	for _, w := range t.Windows {
		for _, arrival := range w.Firings {
			// It comes just after the row that caused it.
			s.cells[s.line(seconds(w.End))][min(s.column(arrival)+1, len(s.cells[0])-1)] = firingGlyph
		}
	}
	for i, p := range t.Points {
		if p.Late {
			s.cells[s.line(seconds(p.Time))][s.column(i+1)] = lateGlyph
		}
	}
}

func (s *sheet) arrivals() (line string) {
	for _, at := range s.x.ticks {
		if column := s.column(int(at.value)); column >= len(line) {
			line += strings.Repeat(" ", column-len(line)) + at.label + " "
		}
	}
	return line + " arrival"
}

func legendText(s Style) string {
	show := func(g glyph, name string) string { return s.paint(g.look, g.text) + " " + name }
	return strings.Join([]string{
		show(rowGlyph, "row"), show(lateGlyph, "late"), show(watermarkGlyph, "watermark"), show(windowGlyph, "open window"), show(firingGlyph, "fires"),
	}, "  ") + "\n"
}
