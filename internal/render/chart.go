package render

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine"
)

// ChartKind is a way to plot rows.
type ChartKind string

// The kinds of chart.
const (
	Line      ChartKind = "line"
	Bar       ChartKind = "bar"
	Scatter   ChartKind = "scatter"
	Histogram ChartKind = "hist"
)

// Chart is a plot of a table. The first column gives x, or a bar's label, and
// each numeric column after it a series. A text column between the two splits
// the first series by its values. A histogram takes the first numeric column.
type Chart struct {
	Footer Footer

	kind           ChartKind
	xTitle, yTitle string
	series         []series
	// labels names the positions of x if those are not numbers or times.
	labels []string
	// zone is set if x is a time, in seconds.
	zone *time.Location
}

type series struct {
	name   string
	points []point
}

type point struct{ x, y float64 }

// place is a position on an axis of labels. A bar whose label repeats within its
// series gets a place of its own, or it would cover the one before.
type place struct {
	label  string
	repeat int
}

const (
	maxSeries = 8
	maxBars   = 40
)

// NewChart plots rows. It fails only if the columns do not suit the kind.
func NewChart(kind ChartKind, columns []engine.Column, rows []engine.Row) (*Chart, error) {
	var values []int
	for c, column := range columns {
		if column.Numeric && (c > 0 || kind == Histogram) {
			values = append(values, c)
		}
	}
	switch {
	case len(values) == 0 && kind == Histogram:
		return nil, errors.New("a histogram needs a numeric column")
	case len(values) == 0:
		return nil, errors.New("a chart needs a column for x, and then a numeric one")
	}
	c := &Chart{kind: kind, xTitle: columns[0].Name, yTitle: columns[values[0]].Name}
	if kind == Histogram {
		c.xTitle, c.yTitle = c.yTitle, "rows"
		c.countIntoBins(rows, values[0])
		c.noteUnused(columns, values[0])
		return c, nil
	}
	c.collect(columns, rows, values)
	return c, nil
}

// SortByX puts rows in the order of their first column, if that holds numbers or times.
func SortByX(rows []engine.Row) {
	xOf := func(row engine.Row) float64 {
		if t, ok := row.Value(0).(time.Time); ok {
			return secondsOf(t)
		}
		x, _ := number(row.Value(0))
		return x
	}
	slices.SortStableFunc(rows, func(a, b engine.Row) int { return cmp.Compare(xOf(a), xOf(b)) })
}

func (c *Chart) noteUnused(columns []engine.Column, used ...int) {
	var names []string
	for i, column := range columns {
		if !slices.Contains(used, i) {
			names = append(names, column.Name)
		}
	}
	if names != nil {
		c.Footer = append(c.Footer, "not drawn: "+strings.Join(names, ", "))
	}
}

func (c *Chart) collect(columns []engine.Column, rows []engine.Row, values []int) {
	splitBySecond := values[0] > 1
	if splitBySecond {
		values = values[:1]
		c.noteUnused(columns, 0, 1, values[0])
	} else if c.noteUnused(columns, append(values, 0)...); len(values) > 1 {
		c.yTitle = ""
	}
	var undrawn, beyondLimits int64
	positions, repeats := map[place]int{}, map[[2]string]int{}
	for _, row := range rows {
		at := place{label: row.Text(0)}
		if c.kind == Bar {
			bar := [2]string{at.label}
			if splitBySecond {
				bar[1] = row.Text(1)
			}
			at.repeat = repeats[bar]
			repeats[bar]++
		}
		x, hasX := c.xOf(row, at, positions)
		for _, column := range values {
			name := columns[column].Name
			if splitBySecond {
				name = row.Text(1)
			}
			switch y, hasY := number(row.Value(column)); {
			case !hasX || !hasY:
				undrawn++
			case c.kind == Bar && x >= maxBars || !c.add(name, point{x, y}):
				beyondLimits++
			}
		}
	}
	if c.kind == Bar {
		c.labels = c.labels[:min(len(c.labels), maxBars)]
	}
	for _, s := range c.series {
		slices.SortStableFunc(s.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	}
	c.note(undrawn, "not drawn: NULL or not finite")
	c.note(beyondLimits, "not drawn: a chart has at most "+strconv.Itoa(maxBars)+" bars and "+strconv.Itoa(maxSeries)+" series; choose them with ORDER BY and LIMIT")
}

func (c *Chart) note(values int64, why string) {
	if values > 0 {
		c.Footer = append(c.Footer, Count(values, "value")+" "+why)
	}
}

func (c *Chart) xOf(row engine.Row, at place, positions map[place]int) (float64, bool) {
	if c.kind != Bar {
		switch value := row.Value(0).(type) {
		case nil:
			return 0, false
		case time.Time:
			c.zone = value.Location()
			return secondsOf(value), true
		case int64, float64, *big.Rat:
			return number(value)
		}
	}
	if _, known := positions[at]; !known {
		positions[at], c.labels = len(c.labels), append(c.labels, at.label)
	}
	return float64(positions[at]), true
}

func (c *Chart) add(name string, p point) bool {
	at := slices.IndexFunc(c.series, func(s series) bool { return s.name == name })
	if at < 0 && len(c.series) == maxSeries {
		return false
	}
	if at < 0 {
		at, c.series = len(c.series), append(c.series, series{name: name})
	}
	c.series[at].points = append(c.series[at].points, p)
	return true
}

func number(value any) (n float64, ok bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case *big.Rat:
		n, _ = value.Float64()
		return n, true
	default:
		return 0, false
	}
}

// countIntoBins makes a bar of each range of a round width.
func (c *Chart) countIntoBins(rows []engine.Row, column int) {
	var values []float64
	whole := true
	for _, row := range rows {
		if value, ok := number(row.Value(column)); ok {
			values, whole = append(values, value), whole && value == math.Trunc(value)
		}
	}
	if c.note(int64(len(rows)-len(values)), "not counted: NULL or not finite"); len(values) == 0 {
		return
	}
	low, high := slices.Min(values), slices.Max(values)
	step := roundStep(high/20 - low/20)
	if whole {
		step = max(step, 1)
	}
	// The nudge keeps 0.3 out of the bin that ends at 3 × 0.1.
	binOf := func(value float64) float64 { return math.Floor(value/step + 1e-9) }
	bins := make([]point, int(binOf(high)-binOf(low))+1)
	for i := range bins {
		start := (binOf(low) + float64(i)) * step
		bins[i].x, c.labels = float64(i), append(c.labels, "["+shortNumber(start, step)+", "+shortNumber(start+step, step)+")")
	}
	for _, value := range values {
		bins[int(binOf(value)-binOf(low))].y++
	}
	c.series = []series{{name: "rows", points: bins}}
}

func (c *Chart) hasBars() bool { return c.kind == Bar || c.kind == Histogram }
