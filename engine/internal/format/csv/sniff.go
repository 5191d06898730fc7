package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
)

// sniffRecords is the number of records from which a file's layout is guessed.
const sniffRecords = 200

// reading is the start of a file as one dialect reads it.
type reading struct {
	scanner
	records []record // those that are not blank
	flaws   int
	// width is the commonest number of fields, and agreeing counts the records that have it.
	width, agreeing int
}

type record struct {
	cells []field.Cell
	// extent is the number of cells up to the last that is not blank.
	extent     int
	start      int
	afterBlank bool
}

// read tries a dialect on the head of a file, from the offset start.
func read(d dialect, head *format.Block, start int) *reading {
	r := &reading{scanner: scanner{dialect: d, data: head.Data, at: start}}
	widths, afterBlank := map[int]int{}, false
	for len(r.records) < sniffRecords && r.more() {
		start := r.at
		cells, found := r.record(make([]field.Cell, 0, r.width))
		switch extent := r.extent(cells); {
		case r.ranOut && !head.Last && len(r.records) > 0:
		case found != flaw{}:
			r.flaws++
		case extent == 0:
			afterBlank = true
		default:
			r.records = append(r.records, record{cells, extent, start, afterBlank})
			afterBlank = false
			widths[len(cells)]++
			if n := widths[len(cells)]; n > r.agreeing || n == r.agreeing && len(cells) > r.width {
				r.width, r.agreeing = len(cells), n
			}
		}
	}
	return r
}

// score is the share of records that make a table.
func (r *reading) score() float64 {
	if r.width < 2 {
		return 0
	}
	return float64(r.agreeing) / float64(len(r.records)+r.flaws)
}

// sniffDelimiter returns the reading under which most records agree. Of equals it
// takes the delimiter that is rarer in ordinary text.
func sniffDelimiter(candidates []byte, try func(delimiter byte) *reading) *reading {
	var best *reading
	for _, delimiter := range candidates {
		if r := try(delimiter); best == nil || r.score() > best.score() {
			best = r
		}
	}
	if best.score() > 0 || len(candidates) == 1 {
		return best
	}
	// Title lines may outnumber the rows of a short table.
	r := try(',')
	for _, delimiter := range candidates {
		if other := try(delimiter); other.endsAsTable() {
			r = other
			r.width = len(r.records[len(r.records)-1].cells)
			break
		}
	}
	return r
}

// endsAsTable reports whether single fields are followed only by records of one greater width.
func (r *reading) endsAsTable() bool {
	first := slices.IndexFunc(r.records, func(x record) bool { return len(x.cells) > 1 })
	return first >= 0 && first < len(r.records)-1 &&
		!slices.ContainsFunc(r.records[first:], func(x record) bool { return len(x.cells) != len(r.records[first].cells) })
}

// isOneColumn reports whether the commas under a single name look like part of the
// values: either most lines have none, or they are all decimal commas.
func (r *reading) isOneColumn() bool {
	if r.delimiter != ',' || len(r.records) < 2 || len(r.records[0].cells) > 1 || r.records[1].afterBlank || r.agreeing == len(r.records) {
		return false
	}
	return r.width == 1 || r.width == 2 && !slices.ContainsFunc(r.records[1:], func(x record) bool {
		values := r.values(x)
		return len(x.cells) > 2 || strings.Trim(strings.TrimPrefix(strings.Join(values, ""), "-"), "0123456789") != ""
	})
}

// sniffQuoting returns the reading of d, or of a variant that reads better.
func sniffQuoting(d dialect, head *format.Block, start int, quoteGiven, escapeGiven bool) *reading {
	best := read(d, head, start)
	if padded := d; bytes.Contains(head.Data[:best.at], []byte{d.delimiter, ' '}) {
		padded.padded = true
		if r := read(padded, head, start); r.isPadded() {
			d, best = padded, r
		}
	}
	if escaped := d; best.flaws > 0 && !escapeGiven && bytes.Contains(head.Data, []byte{'\\', d.quote}) {
		escaped.escape = '\\'
		if r := read(escaped, head, start); r.flaws == 0 {
			return r
		}
	}
	// Where fields are not meant to be quoted, one may still start with a quote.
	if bare := d; best.flaws > 0 && !quoteGiven {
		bare.quote = 0
		if r := read(bare, head, start); r.score() > best.score() && !r.hasEnclosed(d.quote) && !best.ranIntoQuote(head) {
			return r
		}
	}
	return best
}

// isPadded reports whether a space precedes every bare field of the table's body but the first.
func (r *reading) isPadded() bool {
	seen := false
	for _, x := range r.records[min(1, len(r.records)):] {
		for i := 1; i < x.extent; i++ {
			cell := x.cells[i]
			if r.data[cell.Start-1] != r.delimiter {
				seen = true
			} else if cell.End > cell.Start && !r.isQuoted(cell.In(r.data)) {
				return false
			}
		}
	}
	return seen
}

// hasEnclosed reports whether some field both starts and ends with quote.
func (r *reading) hasEnclosed(quote byte) bool {
	return slices.ContainsFunc(r.records, func(x record) bool {
		return slices.ContainsFunc(x.cells, func(c field.Cell) bool {
			return c.End-c.Start >= 2 && r.data[c.Start] == quote && r.data[c.End-1] == quote
		})
	})
}

// quotesFreely reports whether some field has quotes that it does not need. The
// author of such a file writes a missing value as "" too.
func (r *reading) quotesFreely() bool {
	return slices.ContainsFunc(r.records, func(x record) bool {
		return slices.ContainsFunc(x.cells, func(c field.Cell) bool {
			raw := c.In(r.data)
			return len(raw) > 2 && r.isQuoted(raw) && !bytes.ContainsAny(raw[1:len(raw)-1], string([]byte{r.delimiter, r.quote, '\r', '\n'}))
		})
	})
}

// ranIntoQuote reports whether the file ends within quotes, as one that was cut short does.
func (r *reading) ranIntoQuote(head *format.Block) bool {
	return head.Last && r.ranOut && r.flaws == 1 && bytes.Count(head.Data, []byte{r.quote})%2 == 1
}

// values returns the text of a record's fields.
func (r *reading) values(x record) []string {
	return r.names(x.cells)
}
