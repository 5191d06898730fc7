package filesystem

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/csv"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/format/json"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

const (
	// A table of up to wholeSampleBytes is sampled whole. Of a larger one, about
	// sampleBytes are.
	wholeSampleBytes = 1 << 20
	sampleBytes      = 240 << 10
	// blockCostBytes is charged for each block, which bounds the files that are opened.
	blockCostBytes = 1 << 10
	// mostNotes bounds the remarks on one table.
	mostNotes = 4
)

// Inferred is a table whose schema was guessed from its files.
type Inferred struct {
	Columns []types.Field
	Source  connector.Source
	// Notes are short remarks on guesses that could surprise.
	Notes []string
}

// Infer guesses the table at the path t.Name. The format is "csv", "json", "xlsx",
// "parquet", or empty if it too must be guessed. Waiting for a pipe ends with ctx.
func Infer(ctx context.Context, t connector.Table, formatName string) (Inferred, error) {
	at, err := locate(t.Name, t.Span)
	if err != nil {
		return Inferred{}, err
	}
	s := &sampler{source: newSource(at, nil), ctx: ctx}
	s.origin = &origin{Table: t, asked: formatName}
	if err := s.list(); err != nil {
		return Inferred{}, err
	}
	if formatName, err = s.settleFormat(formatName); err != nil {
		return Inferred{}, err
	}
	if formatName == "xlsx" {
		t.Options = append([]connector.Option{{Key: "delimiter", Value: ","}, {Key: "quote", Value: `"`}}, t.Options...)
	}
	o := connector.ReadOptions(t)
	prefs := field.ReadPreferences(o, t.Zone)
	prefs.Typed = formatName == "xlsx"
	var folderValues map[string][]string
	prefs.FolderKeys, folderValues = s.folderKeys()
	var held []types.Field
	if s.format = formatName; formatName == "parquet" {
		held, err = s.inferParquet(o, prefs)
	} else {
		held, err = s.inferText(o, prefs)
	}
	if err == nil {
		err = cmp.Or(s.guessPartitions(held, folderValues, prefs), prefs.Err())
	}
	if err != nil {
		return Inferred{}, diag.At(t.Span, diag.IO, err)
	}
	if len(s.notes) > mostNotes {
		s.notes = append(s.notes[:mostNotes-1], fmt.Sprintf("and %d more such guesses", len(s.notes)-mostNotes+1))
	}
	s.origin.format = s.format
	return Inferred{Columns: s.partitions.columns, Source: s.source, Notes: s.notes}, nil
}

// settleFormat tells Parquet and xlsx by the first file's first bytes. For text it
// returns what was asked for.
func (s *sampler) settleFormat(asked string) (string, error) {
	path := s.sampled[0].path
	file, err := s.openBytes(s.ctx, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := file.peek(int64(len(parquetMagic)))
	switch {
	case err != nil:
		return "", s.failure("read", path, err)
	case len(start) == 0:
		return "", s.empty()
	case bytes.HasPrefix(start, []byte(zipMagic)) && asked != "parquet" && asked != "json":
		return "xlsx", nil
	case asked == "xlsx":
		return "", diag.Errorf(s.site, diag.Data, "%s is no xlsx workbook", path).Hintf("let FROM 'path' find its format")
	case asked == "" && (string(start) == parquetMagic || strings.EqualFold(filepath.Ext(path), ".parquet")):
		return "parquet", nil
	}
	return asked, nil
}

func (s *sampler) inferText(o *connector.Options, prefs *field.Preferences) (_ []types.Field, err error) {
	sample, err := s.begin(o)
	if err != nil {
		return nil, err
	}
	var guessed interface {
		format.Input
		Columns() []field.Column
	}
	var remarks []string
	if s.format == "json" || s.format == "" && isJSON(sample.Head) {
		s.format = "json"
		guessed, remarks, err = json.Infer(sample, o, prefs)
	} else {
		s.format = cmp.Or(s.format, "csv")
		guessed, remarks, err = csv.Infer(sample, o, prefs)
	}
	if err != nil {
		return nil, err
	}
	s.input, s.notes = guessed, append(s.notes, remarks...)
	return field.Fields(guessed.Columns()), nil
}

// isJSON guesses from a file's name, or else from its first characters.
func isJSON(head *format.Block) bool {
	name := strings.ToLower(head.File)
	for _, packed := range []string{".gz", ".bz2", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, packed)
	}
	switch filepath.Ext(name) {
	case ".json", ".jsonl", ".ndjson", ".geojson":
		return true
	case ".csv", ".tsv":
		return false
	}
	start := bytes.Join(bytes.Fields(head.Data[:min(len(head.Data), 256)]), nil)
	return bytes.HasPrefix(bytes.TrimPrefix(start, []byte("[")), []byte(`{"`))
}

