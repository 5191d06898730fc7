package insight

import (
	"context"
	"slices"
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
