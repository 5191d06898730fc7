package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
)

// The size of a sheet, as spreadsheets limit it.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// The table has the columns that are used by the rows that come within these.
const (
	measuredRows  = 2000
	measuredBytes = 4 << 20
)

// sheet writes a line for each row, blank ones too, so that errors name the row's number.
type sheet struct {
	*Workbook
	tags   *tagReader
	shared sharedStrings
	styles []style

	// queue holds rows that were read ahead, and err what ended them.
	queue []row
	err   error
	// read and written are the numbers of the last such rows.
	read, written int
	// The table lies after margin columns, and up to the column width.
	margin, width int
	out           bytes.Buffer
	value         []byte
}

type row struct {
	number, margin, width int
	text                  []byte
}

// Text returns one of the workbook's Sheets as CSV.
func (w *Workbook) Text(name string) (_ io.Reader, err error) {
	s := &sheet{Workbook: w, shared: sharedStrings{book: w}, margin: maxColumns}
	if s.styles, err = w.styles(); err != nil {
		return nil, err
	}
	if s.tags, err = w.openPart(w.sheetParts[name], maxSheetBytes); err != nil {
		return nil, err
	}
	for size := 0; s.err == nil && len(s.queue) < measuredRows && size < measuredBytes; {
		if s.readAhead(); s.err == nil {
			last := s.queue[len(s.queue)-1]
			s.margin, s.width, size = min(s.margin, last.margin), max(s.width, last.width), size+len(last.text)
		}
	}
	return s, nil
}

func (s *sheet) Read(p []byte) (int, error) {
	for s.out.Len() < len(p) && (len(s.queue) > 0 || s.err == nil) {
		if len(s.queue) == 0 {
			s.readAhead()
			continue
		}
		r := s.queue[0]
		if r.margin < s.margin {
			s.queue, s.err = nil, fmt.Errorf("row %d has a value to the left of the table", r.number)
			break
		}
		s.out.WriteString(strings.Repeat("\n", r.number-s.written-1))
		s.out.Write(r.text[s.margin:])
		s.out.WriteString(strings.Repeat(",", max(0, s.width-r.width)) + "\n")
		s.queue, s.written = s.queue[1:], r.number
	}
	if s.out.Len() == 0 {
		return 0, s.err
	}
	return s.out.Read(p)
}

// readAhead queues the next row that has a value.
func (s *sheet) readAhead() {
	for s.err == nil {
		var t tag
		switch t, s.err = s.tags.within(); {
		case t.closes("sheetData"):
			s.err = s.finish()
		case t.opens("row"):
			var r row
			if r, s.err = s.row(t); s.err != nil {
				s.err = fmt.Errorf("row %d: %w", r.number, s.err)
			} else if r.width > 0 {
				s.queue = append(s.queue, r)
				return
			}
		}
	}
}

// finish reads the rest of the part, since its checksum is tested at the end.
func (s *sheet) finish() error {
	if _, err := io.Copy(io.Discard, s.tags.content); err != nil {
		return fmt.Errorf("its part %q is damaged", s.tags.part)
	}
	return io.EOF
}

var errPlace = errors.New("a row or cell is out of order, or beyond the edge of a sheet")

func (s *sheet) row(start tag) (r row, err error) {
	if r.number = s.read + 1; start.attribute("r") != "" {
		r.number, _ = strconv.Atoi(start.attribute("r"))
	}
	if r.number <= s.read || r.number > maxRows {
		return r, errPlace
	}
	s.read = r.number
	for column := 0; len(r.text) <= format.MaxRecordBytes; {
		t, err := s.tags.within()
		if err != nil || t.closes("row") {
			return r, err
		}
		if !t.opens("c") {
			continue
		}
		if column = columnOf(t.attribute("r"), column+1); column <= r.width || column > maxColumns {
			return r, errPlace
		}
		if err := s.cell(t); err != nil {
			return r, err
		}
		if len(s.value) > 0 {
			if r.width == 0 {
				r.margin = column - 1
			}
			kind := t.attribute("t")
			r.text = appendField(append(r.text, strings.Repeat(",", column-max(r.width, 1))...), s.value, kind != "" && kind != "n")
			r.width = column
		}
	}
	return r, errLongRow
}

// columnOf reads the letters of a reference such as AB12. Columns count from 1.
func columnOf(reference string, byDefault int) (column int) {
	for i := 0; i < len(reference) && reference[i] >= 'A' && column <= maxColumns; i++ {
		column = 26*column + int(reference[i]&31)
	}
	if column == 0 {
		return byDefault
	}
	return column
}

// cell reads a cell into s.value.
func (s *sheet) cell(start tag) (err error) {
	var stored, formula string
	for t := start; !t.closes("c") && err == nil; {
		switch t, err = s.tags.within(); {
		case t.closes("v"):
			stored = string(s.tags.text)
		case t.closes("f"):
			formula = "=" + string(s.tags.text)
		case t.opens("is"):
			stored, err = s.tags.richText("is")
		}
	}
	switch s.value = s.value[:0]; {
	case err != nil:
		return err
	case stored != "":
		return s.interpret(start, stored)
	case start.attribute("t") != "str":
		// A formula that was never computed must not pass for an empty cell.
		s.value = append(s.value, formula...)
	}
	return nil
}

func (s *sheet) interpret(cell tag, stored string) error {
	switch cell.attribute("t") {
	case "s":
		index, err := strconv.ParseUint(strings.TrimSpace(stored), 10, 31)
		if err != nil {
			return errors.New("a cell names no shared text")
		}
		text, err := s.shared.at(int(index))
		s.value = append(s.value, text...)
		return err
	case "b":
		s.value = strconv.AppendBool(s.value, stored == "1" || stored == "true")
	case "", "n":
		var shown style
		if index, err := strconv.Atoi(cell.attribute("s")); err == nil && 0 <= index && index < len(s.styles) {
			shown = s.styles[index]
		}
		s.value = s.appendNumber(s.value, stored, shown)
	case "str":
		s.value = append(s.value, unescape(stored)...)
	default:
		s.value = append(s.value, stored...)
	}
	return nil
}

// appendField quotes a text with a point, so that the text 1.500, which may be
// a whole number, can be told from a number with a fraction.
func appendField(buf, value []byte, isText bool) []byte {
	if value[0] > ' ' && value[0] != '#' && !bytes.ContainsAny(value, ",\"\r\n=") && (!isText || bytes.IndexByte(value, '.') < 0) {
		return append(buf, value...)
	}
	return append(append(append(buf, '"'), bytes.ReplaceAll(value, []byte{'"'}, []byte{'"', '"'})...), '"')
}
