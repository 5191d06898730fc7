// Package checkpoint stores the state of jobs. A checkpoint and a savepoint are
// the same thing on disk: a folder with a manifest and files of rows. The format
// is described in docs/operations.md, and every later release must read it.
package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const (
	version      = 1
	manifestName = "manifest"
	headerFormat = "runnel state %d %08x\n"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Manifest describes a snapshot of a job.
type Manifest struct {
	Job string `json:"job"`
	// Identity stays the same however often the job is restored. Its sinks know
	// their own output by it.
	Identity  string    `json:"identity"`
	Taken     time.Time `json:"taken"`
	KeyGroups int       `json:"keyGroups"`
	Steps     []*Step   `json:"steps"`
	Files     []File    `json:"files"`
}

// File is a file of rows in the snapshot's folder.
type File struct {
	Name     string `json:"name"`
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
}

// Step is what all subtasks of a step remember.
type Step struct {
	// ID is the step's UID, or else a description of it.
	ID          string `json:"id"`
	Place       Place  `json:"place"`
	Parallelism int    `json:"parallelism"`
	Finished    bool   `json:"finished,omitempty"`
	// Watermark is the least of its subtasks'.
	Watermark int64   `json:"watermark"`
	Parts     []Part  `json:"parts,omitempty"`
	Splits    []Split `json:"splits,omitempty"`
	// Skipping describes a scan that lets its source skip rows, which changes how they count.
	Skipping string `json:"skipping,omitempty"`
	// Windows describes those that the state belongs to.
	Windows string `json:"windows,omitempty"`
	// Prepared holds a sink's names for output that is durable, but may not be visible.
	Prepared []string `json:"prepared,omitempty"`
}

// Part is the rows that one subtask has of one table of state.
type Part struct {
	Table   string   `json:"table"`
	Columns []Column `json:"columns"`
	// Subtask is Anywhere for rows that were not in the subtask of their key.
	Subtask int   `json:"subtask"`
	Rows    int64 `json:"rows"`

	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Bytes  int64  `json:"bytes"`
}

// Anywhere is the Subtask of a part that may hold any key.
const Anywhere = -1

// Column describes a column of state.
type Column struct {
	Name string `json:"name"`
	// Type is as SQL writes it, with STRING in place of a Go value.
	Type string `json:"type"`
}

// ColumnsOf describes fields.
func ColumnsOf(fields []types.Field) []Column {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		columns[i] = Column{field.Name, shown(field.Type).Serializable()}
	}
	return columns
}

func shown(t types.Type) types.Type {
	if t.Kind == types.KindRecord {
		return types.String
	}
	t.NotNull, t.Fields = false, slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = shown(t.Fields[i].Type)
	}
	return t
}

// Split is how far a split of a source has been read.
type Split struct {
	Name string `json:"name"`
	Done bool   `json:"done,omitempty"`
	// Rows counts those read since Position, or if that is empty since the start.
	Position  string `json:"position,omitempty"`
	Rows      int64  `json:"rows"`
	Watermark int64  `json:"watermark"`
	// Fingerprint lets the source tell whether those rows have changed since.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Step returns the step with an ID, or nil.
func (m *Manifest) Step(id string) *Step {
	if at := slices.IndexFunc(m.Steps, func(s *Step) bool { return s.ID == id }); at >= 0 {
		return m.Steps[at]
	}
	return nil
}

// Add joins what one subtask reports of a step to what others have.
func (m *Manifest) Add(report Step) {
	step := m.Step(report.ID)
	if step == nil {
		m.Steps = append(m.Steps, &report)
		return
	}
	step.Parallelism, step.Watermark = max(step.Parallelism, report.Parallelism), min(step.Watermark, report.Watermark)
	step.Finished = step.Finished && report.Finished
	step.Parts, step.Splits = append(step.Parts, report.Parts...), append(step.Splits, report.Splits...)
	step.Prepared = append(step.Prepared, report.Prepared...)
}

func (m *Manifest) encode() ([]byte, error) {
	body, err := json.MarshalIndent(m, "", " ")
	body = append(body, '\n')
	return append(fmt.Appendf(nil, headerFormat, version, crc32.Checksum(body, castagnoli)), body...), err
}

// ErrNewer is the cause of every error from Newer.
var ErrNewer = errors.New("a later release of runnel wrote it")

// Newer returns the refusal of something stored whose version is above the one known.
func Newer(path string) error {
	return diag.Errorf(diag.Span{}, diag.Unsupported, "cannot read %s: %w", path, ErrNewer).Hintf("upgrade runnel")
}

func decodeManifest(content []byte) (*Manifest, error) {
	var written int
	var checksum uint32
	header, body, _ := bytes.Cut(content, []byte("\n"))
	switch _, err := fmt.Sscanf(string(header)+"\n", headerFormat, &written, &checksum); {
	case written > version: // whatever follows, or it would be passed over as damaged
		return nil, ErrNewer
	case err != nil || crc32.Checksum(body, castagnoli) != checksum:
		return nil, errors.New("its manifest is cut short or changed")
	}
	m := &Manifest{}
	return m, json.Unmarshal(body, m)
}
