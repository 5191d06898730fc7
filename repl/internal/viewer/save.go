package viewer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/assist"
	"github.com/runnel/runnel/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// askWhereToSave saves the rows as they are now, however long the answer takes.
func (m *model) askWhereToSave() {
	rows, count := m.rows, render.Count(int64(len(m.rows)), m.unit())
	m.field = &field{label: "save " + count + " as (.csv, .jsonl, .md): ", entered: func(path string) error {
		err := save(strings.TrimSpace(path), m.columns, rows, m.changelog)
		if err == nil {
			m.message = message{"saved " + count + " in " + path, tty.Green}
		}
		return err
	}}
}

// save writes a new file, in the format that its name says.
func save(path string, columns []engine.Column, rows []engine.Row, changes bool) error {
	formats := map[string]render.Format{".csv": render.CSV, ".jsonl": render.JSONLines, ".md": render.Markdown}
	format, ok := formats[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return errors.New("end the name in .csv, .jsonl or .md")
	}
	path = assist.ExpandHome(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errors.New("that file exists; choose another name")
	} else if err != nil {
		return fmt.Errorf("cannot save: %w", err)
	}
	writer := render.Writer{Output: file, Format: format, Changelog: changes, ForSpreadsheet: true}
	if err := errors.Join(writer.WriteRows(columns, rows), file.Close()); err != nil {
		_ = os.Remove(path) // half a file would pass for a whole one
		return fmt.Errorf("cannot save: %w", err)
	}
	return nil
}
