package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

// Name is the value of the option 'connector'.
const Name = "replay"

// Factory returns the connector 'replay'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: Name,
		Doc:  "Reads what %record has captured. A table without columns takes the recorded ones.",
		Options: []connector.OptionDoc{
			{Key: "path", Doc: "The recording."},
			{Key: "speed", Default: "1", Doc: "How many times faster than they arrived the rows come, or max."},
		},
		NewSource: newSource,
	}
}

type source struct {
	connector.Table
	header Header
	path   string
	speed  float64
	// places holds the index within a recorded row of each column.
	places []int
}

func newSource(t connector.Table) (_ connector.Source, err error) {
	o := connector.ReadOptions(t)
	s := &source{Table: t, path: userpath.Expand(o.Required("path")), speed: math.Inf(1)}
	if speed := o.Text("speed", "1"); speed != "max" {
		if s.speed, err = strconv.ParseFloat(speed, 64); err != nil || s.speed < 0.001 || math.IsNaN(s.speed) {
			o.Reject("speed", "'max' or a number of at least 0.001")
		}
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	if s.header, err = ReadHeader(t); err != nil {
		return nil, err
	}
	for _, c := range describe(t.Columns) {
		if s.places = append(s.places, slices.Index(s.header.Columns, c)); slices.Contains(s.places, -1) {
			return nil, diag.Errorf(t.Span, diag.Type, "%s has no column %q of type %s", s.path, c.Name, c.Type).
				Hintf("leave out the columns to get the recorded ones")
		}
	}
	if s.header.Changes == upserts && t.PrimaryKey == nil {
		return nil, diag.Errorf(t.Span, diag.Invalid, "%s holds upserts, so the table needs their PRIMARY KEY", s.path)
	}
	return s, nil
}

// A table with an event time is a stream anyway. Another is called endless if it
// is paced, so that results show as they come.
func (s *source) Traits() connector.SourceTraits {
	endless := !s.HasEventTime && !math.IsInf(s.speed, 0)
	return connector.SourceTraits{Unbounded: endless, MayEnd: endless, Repeats: true, Updating: s.header.Changes != inserts, Upserts: s.header.Changes == upserts}
}

// Splits keeps partitions apart only for their watermarks. Together, the rows
// have the order in which they arrived.
func (s *source) Splits(scan connector.Scan) (splits []connector.Split, _ error) {
	started := sync.OnceValue(scan.Clock.Now)
	if !s.HasEventTime {
		return []connector.Split{split{s, scan, started, s.path, ""}}, nil
	}
	for i, name := range s.header.Partitions {
		splits = append(splits, split{s, scan, started, name, fmt.Sprintf(`{"partition":%d,`, i)})
	}
	return splits, nil
}

type split struct {
	*source
	scan    connector.Scan
	started func() time.Time
	name    string
	// prefix is what its lines start with.
	prefix string
}

func (s split) Name() string { return s.name }

func (s split) Open(wake func()) (connector.Reader, error) {
	l, _, err := open(s.path)
	return &reader{split: s, lines: l, wake: wake, stop: func() bool { return false }}, err
}

type reader struct {
	split
	lines *lines
	wake  func()
	stop  func() bool
	// waiting is read, but not given out before due.
	waiting *batch.Batch
	due     time.Time
}

func (r *reader) Next() (connector.Chunk, error) {
	if r.waiting == nil {
		if err := r.read(); err != nil {
			return nil, err
		}
	}
	r.stop()
	if wait := r.due.Sub(r.scan.Clock.Now()); wait > 0 {
		r.stop = r.scan.Clock.AfterFunc(wait, r.wake)
		return nil, nil
	}
	chunk := connector.ChunkOf(r.waiting)
	r.waiting = nil
	return chunk, nil
}

func (r *reader) read() error {
	for r.lines.Scan() {
		r.lines.number++
		text := r.lines.Bytes()
		isArrival := bytes.HasPrefix(text, []byte(`{"partition":`)) && bytes.HasSuffix(text, []byte("}"))
		if isArrival && !bytes.HasPrefix(text, []byte(r.prefix)) {
			continue
		}
		var line arrival
		in := json.NewDecoder(bytes.NewReader(text))
		if in.UseNumber(); !isArrival || in.Decode(&line) != nil || !r.load(line) {
			return diag.Errorf(r.Span, diag.Data, "line %d of %s is damaged, or does not fit the table", r.lines.number, r.path).Hintf("remove that line")
		}
		r.due = r.started().Add(time.Duration(float64(line.Micros) * 1e3 / r.speed))
		return nil
	}
	return cmp.Or(r.lines.Err(), io.EOF)
}

func (r *reader) load(line arrival) bool {
	b := &batch.Batch{}
	for _, c := range r.scan.Columns {
		b.Columns = append(b.Columns, batch.NewVector(r.Columns[c].Type))
	}
	b.Reset(len(line.Rows))
	for _, name := range line.Kinds {
		kind := slices.Index([]string{"+I", "-U", "+U", "-D"}, name)
		if b.Kinds = append(b.Kinds, batch.Kind(kind)); kind < 0 || len(line.Kinds) != b.Size || kind > 0 && r.header.Changes == inserts {
			return false
		}
	}
	for i, row := range line.Rows {
		for k, c := range r.scan.Columns {
			if len(row) != len(r.header.Columns) || !decode(row[r.places[c]], b.Columns[k], i) {
				return false
			}
			if r.Columns[c].Type.NotNull && row[r.places[c]] == nil && (r.header.Changes != upserts || b.Kind(int32(i)) != batch.Delete) {
				return false
			}
		}
	}
	r.waiting = b
	return true
}

func (r *reader) Close() error {
	r.stop()
	return r.lines.file.Close()
}
