package json

import (
	"fmt"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

type inference struct {
	*Format
	prefs   *field.Preferences
	remarks []string

	root shape
	rows int
	err  error
}

// Infer guesses the columns of a sample, within the options of read_json. It also
// returns remarks on guesses that could surprise.
func Infer(sample format.Sample, o *connector.Options, prefs *field.Preferences) (*Format, []string, error) {
	in := &inference{Format: &Format{guessed: true, lenient: o.Bool("ignore_errors")}, prefs: prefs}
	key, given := o.Lookup("records")
	if err := o.Err(); err != nil {
		return nil, nil, err
	}
	if in.recordsKey = key.Value; !given {
		if in.recordsKey = findRecordsKey(sample.Head); in.recordsKey != "" {
			in.remarks = append(in.remarks, fmt.Sprintf("the rows are the array %s (records => '' reads the whole object)", format.Quote(in.recordsKey)))
		}
	}
	prefs.DecimalMark = "."
	if err := sample.Each(in.Format, func(b *format.Block) bool { return in.look(b, sample.Rows) }); err != nil {
		return nil, nil, err
	}
	if in.err == nil {
		in.columns = in.root.columns("", in)
		in.err = in.check(sample)
	}
	return in.Format, in.remarks, in.err
}

func (in *inference) check(sample format.Sample) error {
	switch {
	case in.root.unwieldy:
		return diag.Errorf(sample.Site, diag.Data, "the records of %s have more than %d different keys", sample.Head.File, maxColumns).
			Hintf("declare the columns that you need with CREATE TABLE")
	case len(in.columns) == 0:
		return diag.Errorf(sample.Site, diag.Data, "%s has no records with keys, so its columns cannot be guessed", sample.Head.File).
			Hintf("declare them with CREATE TABLE")
	}
	return nil
}

// look adds a block's records to the shape, and reports whether more are wanted.
func (in *inference) look(b *format.Block, mostRows int) bool {
	d := &decoder{Format: in.Format, records: in.records(b, nil)}
	var unkept account.Ledger
	for in.rows < mostRows && in.err == nil && d.nextRecord() {
		// A malformed record must leave no trace in the shape, so check it first.
		start, isObject := d.at, d.peek() == '{'
		if d.skipValue(); d.flaw != "" || !isObject {
			in.err = d.drop(start, &unkept)
			continue
		}
		in.root.add(&scanner{data: d.data[start:d.at], nonFinite: true}, in.prefs)
		in.rows++
	}
	return in.rows < mostRows && in.err == nil
}

// findRecordsKey returns the key of the array of objects that makes up most of a
// file which is one object, as the answers of web services are.
func findRecordsKey(head *format.Block) string {
	s := scanner{data: head.Data, nonFinite: true}
	best, bestLength := "", 0
	for more := s.peek() == '{' && s.open('}'); more; more = s.next('}') {
		key := string(s.key())
		holdsRecords, start := s.flaw == "" && s.atArrayOfRecords(), s.at
		if s.skipValue(); holdsRecords && s.at-start > max(bestLength, len("[]")) {
			best, bestLength = key, s.at-start
		}
	}
	const longestToken = 8 // that can be cut short and look wrong before the end
	whole := s.flaw == "" && s.peek() == 0
	cutShort := s.flaw != "" && !head.Last && s.at >= len(s.data)-longestToken
	if !whole && !cutShort || 2*bestLength < s.at {
		return ""
	}
	return best
}
