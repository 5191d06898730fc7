package json

import (
	"bytes"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

// misfit is a place in a well-formed record that does not suit the table.
type misfit struct {
	node       *node
	kind       misfitKind
	start, end int
}

type misfitKind uint8

const (
	unreadable misfitKind = iota
	missing
	unknownKey // node is the ROW that lacks the key
)

func (f *Format) ignoreErrors() string {
	if f.guessed {
		return "use read_json(..., ignore_errors => true)"
	}
	return "set '" + f.name + ".ignore-parse-errors' = 'true'"
}

// malformedRecord describes the flaw at which s stopped, in the record at start.
// If that record was cut short, it blames the place of the cut and not the next record.
func (d *decoder) malformedRecord(s *scanner, start int) *diag.Error {
	end := d.endOfLine(start)
	if d.inArray || !bytes.HasPrefix(bytes.TrimLeft(d.data[end:], "\r\n"), []byte("{")) {
		if end = bytes.LastIndexAny(d.data[:s.at], "\r\n") + 1; !startsRecord(d.data, end) {
			return s.malformed(d.block)
		}
	}
	if start < end && end <= s.at {
		s = &scanner{data: d.data[:end], at: start, nonFinite: d.nonFinite}
		s.skipValue()
	}
	return s.malformed(d.block)
}

func (d *decoder) explain(m misfit) *diag.Error {
	s := scanner{data: d.data[:m.end], at: m.start}
	text, first := d.data[m.start:m.end], s.peek()
	if first == '"' {
		text = s.text()
	}
	fault := func(format string, args ...any) *diag.Error { return d.block.Errorf(m.start, m.end, format, args...) }
	switch path := m.node.path; {
	case m.kind == unknownKey:
		path = fieldPath(path, string(text))
		return fault("the key %q is not among the columns guessed from the first rows", path).
			Hintf("%s", field.RemedyByType("read_json", path, "STRING"))
	case m.kind == missing && m.node.Type.NotNull:
		return fault("column %q is NOT NULL, but this record has no value for it", path).Hintf("mend the record, or let the column be NULL")
	case m.kind == missing:
		return fault("this record lacks the key %q", path).Hintf("to read it as NULL, remove 'json.fail-on-missing-field'")
	case m.node.parser == nil && d.guessed:
		return fault("column %q: %s does not fit %s, the type guessed from the first rows", path, kindOf(first), m.node.Type).
			Hintf("%s", field.RemedyByType("read_json", path, "STRING"))
	case m.node.parser == nil:
		return fault("column %q: cannot read %s as %s", path, kindOf(first), m.node.Type).Hintf("%s", d.remedy(m.node, text))
	default:
		return fault("column %q: %s", path, m.node.parser.Complaint(text)).Hintf("%s", d.remedy(m.node, text))
	}
}

func (d *decoder) remedy(n *node, text []byte) string {
	switch {
	case d.guessed:
		return n.parser.Remedy("read_json", n.path, text)
	case !utf8.Valid(text):
		return "save the file as UTF-8"
	case n.Type.IsTimestamp() && n.Spelling.Rules == field.FlinkJSON && len(text) > 10 && text[10] == 'T':
		return "set '" + d.name + ".timestamp-format.standard' = 'ISO-8601'"
	}
	return "mend the value or the column's type, or to read such values as NULL, " + d.ignoreErrors()
}

// kindOf names a value by its first byte.
func kindOf(first byte) string {
	switch first {
	case '{':
		return "an object"
	case '[':
		return "an array"
	case '"':
		return "a string"
	case 't', 'f':
		return "a boolean"
	case 'n':
		return "null"
	}
	return "a number"
}
