package insight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Walk is a place among a stepper's frames.
type Walk struct {
	Stepper
	At int
}

// Frame returns the one that the walk is at.
func (w *Walk) Frame() *Frame { return w.Frames()[w.At] }

// Back goes back by n frames, or to the first.
func (w *Walk) Back(n int) { w.At = max(w.At-n, 0) }

// Until goes on to the next frame that meets a goal. It reports false if it had to
// stop short, at the end of the job or of ctx.
func (w *Walk) Until(ctx context.Context, meets Goal) (bool, error) {
	for ctx.Err() == nil {
		if w.At == len(w.Frames())-1 {
			if more, err := w.Advance(ctx); !more || err != nil {
				return false, err
			}
		}
		if w.At++; meets(w.Frame()) {
			return true, nil
		}
	}
	return false, nil
}

// Insert puts a row in after the frame at hand, and goes to it.
func (w *Walk) Insert(ctx context.Context, row string) error {
	return w.land(w.Stepper.Insert(ctx, w.At, row))
}

// Raise moves the watermark after the frame at hand, and goes to that.
func (w *Walk) Raise(ctx context.Context, watermark string) error {
	return w.land(w.Stepper.Raise(ctx, w.At, watermark))
}

func (w *Walk) land(at int, err error) error {
	if err != nil {
		at = w.At
	}
	w.At = min(at, len(w.Frames())-1)
	return err
}

// Table returns the rows that the changes of frames add up to.
func Table(frames []*Frame) (rows [][]string) {
	freed := 0 // an update keeps the place of the row that it replaces
	for _, frame := range frames {
		for _, change := range frame.Changes {
			switch {
			case change.Kind == "+U":
				rows = slices.Insert(rows, min(freed, len(rows)), change.Cells)
			case !change.Retracts():
				rows = append(rows, change.Cells)
			default:
				if at := slices.IndexFunc(rows, func(row []string) bool { return slices.Equal(row, change.Cells) }); at >= 0 {
					rows, freed = slices.Delete(rows, at, at+1), at
				}
			}
		}
	}
	return rows
}

// Goal tells the frames at which to stop.
type Goal func(*Frame) bool

// Any is met by every frame.
func Any(*Frame) bool { return true }

// Next is met by a frame that has one of some events.
func Next(events Events) Goal { return func(f *Frame) bool { return f.Events&events != 0 } }

var (
	eventNames = map[string]Events{
		"record": Record, "watermark": Watermark, "timer": Timer, "output": Output, "late": Late, "dropped": Dropped, "retraction": Retraction, "end": End,
	}
	comparison = regexp.MustCompile(`^([^<>=!]+?)\s*(<=|>=|<>|!=|==|=|<|>)\s*(.+)$`)
)

// ParseGoal reads the name of an event, or a comparison such as price > 100, which a
// record or a change of the result meets.
func (w *Walk) ParseGoal(text string) (Goal, error) {
	text = strings.TrimSpace(text)
	if events, ok := eventNames[strings.ToLower(text)]; ok {
		return Next(events), nil
	}
	parts := comparison.FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("write record, watermark, timer, output, late, dropped, retraction or end, or a test such as price > 100")
	}
	name, operator, want := strings.Trim(parts[1], "`"), parts[2], strings.Trim(parts[3], `'"`)
	columns, known := w.Columns(), slices.Clone(w.Columns())
	for _, form := range w.Forms() {
		known = append(known, strings.Split(form[strings.LastIndex(form, ": ")+len(": "):], ", ")...)
	}
	if !slices.ContainsFunc(known, func(column string) bool { return strings.EqualFold(column, name) }) {
		return nil, fmt.Errorf("no column %q; there are %s", name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
	}
	return func(f *Frame) bool {
		values := slices.Clone(f.Input)
		for _, change := range f.Changes {
			for c, cell := range change.Cells {
				values = append(values, Value{columns[c], cell})
			}
		}
		return slices.ContainsFunc(values, func(v Value) bool { return strings.EqualFold(v.Name, name) && holds(v.Text, operator, want) })
	}, nil
}

// holds compares numbers as numbers, and all else as text.
func holds(got, operator, want string) bool {
	order := strings.Compare(got, want)
	if y, err := strconv.ParseFloat(want, 64); err == nil {
		x, err := strconv.ParseFloat(got, 64)
		if order = cmp.Compare(x, y); err != nil {
			return false
		}
	}
	switch {
	case order == 0:
		return operator != "!=" && strings.Contains(operator, "=")
	case order < 0:
		return operator == "!=" || strings.Contains(operator, "<")
	default:
		return operator == "!=" || strings.Contains(operator, ">")
	}
}