// sampler reads the start of a table for guessing.
type sampler struct {
	*source
	ctx     context.Context
	sampled []file
	// budget is the number of bytes to look at.
	budget int64
	// pipeEnd is where the sample of a slow pipe ends, or 0.
	pipeEnd int64
	format  string
	notes   []string
}

func (s *sampler) begin(o *connector.Options) (format.Sample, error) {
	sample := format.Sample{Each: s.each, Rows: math.MaxInt, Site: s.site}
	if s.format == "xlsx" {
		s.sheet = o.Text("sheet", "")
	}
	if _, given := o.Lookup("sample_size"); given {
		s.budget = math.MaxInt64
		if rows := o.Int("sample_size", -1); rows > 0 {
			sample.Rows = int(min(rows, math.MaxInt))
		} else if rows != -1 {
			o.Reject("sample_size", "a number of rows, or -1 for all")
		}
	}
	_, encodingGiven := o.Lookup("encoding")
	s.encoding = o.Choice("encoding", utf8Name, windowsName, latin1Name, utf16LEName, utf16BEName)
	var err error
	if sample.Head, err = s.head(); err != nil || encodingGiven || utf8.Valid(sample.Head.Data) {
		return sample, err
	}
	if utf8Evidence(sample.Head.Data, sample.Head.Last) >= 0 {
		return sample, nil
	}
	s.encoding = likelyWindows
	s.notes = append(s.notes, "the file is not UTF-8, so it was read as Windows-1252")
	sample.Head, err = s.head()
	return sample, err
}

func (s *sampler) list() error {
	files, err := s.files()
	if err != nil {
		return err
	}
	var total int64
	for _, f := range files {
		total += f.size
	}
	if s.sampled = slices.DeleteFunc(files, func(f file) bool { return f.size == 0 }); total == 0 {
		return s.empty()
	}
	if total == unknownSize {
		if s.pipeEnd = pipeAt(s.path).sampleEnd(s.ctx); s.ctx.Err() != nil {
			return s.ctx.Err()
		}
	}
	if s.budget = sampleBytes; total <= wholeSampleBytes {
		s.budget = 2 * wholeSampleBytes // room for the blocks' cost, and for unpacking
	}
	return nil
}

func (s *sampler) empty() error {
	return diag.Errorf(s.site, diag.Data, "%s is empty, so its columns cannot be guessed", s.path).Hintf("declare them with CREATE TABLE")
}

func (s *sampler) openSample(path string) (*stream, error) {
	how := s.opening
	how.until = s.pipeEnd
	return s.open(s.ctx, path, how)
}

// head returns the start of the first file.
func (s *sampler) head() (*format.Block, error) {
	path := s.sampled[0].path
	text, err := s.openSample(path)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	if len(text.sheets) > 1 && s.sheet == "" {
		s.notes = append(s.notes, fmt.Sprintf("read the first of the sheets %s (read_xlsx(..., sheet => 'name') reads another)", quoteAll(text.sheets)))
	}
	want := min(s.budget, wholeSampleBytes)
	var data bytes.Buffer
	data.Grow(int(min(want, max(s.sampled[0].size, 0))) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(text, want)); err != nil {
		return nil, s.failure("read", path, err)
	}
	head := &format.Block{File: path, Data: bytes.TrimPrefix(data.Bytes(), []byte("\xef\xbb\xbf")), First: true, Last: int64(data.Len()) < want}
	if start := head.Data[:min(len(head.Data), 1024)]; bytes.Count(start, []byte{0}) > 1+len(start)/32 {
		return nil, diag.Errorf(s.site, diag.Data, "%s does not hold text", path).Hintf("name a CSV, JSON, Parquet or xlsx file")
	}
	return head, nil
}

// utf8Evidence counts the characters that prove a text to be UTF-8, less the bytes
// that break it. Damaged UTF-8 must be reported, not read as Windows-1252.
func utf8Evidence(data []byte, whole bool) (balance int) {
	for len(data) > 0 && (whole || utf8.FullRune(data)) {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		data = data[size:]
	}
	return balance
}

func (s *sampler) each(framing format.Framing, visit func(*format.Block) bool) error {
	left := s.budget
	for _, f := range s.sampled {
		text, err := s.openSample(f.path)
		if err != nil {
			return err
		}
		blocks := format.NewBlocks(f.path, text, framing, s.blockBytes)
		for err == nil && left > 0 {
			var block *format.Block
			if block, err = blocks.Next(); err == nil {
				if left -= int64(len(block.Data)) + blockCostBytes; !visit(block) {
					left = 0
				}
				block.Release()
			}
		}
		if text.Close(); !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
