package filesystem

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/parquet"
	"github.com/runnel/runnel/engine/internal/state"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Statistics rest on about so many rows, from the starts of at most so many files.
const (
	measuredRows  = 16 << 10
	measuredFiles = 8
)

// measurement is a sample of a scan's rows.
type measurement struct {
	rows *batch.Batch
	// bytes is the part of the files that the rows take.
	bytes int64
}

// Statistics implements connector.Measurer. A sample is scaled by the sizes of the
// files. Folders and Parquet's footers then give what they know better.
func (s *source) Statistics(scan connector.Scan) (stats connector.Statistics, err error) {
	splits, err := s.fileSplits(scan)
	if err != nil {
		return stats, err
	}
	m := measurement{rows: &batch.Batch{}}
	for _, c := range scan.Columns {
		m.rows.Columns = append(m.rows.Columns, batch.NewVector(slices.Concat(s.partitions.columns, s.metadata)[c].Type))
	}
	for _, sp := range splits {
		if stats.Bytes += sp.size; sp.size == unknownSize {
			return stats, diag.Errorf(s.site, diag.Unsupported, "a pipe cannot be measured")
		}
	}
	sampled := spread(splits, measuredFiles)
	for _, sp := range sampled {
		if err := m.sample(sp, measuredRows/len(sampled)); err != nil {
			return stats, err
		}
	}
	if stats.Rows = int64(m.rows.Size); m.bytes > 0 && m.bytes < stats.Bytes {
		stats.Rows = scale(stats.Rows, stats.Bytes, m.bytes)
	}
	var footers []connector.ColumnStatistics
	if s.parquet != nil && len(splits) > 0 {
		if stats.Rows, footers, err = measureFooters(splits); err != nil {
			return stats, err
		}
	}
	stats.Sample = m.rows
	for i, v := range m.rows.Columns {
		column := estimate(v, stats.Rows)
		if len(splits) > 0 && splits[0].padding != nil && splits[0].padding[i] != nil {
			column = measureConstant(splits, i, stats)
		} else if footers != nil {
			column, footers = refine(column, footers[0]), footers[1:]
		}
		stats.Columns = append(stats.Columns, column)
	}
	return stats, nil
}

func scale(n, by, over int64) int64 {
	return int64(math.Round(float64(n) * float64(by) / float64(max(over, 1))))
}

// spread returns at most n of the splits, evenly apart.
func spread(splits []*split, n int) []*split {
	picked := make([]*split, min(n, len(splits)))
	for i := range picked {
		picked[i] = splits[i*len(splits)/len(picked)]
	}
	return picked
}

// sample adds a file's first rows. It takes text in whole chunks, whose sizes are known.
func (m *measurement) sample(s *split, rows int) error {
	reader, err := s.Open(nil)
	if err != nil {
		return err
	}
	defer reader.Close()
	b := m.rows.Clone()
	for rows > 0 {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		for more := err == nil; more && (rows > 0 || s.parquet == nil); rows -= b.Size {
			more, err = chunk.Decode(b, batch.DefaultRows, new(account.Ledger))
			m.rows.Append(b, b.Rows())
		}
		if err != nil {
			return err
		}
		m.bytes += chunk.Bytes()
	}
	return nil
}

// estimate describes a column of so many rows from a sample of it. The sample's
// least and greatest values count only if it is the whole.
func estimate(sample *batch.Vector, rows int64) connector.ColumnStatistics {
	size := int64(sample.Len())
	values := sample.WithoutNulls(batch.All(sample.Len()), new([]int32))
	c := connector.ColumnStatistics{Nulls: scale(size-int64(len(values)), rows, size), Distinct: connector.Unknown}
	if len(sample.Type.Fields) > 0 {
		return c
	}
	keys := state.NewKeys([]types.Type{sample.Type})
	ids := keys.Insert([]*batch.Vector{sample}, values)
	counts, once := make([]int, keys.Len()), 0
	for _, i := range values {
		counts[ids[i]]++
	}
	for _, n := range counts {
		if n == 1 {
			once++
		}
	}
	if c.Distinct = int64(len(counts)); len(values) == 0 {
		return c
	}
	if rows > size && isClustered(sample, values, len(counts)) {
		c.Distinct = scale(c.Distinct, rows, size)
		return c
	}
	if rows > size {
		// Haas and Stokes: the more values were seen just once, the more were not seen.
		unseen := (1 - float64(size)/float64(rows)) * float64(once) / float64(len(values))
		c.Distinct = int64(math.Round(float64(len(counts)) / (1 - unseen)))
		return c
	}
	compare := func(i, j int32) int { return batch.Compare(sample, int(i), sample, int(j)) }
	c.Least, c.Greatest = batch.NewVector(sample.Type), batch.NewVector(sample.Type)
	c.Least.Append(sample, []int32{slices.MinFunc(values, compare)})
	c.Greatest.Append(sample, []int32{slices.MaxFunc(values, compare)})
	return c
}

