package viewer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/internal/userpath"
	"github.com/runnel/runnel/repl/internal/tty"
)

// askWhereToSave saves the rows as they are now, however long the answer takes.
func (m *model) askWhereToSave() {
	rows, count := m.rows, render.Count(int64(len(m.rows)), m.unit())
	m.field = &field{label: "save " + count + " as (.csv, .jsonl, .parquet, .md): ", entered: func(path string) error {
		err := save(strings.TrimSpace(path), m.columns, rows, m.changelog)
		if err == nil {
			m.message = message{"saved " + count + " in " + path, tty.Green}
		}
		return err
	}}
}

// save writes a new file, in the format that its name says.
func save(path string, columns []engine.Column, rows []engine.Row, changes bool) error {
	err := render.File{Path: userpath.Expand(path), ForSpreadsheet: true}.SaveRows(columns, rows, changes)
	if errors.Is(err, render.ErrFileExists) {
		return fmt.Errorf("%w; choose another name", err)
	}
	return err
}
