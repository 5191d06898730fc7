package render

import (
	"context"
	"errors"
	"io"

	"github.com/runnel/runnel/engine"
)

// Table is rows that are ready to be drawn.
type Table struct {
	// Columns may lack types, as those of a listing do.
	Columns []engine.Column
	Rows    []Row
	// Changes shows each row's change kind before it.
	Changes bool
	// Truncated is set if there were more rows.
	Truncated bool
	// Folds lets the columns that do not fit go on in further boxes, if those take few lines.
	Folds  bool
	Footer Footer
}

// Row is a row of a Table.
type Row struct {
	Kind  engine.ChangeKind
	Cells []Cell
}

// Cell is a value of a Table. Its text is as it came, and not yet safe.
type Cell struct {
	Text string
	Null bool
}

// RowOf prepares a row for drawing.
func RowOf(row engine.Row) Row {
	cells := make([]Cell, row.Len())
	for i := range cells {
		cells[i] = Cell{Text: row.Text(i), Null: row.IsNull(i)}
	}
	return Row{Kind: row.Kind(), Cells: cells}
}

// Listing returns a table of plain text.
func Listing(headings []string, rows [][]string) *Table {
	t := &Table{}
	for _, heading := range headings {
		t.Columns = append(t.Columns, engine.Column{Name: heading})
	}
	for _, row := range rows {
		cells := make([]Cell, len(row))
		for i, text := range row {
			cells[i].Text = text
		}
		t.Rows = append(t.Rows, Row{Cells: cells})
	}
	return t
}

// FirstRows computes a table of at most limit rows, and reads no further.
func FirstRows(ctx context.Context, q Query, limit int) (*Table, error) {
	cursor, err := q.Open(ctx, engine.PreviewOptions{Limit: limit})
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	t := &Table{Columns: cursor.Columns(), Changes: cursor.Updating()}
	if err := eachBatch(cursor, func(rows []engine.Row) error {
		for _, row := range rows {
			t.Rows = append(t.Rows, RowOf(row))
		}
		return nil
	}); err != nil {
		return nil, err
	}
	count := Count(int64(len(t.Rows)), "row")
	if t.Truncated = cursor.Truncated(); t.Truncated {
		count = "first " + count + "; there are more"
	}
	t.Footer = rowsFooter(count, cursor.Job())
	return t, nil
}

func eachBatch(cursor *engine.Cursor, use func([]engine.Row) error) error {
	for {
		rows, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(rows)
		}
		if err != nil {
			return err
		}
	}
}
