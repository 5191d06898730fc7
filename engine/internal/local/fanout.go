package local

import (
	"errors"
	"slices"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/operator"
	"github.com/runnel/runnel/engine/internal/task"
)

// fanout sends everything to each of its consumers, and has had enough when
// they all have.
type fanout struct {
	consumers []consumer
	// sides holds the side output that each reads, or the zero tag.
	sides     []task.Tag
	satisfied []bool
}

func (f *fanout) add(c consumer, side task.Tag) {
	f.consumers, f.sides, f.satisfied = append(f.consumers, c), append(f.sides, side), append(f.satisfied, false)
}

// each calls send for the consumers that want more.
func (f *fanout) each(send func(k int, c consumer) error) error {
	for k, c := range f.consumers {
		if f.satisfied[k] {
			continue
		}
		if err := send(k, c); errors.Is(err, operator.ErrEnough) {
			f.satisfied[k] = true
		} else if err != nil {
			return err
		}
	}
	if len(f.consumers) > 0 && !slices.Contains(f.satisfied, false) {
		return operator.ErrEnough
	}
	return nil
}

func (f *fanout) push(b *batch.Batch) error { return f.pushSide(task.Tag{}, b) }

func (f *fanout) pushSide(side task.Tag, b *batch.Batch) error {
	return f.each(func(k int, c consumer) error {
		if f.sides[k] != side {
			return nil
		}
		return c.push(b)
	})
}

func (f *fanout) advance(watermark int64) error {
	return f.each(func(_ int, c consumer) error { return c.advance(watermark) })
}

func (f *fanout) end() error {
	for _, c := range f.consumers {
		if err := c.end(); err != nil {
			return err
		}
	}
	return nil
}

func (f *fanout) wanted() bool {
	return !slices.ContainsFunc(f.consumers, func(c consumer) bool { return !c.wanted() })
}
