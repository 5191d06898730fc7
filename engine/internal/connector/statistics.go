package connector

import "github.com/runnel/runnel/engine/internal/batch"

// Measurer is a source that can tell the optimizer about its rows.
type Measurer interface {
	// Statistics describes the rows that a scan would give, and its columns in
	// their order. It reads a little of the data. Only the scan's Columns and
	// Conditions count.
	Statistics(Scan) (Statistics, error)
}

// Statistics are estimates: a plan may rest on them, but never an answer.
type Statistics struct {
	// Bytes is the size of the data as it is stored, with all columns.
	Rows, Bytes int64
	Columns     []ColumnStatistics
	// Sample holds some of the rows, or is nil.
	Sample *batch.Batch
}

// ColumnStatistics describes one column.
type ColumnStatistics struct {
	// Distinct does not count NULL. It is Unknown for values that have parts.
	Nulls, Distinct int64
	// Least and Greatest each hold one value, or are nil if unknown.
	Least, Greatest *batch.Vector
}

// Unknown is a count that a source cannot estimate.
const Unknown = -1

// Counter is a source that knows how many rows it has, if they end.
type Counter interface {
	RowCount() int64
}
