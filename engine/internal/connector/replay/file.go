// Package replay records the rows of a live table with their partitions and
// arrival times, and reads the recording as a table.
package replay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/runnel/runnel/engine/internal/checkpoint"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

const (
	formatName = "runnel-recording"
	version    = 1
)

// The kinds of change that a recording may hold.
const (
	inserts   = "inserts"
	changelog = "changelog"
	upserts   = "upserts"
)

// Header is the first line of a recording.
type Header struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Table   string    `json:"table"`
	Started time.Time `json:"started"`
	// Schema is what CREATE TABLE has in parentheses, and Columns what a row holds.
	Schema     string   `json:"schema"`
	Columns    []column `json:"columns"`
	Changes    string   `json:"changes"`
	Partitions []string `json:"partitions"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// arrival is any later line: rows that came together.
type arrival struct {
	Partition int `json:"partition"`
	// Micros counts from the start of the recording.
	Micros int64    `json:"micros"`
	Kinds  []string `json:"kinds,omitempty"`
	Rows   [][]any  `json:"rows"`
}

// lines reads a recording.
type lines struct {
	*bufio.Scanner
	file   *os.File
	number int
}

func open(path string) (*lines, Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Header{}, err
	}
	l := &lines{Scanner: bufio.NewScanner(file), file: file, number: 1}
	l.Buffer(nil, 8*format.MaxRecordBytes) // escapes make a value longer
	var h Header
	switch {
	case !l.Scan() || json.Unmarshal(l.Bytes(), &h) != nil && h.Version == version || h.Format != formatName:
		err = cmp.Or(l.Err(), fmt.Errorf("%s is not a recording; %%record makes one", path))
	case h.Version > version:
		err = checkpoint.Newer(path)
	case h.Version < version:
		err = fmt.Errorf("%s is a recording without a version", path)
	default:
		return l, h, nil
	}
	_ = file.Close()
	return nil, h, err
}

// ReadHeader reads the start of the recording that a table names.
func ReadHeader(t connector.Table) (Header, error) {
	o := connector.ReadOptions(t)
	o.Required("path")
	if err := o.Mistake(); err != nil {
		return Header{}, err
	}
	path, _ := o.Lookup("path")
	l, h, err := open(userpath.Expand(path.Value))
	if err != nil {
		return h, diag.At(path.ValueSpan, diag.IO, err)
	}
	return h, l.file.Close()
}

func describe(fields []types.Field) (columns []column) {
	for _, f := range fields {
		columns = append(columns, column{f.Name, f.Type.Optional().Serializable()})
	}
	return columns
}
