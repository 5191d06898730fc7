package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestLongNumbersOnAnAxisAreWholeAndApart(t *testing.T) {
	d := newDrawing(chartOfSQL(t, Scatter, "VALUES (0, 0), (700000000000000, -400000000000)"))
	if room := d.left - 8; widestLabel(d.y) > room {
		t.Errorf("%v do not fit in %v pixels", d.y.ticks, room)
	}
	end := 0.0
	for _, tick := range d.x.ticks {
		start := d.labelCentre(tick) - pixels(tick.label)/2
		if start < end || start+pixels(tick.label) > svgWidth {
			t.Errorf("%s starts at %v, after a label that ends at %v", tick.label, start, end)
		}
		end = start + pixels(tick.label)
	}
	if len(d.x.ticks) < 2 {
		t.Errorf("got just %v", d.x.ticks)
	}
}

func TestEveryBarAndSeriesIsNamed(t *testing.T) {
	var rows, names []string
	for i := range maxBars {
		bar, series := fmt.Sprintf("category number %02d", i), fmt.Sprint("series number ", i%maxSeries)
		rows, names = append(rows, fmt.Sprintf("('%s', '%s', 1)", bar, series)), append(names, bar, series)
	}
	svg := parseDocument(t, newDrawing(chartOfSQL(t, Bar, "VALUES "+strings.Join(rows, ", "))).svg())
	for _, name := range names {
		if svg.mentions(name) != 1 {
			t.Errorf("no %q in %q", name, svg.texts)
		}
	}
}
