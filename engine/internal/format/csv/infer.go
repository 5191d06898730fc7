package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/internal/diag"
)

// maxColumns bounds the columns of a table that is guessed.
const maxColumns = 16384

// inference guesses a format. What the user gave is not guessed.
type inference struct {
	*Format
	sample  format.Sample
	prefs   *field.Preferences
	given   map[string]bool
	remarks []string
	// emptyIsText is set if "" is a string even among numbers.
	emptyIsText bool
	// headerByPosition is set if nothing but its place suggests the header.
	headerByPosition bool
}

// Infer guesses the format and columns of a sample, within the options of
// read_csv. It also returns remarks on guesses that could surprise.
func Infer(sample format.Sample, o *connector.Options, prefs *field.Preferences) (*Format, []string, error) {
	in := &inference{Format: &Format{guessed: true, sheet: prefs.Typed}, sample: sample, prefs: prefs, given: map[string]bool{}}
	if in.readOptions(o); o.Err() != nil {
		return nil, nil, o.Err()
	}
	r := in.guessDialect()
	if len(r.records) == 0 {
		return nil, nil, in.explainNoRecords()
	}
	prefs.CommasLikely = in.delimiter == ';'
	in.emptyIsText = !r.quotesFreely() && (!in.hasNullLiteral || in.nullLiteral != "")
	width := in.guessLayout(r)
	if width > maxColumns {
		return nil, nil, sample.Head.Errorf(0, 1, "this file has %d columns, and the limit is %d", width, maxColumns)
	}
	if err := in.guessColumns(width); err != nil {
		return nil, nil, err
	}
	return in.Format, in.remarks, nil
}

// Columns returns the table's columns.
func (f *Format) Columns() []field.Column { return f.columns }

func (in *inference) readOptions(o *connector.Options) {
	for _, key := range []string{"delimiter", "quote", "escape", "header", "skip", "null_padding"} {
		_, in.given[key] = o.Lookup(key)
	}
	in.delimiter, in.escape = character(o, "delimiter", ','), character(o, "escape", 0)
	if o.Text("quote", `"`) != "" {
		in.quote = character(o, "quote", '"')
	}
	in.reconcile(o, "delimiter", "quote")
	null, hasNull := o.Lookup("null")
	in.nullLiteral, in.hasNullLiteral = null.Value, hasNull
	in.header, in.lenient, in.padRows = o.Bool("header"), o.Bool("ignore_errors"), o.Bool("null_padding")
	if in.skipLines = int(o.Int("skip", 0)); in.skipLines < 0 {
		o.Reject("skip", "a number of lines")
	}
	if mark, given := o.Lookup("decimal_separator"); given {
		in.prefs.DecimalMark = o.Choice(mark.Key, ".", ",")
	}
}

func (in *inference) guessDialect() *reading {
	head, candidates := in.sample.Head, []byte("\t|;,")
	// Spreadsheets understand a first line such as "sep=;".
	if rest, ok := bytes.CutPrefix(head.Data, []byte("sep=")); ok && len(rest) > 1 && isLineEnd(rest[1]) && !isLineEnd(rest[0]) {
		candidates, in.skipLines = rest[:1], max(in.skipLines, 1)
	}
	if in.given["delimiter"] {
		candidates = []byte{in.delimiter}
	}
	top := scanner{data: head.Data}
	for i := 0; i < in.skipLines && top.more(); i++ {
		top.skipLine()
	}
	r := sniffDelimiter(candidates, func(delimiter byte) *reading {
		d := in.dialect
		d.delimiter = delimiter
		return sniffQuoting(d, head, top.at, in.given["quote"], in.given["escape"])
	})
	if len(candidates) > 1 && r.isOneColumn() {
		if whole := read(dialect{delimiter: '\t', quote: r.quote, escape: r.escape}, head, top.at); whole.agreeing == len(whole.records) && whole.width == 1 {
			r = whole
			in.remark("read as one column (delimiter => ',' splits it)")
		}
	}
	in.dialect = r.dialect
	return r
}

func (in *inference) explainNoRecords() error {
	head := in.sample.Head
	s := scanner{dialect: in.dialect, data: head.Data}
	for s.more() {
		if _, found := s.record(nil); found != (flaw{}) {
			return (&decoder{Format: in.Format, block: head}).malformed(nil, found)
		}
	}
	return diag.Errorf(in.sample.Site, diag.Data, "%s has no records, so its columns cannot be guessed", head.File).
		Hintf("declare them with CREATE TABLE")
}

// guessLayout finds the titles and the header, and returns the number of fields.
func (in *inference) guessLayout(r *reading) int {
	records := r.records
	if !in.given["skip"] {
		n := r.countTitles(in.prefs)
		wide, rival := r.countWideTitles(records[n:], in.prefs)
		if rival > 0 {
			above := countLines(r.data[:records[n+rival].start])
			in.remark("line %d may be the header (skip => %d takes it for that)", above+1, above)
		}
		if n += wide; n > 0 {
			records = records[n:]
			in.skipLines = countLines(r.data[:records[0].start])
			in.remark("skipped %s above the table (skip => 0 reads from the top)", plural(in.skipLines, "line"))
		}
	}
	if !in.given["header"] {
		found := r.headerEvidence(records, in.prefs)
		if in.header, in.headerByPosition = found != noHeader, found == likelyHeader; !in.header {
			in.remark("found no header (header => true takes the first row for one)")
		}
	}
	if in.header {
		in.names = r.values(records[0])
		return max(r.width, len(records[0].cells))
	}
	return r.width
}

