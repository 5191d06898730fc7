package render

import (
	"math"
	"strconv"
	"strings"
)

const (
	chartWidth  = 100
	chartHeight = 14
)

// seriesLooks colours the series, and seriesMarks tells them apart without colour.
var (
	seriesLooks = [maxSeries]string{"34", "33", "32", "31", "35", "36", "94", "93"}
	seriesMarks = [maxSeries]rune{'●', 'x', '+', 'o', '*', '#', '@', '%'}
)

// Text implements Output.
func (c *Chart) Text(s Style) string {
	if s.Width == 0 || s.Width > chartWidth {
		s.Width = chartWidth
	}
	var text strings.Builder
	switch {
	case len(c.series) == 0:
		text.WriteString("(nothing to draw)\n")
	case c.hasBars():
		c.writeBars(&text, s)
	default:
		c.writePoints(&text, s)
	}
	return text.String() + c.Footer.Text(s)
}

func pad(text string, to int) string { return strings.Repeat(" ", max(to-width(text), 0)) + text }

func (c *Chart) writeBars(text *strings.Builder, s Style) {
	type bar struct {
		label, value, look string
		y                  float64
	}
	var bars []bar
	labelWidth, valueWidth := width(Safe(c.xTitle)), 0
	for position, label := range c.labels {
		for n, series := range c.series {
			for _, p := range series.points {
				if int(p.x) != position {
					continue
				}
				b := bar{label: Safe(label), value: plainNumber(p.y), look: seriesLooks[n], y: p.y}
				if len(c.series) > 1 {
					b.label += " " + Safe(series.name)
				}
				bars, labelWidth, valueWidth = append(bars, b), max(labelWidth, width(b.label)), max(valueWidth, len(b.value))
			}
		}
	}
	labelWidth = min(labelWidth, max(s.Width/3, 2))
	low, high := c.extent(func(p point) float64 { return p.y })
	scale, room := axis{low: min(low, 0), high: max(high, 0)}, float64(max(s.Width-labelWidth-valueWidth-5, 4))
	if scale.low == scale.high {
		scale.high = 1
	}
	text.WriteString(s.paint(bold, pad(cut(Safe(c.xTitle), labelWidth), labelWidth)+"   "+Safe(c.yTitle)) + "\n")
	for _, b := range bars {
		start, end := math.Round(scale.place(min(b.y, 0))*room), scale.place(max(b.y, 0))*room
		if b.y < 0 {
			end = math.Round(end)
		}
		text.WriteString(pad(cut(b.label, labelWidth), labelWidth) + s.paint(faint, " │ ") + strings.Repeat(" ", int(start)))
		text.WriteString(s.paint(b.look, blocks(end-start, b.y != 0)) + " " + b.value + "\n")
	}
}

func plainNumber(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

// blocks draws a length to an eighth of a column.
func blocks(length float64, visible bool) string {
	eighths := max(int(math.Round(length*8)), 0)
	if visible {
		eighths = max(eighths, 1)
	}
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func (c *Chart) writePoints(text *strings.Builder, s Style) {
	y, labelWidth := c.yAxis(4), 0
	labels := map[int]string{}
	for _, t := range y.ticks {
		labels[int(math.Round((1-y.place(t.value))*(chartHeight*dotsDown-1)))/dotsDown] = t.label
		labelWidth = max(labelWidth, len(t.label))
	}
	picture := newCanvas(max(s.Width-labelWidth-3, 10), chartHeight)
	x := c.xAxis(max(picture.columns/16, 2))
	for n, series := range c.series {
		for i, p := range series.points {
			from := p
			if c.kind == Line && i > 0 {
				from = series.points[i-1]
			}
			picture.line(x.place(from.x), 1-y.place(from.y), x.place(p.x), 1-y.place(p.y), n)
		}
	}
	useMarks := len(c.series) > 1 && !s.Color
	text.WriteString(c.legend(s, useMarks) + "\n")
	for row := range chartHeight {
		text.WriteString(s.paint(faint, pad(labels[row], labelWidth)+" │") + picture.row(row, s, useMarks) + "\n")
	}
	margin := strings.Repeat(" ", labelWidth+1)
	text.WriteString(s.paint(faint, margin+"└"+strings.Repeat("─", picture.columns)) + "\n")
	text.WriteString(s.paint(faint, margin+" "+tickLine(x, picture.columns)) + "\n")
	text.WriteString(s.paint(bold, pad(Safe(c.xTitle), len(margin)+picture.columns)) + "\n")
}

func (c *Chart) legend(s Style, useMarks bool) string {
	if len(c.series) == 1 {
		return s.paint(bold, Safe(c.yTitle))
	}
	parts := []string{s.paint(bold, Safe(c.yTitle))}
	for n, series := range c.series {
		mark := seriesMarks[0]
		if useMarks {
			mark = seriesMarks[n]
		}
		parts = append(parts, s.paint(seriesLooks[n], string(mark))+" "+Safe(series.name))
	}
	return strings.TrimSpace(strings.Join(parts, "  "))
}

// tickLine centres the labels on their ticks, leaving out those that would touch.
func tickLine(a axis, columns int) string {
	line := ""
	for _, t := range a.ticks {
		label := cut(Safe(t.label), 14)
		start := min(max(int(a.place(t.value)*float64(columns))-width(label)/2, 0), max(columns-width(label), 0))
		if line == "" || start > width(line) {
			line += strings.Repeat(" ", start-width(line)) + label
		}
	}
	return line
}

// A Braille character has this many dots.
const dotsAcross, dotsDown = 2, 4

// canvas draws with the dots of Braille characters.
type canvas struct {
	columns, rows int
	dots          []rune
	series        []int
}

func newCanvas(columns, rows int) *canvas {
	return &canvas{columns: columns, rows: rows, dots: make([]rune, columns*rows), series: make([]int, columns*rows)}
}

// line takes its ends as fractions of the canvas, from the top left.
func (c *canvas) line(x0, y0, x1, y1 float64, series int) {
	bits := [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	across, down := float64(c.columns*dotsAcross-1), float64(c.rows*dotsDown-1)
	steps := max(math.Ceil(math.Abs(x1-x0)*across), math.Ceil(math.Abs(y1-y0)*down), 1)
	for step := 0.0; step <= steps; step++ {
		x := int(math.Round(min(max(x0+(x1-x0)*step/steps, 0), 1) * across))
		y := int(math.Round(min(max(y0+(y1-y0)*step/steps, 0), 1) * down))
		cell := y/dotsDown*c.columns + x/dotsAcross
		c.dots[cell] |= bits[y%dotsDown][x%dotsAcross]
		c.series[cell] = series
	}
}

func (c *canvas) row(row int, s Style, useMarks bool) string {
	const blankBraille = 0x2800
	var text strings.Builder
	for cell := row * c.columns; cell < (row+1)*c.columns; cell++ {
		switch {
		case c.dots[cell] == 0:
			text.WriteByte(' ')
		case useMarks:
			text.WriteRune(seriesMarks[c.series[cell]])
		default:
			text.WriteString(s.paint(seriesLooks[c.series[cell]], string(blankBraille+c.dots[cell])))
		}
	}
	return strings.TrimRight(text.String(), " ")
}