// isClustered reports whether equal values lie together, as in a sorted file. The
// rest of the file will then bring new ones at the same rate.
func isClustered(sample *batch.Vector, values []int32, distinct int) bool {
	const fewestRuns = 16
	runs := 1
	for k := 1; k < len(values); k++ {
		if batch.Compare(sample, int(values[k-1]), sample, int(values[k])) != 0 {
			runs++
		}
	}
	return runs == distinct && runs >= fewestRuns
}

// measureConstant describes a column that has one value in each file.
func measureConstant(splits []*split, column int, table connector.Statistics) connector.ColumnStatistics {
	values, nullBytes := batch.NewVector(splits[0].padding[column].Type), int64(0)
	for _, s := range splits {
		if values.Append(s.padding[column], batch.All(1)); s.padding[column].IsNull(0) {
			nullBytes += s.size
		}
	}
	c := estimate(values, int64(values.Len()))
	c.Nulls = scale(table.Rows, nullBytes, table.Bytes)
	return c
}

// footerTally adds up what footers say of a column.
type footerTally struct {
	connector.ColumnStatistics
	unbounded bool
}

func (t *footerTally) add(b connector.Bounds, nulls int64) {
	if t.Nulls += nulls; nulls == connector.Unknown || t.Nulls < nulls {
		t.Nulls = connector.Unknown
	}
	switch t.unbounded = t.unbounded || b.Least == nil && !b.AllNull; {
	case t.unbounded:
		t.Least, t.Greatest = nil, nil
	case b.AllNull:
	case t.Least == nil:
		t.Least, t.Greatest = b.Least, b.Greatest
	default:
		if batch.Compare(b.Least, 0, t.Least, 0) < 0 {
			t.Least = b.Least
		}
		if batch.Compare(b.Greatest, 0, t.Greatest, 0) > 0 {
			t.Greatest = b.Greatest
		}
	}
}

// measureFooters returns the rows of the wanted row groups, and what is known of
// each decoded column. Of many files it reads some, and scales.
func measureFooters(splits []*split) (rows int64, columns []connector.ColumnStatistics, err error) {
	tallies, read := make([]footerTally, len(splits[0].decoded)), spread(splits, 4*sampledFooters)
	for _, s := range read {
		n, err := s.tallyFooter(tallies)
		if rows += n; err != nil {
			return 0, nil, err
		}
	}
	for _, t := range tallies {
		if len(read) < len(splits) {
			t.ColumnStatistics = connector.ColumnStatistics{Nulls: connector.Unknown}
		}
		columns = append(columns, t.ColumnStatistics)
	}
	return scale(rows, int64(len(splits)), int64(len(read))), columns, nil
}

func (s *split) tallyFooter(tallies []footerTally) (rows int64, err error) {
	r, err := s.openGroups(context.Background())
	if err != nil {
		return 0, err
	}
	defer r.Close()
	decoder := r.decoders.Get().(*parquet.Decoder)
	for group, wanted := range r.wanted {
		for i := 0; wanted && i < len(tallies); i++ {
			tallies[i].add(decoder.Bounds(group, i))
		}
		if wanted {
			rows += r.Rows(group)
		}
	}
	return rows, nil
}

// refine corrects an estimate by the footers.
func refine(c, footers connector.ColumnStatistics) connector.ColumnStatistics {
	if footers.Nulls != connector.Unknown {
		c.Nulls = footers.Nulls
	}
	if c.Least != nil || footers.Least == nil {
		return c
	}
	if c.Least, c.Greatest = footers.Least, footers.Greatest; c.Least.Type.Storage() == types.StoreInt {
		if span := c.Greatest.Ints[0] - c.Least.Ints[0]; span >= 0 && span < c.Distinct {
			c.Distinct = span + 1
		}
	}
	return c
}
