package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/runnel/runnel/engine"
)

// parquet is a format of files only.
const parquet Format = "parquet"

// ErrFileExists is returned for a file that may not be replaced.
var ErrFileExists = errors.New("that file exists")

// File is where a result is saved, in the format that its name says.
type File struct {
	Path string
	// Replace lets it take the place of an existing file, once it is complete.
	Replace bool
	// ForSpreadsheet is that of Writer.
	ForSpreadsheet bool
}

// Save computes a query's rows and writes them.
func (f File) Save(ctx context.Context, q Query) (footer Footer, err error) {
	err = f.create(func(out io.Writer, format Format) (err error) {
		if format != parquet {
			footer, err = Writer{Output: out, Format: format, ForSpreadsheet: f.ForSpreadsheet}.Write(ctx, q)
			return err
		}
		cursor, err := q.Open(ctx, engine.PreviewOptions{})
		if err != nil {
			return err
		}
		defer cursor.Close()
		count, err := cursor.WriteParquet(out)
		footer = rowsFooter(Count(count, "row"), cursor.Job())
		return err
	})
	if err != nil {
		return nil, err
	}
	footer[0] = "saved " + footer[0] + " in " + f.Path
	return footer, nil
}

// SaveRows writes rows that are at hand.
func (f File) SaveRows(columns []engine.Column, rows []engine.Row, changes bool) error {
	return f.create(func(out io.Writer, format Format) error {
		if format == parquet {
			return engine.WriteParquet(out, rows, changes)
		}
		return Writer{Output: out, Format: format, Changelog: changes, ForSpreadsheet: f.ForSpreadsheet}.writeRows(columns, rows)
	})
}

// Format returns the one that the file's name stands for.
func (f File) Format() (Format, error) {
	formats := map[string]Format{".csv": CSV, ".jsonl": JSONLines, ".ndjson": JSONLines, ".parquet": parquet, ".md": Markdown}
	if format, ok := formats[strings.ToLower(filepath.Ext(f.Path))]; ok {
		return format, nil
	}
	return "", errors.New("end the name in .csv, .jsonl, .parquet or .md")
}

// create writes under a hidden name first, since half a file would pass for a whole one.
func (f File) create(write func(io.Writer, Format) error) error {
	format, err := f.Format()
	if err != nil {
		return err
	}
	old, err := os.Lstat(f.Path)
	if err == nil && (!f.Replace || old.IsDir()) {
		return ErrFileExists
	}
	hidden := filepath.Join(filepath.Dir(f.Path), fmt.Sprintf(".saving-%016x", rand.Uint64()))
	mode := fs.FileMode(0o666)
	if old != nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return f.failure(err)
	}
	defer os.Remove(hidden)
	if err = write(file, format); err == nil && old != nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return f.failure(err)
	}
	if _, err := os.Lstat(f.Path); err == nil && !f.Replace {
		return ErrFileExists
	}
	return f.failure(os.Rename(hidden, f.Path))
}

// failure keeps the hidden name out of what the system says.
func (f File) failure(err error) error {
	if refusal, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about another file
		return fmt.Errorf("cannot save: %s: %w", f.Path, refusal.Err)
	}
	return err
}
