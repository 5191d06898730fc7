package filesystem

import (
	"context"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
)

// Disorder is how far the values of a timestamp column lie behind the latest
// before them in their file.
type Disorder struct {
	Column      types.Field
	Rows, Nulls int64
	// Late holds, for each of Delays, the rows that a watermark so far behind has reached.
	Late []int64
}

// Delays lists the delays that Disorder tries, ascending.
func Delays() []time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	return []time.Duration{
		time.Millisecond, s / 10, s, 2 * s, 5 * s, 10 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 30 * m, h, 2 * h, 6 * h, 12 * h, 24 * h,
	}
}

// measureDisorder stops after so many rows that more would change little.
func (s *source) measureDisorder(ctx context.Context) (all []Disorder, _ error) {
	const enoughRows = 10_000_000
	var columns []int
	delays := Delays()
	for c, column := range s.partitions.columns {
		if column.Type.IsTimestamp() {
			columns, all = append(columns, c), append(all, Disorder{Column: column, Late: make([]int64, len(delays))})
		}
	}
	if all == nil {
		return nil, nil
	}
	file, latest := "", make([]int64, len(all))
	for b, err := range s.batches(ctx, columns) {
		if err != nil {
			return nil, err
		}
		for c, v := range b.Columns {
			if b.file != file {
				latest[c] = batch.NoWatermark
			}
			latest[c] = all[c].add(v, latest[c], delays)
		}
		if file = b.file; all[0].Rows >= enoughRows {
			break
		}
	}
	return all, nil
}

func (d *Disorder) add(v *batch.Vector, latest int64, delays []time.Duration) int64 {
	d.Rows += int64(v.Len())
	ticksPerMilli := v.Type.TicksPerSecond() / 1000
	for i, ticks := range v.Ints {
		if v.IsNull(i) {
			d.Nulls++
			continue
		}
		millis := datetime.FloorDiv(ticks, ticksPerMilli)
		latest = max(latest, millis)
		for k := 0; k < len(delays) && latest-millis >= delays[k].Milliseconds(); k++ {
			d.Late[k]++
		}
	}
	return latest
}
