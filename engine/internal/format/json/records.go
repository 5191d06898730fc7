package json

import (
	"bytes"

	"github.com/runnel/runnel/engine/internal/format"
)

// records walks the top level of a block, from one record to the next.
type records struct {
	scanner
	block *format.Block
	// wrapped is set if the array of records is a member of an object.
	wrapped bool
	// inArray is set within an array of records, and afterElement once it has had one.
	inArray, afterElement bool
}

func (f *Format) records(block *format.Block, scratch []byte) records {
	r := records{scanner: scanner{data: block.Data, nonFinite: f.guessed, unescaped: scratch}, block: block, wrapped: f.recordsKey != ""}
	r.inArray = !block.First && r.peek() == ','
	r.afterElement = r.inArray
	return r
}

// nextRecord moves to the start of a value that should be a record. It reports
// false at the block's end, and on a flaw.
func (r *records) nextRecord() bool {
	for r.flaw == "" {
		end := r.at
		c := r.peek()
		switch {
		case r.at >= len(r.data):
			if r.inArray && (r.block.Last || r.at > end) {
				r.leftOpen(end)
			}
			return false
		case !r.inArray && c == '[' && (r.wrapped || r.atArrayOfRecords()):
			r.at++
			r.inArray, r.afterElement = true, false
		case !r.inArray:
			return true
		case c == ']':
			r.at++
			if r.inArray = false; r.wrapped {
				r.leaveWrapper()
			}
		case !r.afterElement:
			r.afterElement = true
			return true
		case c == ',':
			r.at++
			r.peek()
			return true
		default:
			r.leftOpen(end)
		}
	}
	return false
}

// leftOpen reports that the array neither goes on nor ends at an offset.
func (r *records) leftOpen(at int) {
	r.at = at
	r.fail("a comma or the ] that closes the array should follow here")
}

// leaveWrapper passes the rest of the object that holds the records.
func (r *records) leaveWrapper() {
	for r.depth = 1; r.next('}'); {
		r.key()
		r.skipValue()
	}
	if r.flaw == "" && (r.peek() != 0 || !r.block.Last) {
		r.fail("more follows the object that holds the rows (records => '' reads each object as a row)")
	}
}

// recover moves beyond the malformed record at start, if its end can be told.
func (r *records) recover(start int) bool {
	end := r.endOfLine(start)
	switch {
	case r.inArray:
		if end = r.endOfBraces(start); end < 0 {
			return false
		}
	case string(bytes.TrimSpace(r.data[start:end])) == "{":
		// An object laid out over lines ends before the next that is indented alike.
		lineStart := bytes.LastIndexAny(r.data[:start], "\r\n") + 1
		opening := r.data[lineStart : start+1]
		for end < len(r.data) && !bytes.HasPrefix(r.data[end:], opening) && !startsRecord(r.data, end) {
			s := scanner{data: r.data, at: end}
			s.peek()
			end = r.endOfLine(s.at)
		}
	}
	r.at, r.depth, r.flaw = end, 0, ""
	return true
}

func (r *records) endOfLine(at int) int {
	if n := bytes.IndexAny(r.data[at:], "\r\n"); n >= 0 {
		return at + n + 1
	}
	return len(r.data)
}

// endOfBraces finds the end of the object at start by counting braces, or returns -1.
// It must not pass a place where Cut could end a block.
func (r *records) endOfBraces(start int) int {
	depth, inString := 0, false
	for at := start; at < len(r.data) && r.data[start] == '{'; at++ {
		switch c := r.data[at]; {
		case c == '\\' && at+1 < len(r.data) && (r.data[at+1] == '"' || r.data[at+1] == '\\'):
			at++
		case c == '\n' || c == '\r':
			if startsRecord(r.data, at+1) {
				return -1
			}
			at = len(r.data) - len(bytes.TrimLeft(r.data[at:], " \t\r\n")) - 1
		case c == '"':
			inString = !inString
		case c == '{' && !inString:
			depth++
		case c == '}' && !inString:
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}