func countLines(text []byte) (lines int) {
	for s := (scanner{data: text}); s.more(); s.skipLine() {
		lines++
	}
	return lines
}

func (in *inference) remark(text string, args ...any) {
	in.remarks = append(in.remarks, fmt.Sprintf(text, args...))
}

// survey is what the rows of a sample have shown.
type survey struct {
	guesses []*field.Census
	rows    int
	// extent is the most fields up to the last that is not blank.
	extent int
	// firstWith holds, for each number of fields, the first line that has so many.
	firstWith map[int]int
	// totalLine is the line of the last row, if that is labelled as a total.
	totalLine int
	// blanks counts the blank rows that a row follows, from blankLine on, and
	// trailing those since the last row, which are too common to mention.
	blanks, trailing, blankLine int
}

func (s *survey) addBlank(line func() int) {
	if s.blanks+s.trailing == 0 {
		s.blankLine = line()
	}
	s.trailing++
}

func (in *inference) guessColumns(width int) error {
	s := &survey{firstWith: map[int]int{}}
	for range width {
		s.guesses = append(s.guesses, field.NewCensus(in.prefs))
	}
	if err := in.sample.Each(in.Format, func(b *format.Block) bool { return in.look(s, b) }); err != nil {
		return err
	}
	// Separators at the ends of lines make columns with neither name nor values.
	width = max(len(in.names), s.extent, 1)
	in.guessPadding(s, width)
	if s.totalLine > 0 {
		in.remark("line %d looks like a total, and is read as a row", s.totalLine)
	}
	if s.blanks > 0 {
		in.remark("skipped %s, from line %d", plural(s.blanks, "blank row"), s.blankLine)
	}
	if in.headerByPosition && s.rows > 0 && !slices.ContainsFunc(s.guesses, func(g *field.Census) bool { return !g.IsText() && !g.IsEmpty() }) {
		in.remark("took the first row for the header (header => false reads it as data)")
	}
	var habits field.Habits
	for _, g := range s.guesses {
		habits.Learn(&g.Guess)
	}
	for c, name := range columnNames(in.names, width) {
		column, remark := s.guesses[c].Column(name, habits)
		if in.columns = append(in.columns, column); remark != "" {
			in.remark("%s", remark)
		}
	}
	return nil
}

func (in *inference) guessPadding(s *survey, width int) {
	first := 0
	for fields, line := range s.firstWith {
		if fields < width && (first == 0 || line < first) {
			first = line
		}
	}
	if first > 0 && !in.given["null_padding"] {
		in.padRows = true
		in.remark("line %d has too few fields; the missing ones are NULL", first)
	}
}

// look adds a block's rows to the survey, and reports whether more are wanted.
// Malformed records are left for the scan to report.
func (in *inference) look(s *survey, b *format.Block) bool {
	rows := scanner{dialect: in.dialect, data: b.Data}
	var cells []field.Cell
	var value []byte
	line := lineFinder{block: b}
	rowLine := func() int { return line.of(int(cells[0].Start)) }
	if b.First {
		s.trailing = 0
	}
	for s.rows < in.sample.Rows && rows.more() {
		var found flaw
		cells, found = rows.record(cells[:0])
		extent := rows.extent(cells)
		if found != (flaw{}) || extent > len(s.guesses) {
			continue
		}
		if extent == 0 && !rows.hasQuotes(cells) {
			if s.rows > 0 || in.header {
				s.addBlank(rowLine)
			}
			continue
		}
		if s.blanks, s.trailing = s.blanks+s.trailing, 0; extent == 0 {
			continue
		}
		s.rows, s.extent = s.rows+1, max(s.extent, extent)
		if len(cells) < len(s.guesses) && s.firstWith[len(cells)] == 0 {
			s.firstWith[len(cells)] = b.Line(int(cells[0].Start))
		}
		if b.Last && len(bytes.TrimSpace(b.Data[rows.at:])) == 0 && isTotal(rows.names(cells[:1])) {
			s.totalLine = b.Line(int(cells[0].Start))
		}
		for c, cell := range cells[:min(len(cells), len(s.guesses))] {
			census, raw := s.guesses[c], cell.In(b.Data)
			if census.IsSettled() {
				continue
			}
			switch value = in.appendValue(value[:0], raw); {
			case len(value) == 0 && in.isQuoted(raw) && in.emptyIsText:
				census.CountEmptyText(rowLine)
			case string(value) != in.nullLiteral:
				census.Count(field.Value{Text: field.View(value), Real: in.sheet && !in.isQuoted(raw), Line: rowLine})
			}
		}
	}
	return s.rows < in.sample.Rows
}

// lineFinder remembers its last answer, since each column of a row may ask.
type lineFinder struct {
	block        *format.Block
	offset, line int
}

func (f *lineFinder) of(offset int) int {
	if f.line == 0 || offset != f.offset {
		f.offset, f.line = offset, f.block.Line(offset)
	}
	return f.line
}

func isTotal(label []string) bool {
	return len(label) == 1 && slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.TrimSuffix(strings.ToLower(label[0]), ":"))
}
