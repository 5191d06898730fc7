package filesystem

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/field"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// Auto is the format of a declared table whose files are read as FROM 'path' reads
// them. Its options are those of read_csv and the like, after "auto.".
const Auto = "auto"

func autoOptions() []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: Auto + ".format", Doc: "One of csv, json, parquet and xlsx, if it must not be guessed."},
		{Key: Auto + ".types", Doc: "Sets scalar types, as in 'zip STRING, price DECIMAL(10, 2)', which then round as a cast does. For JSON it takes paths such as who.age and tags[], and can add a key."},
		{Key: Auto + ".date_format", Doc: "The form of dates, such as 'dd/MM/yyyy' or '%d/%m/%Y'. A time may follow the date."},
		{Key: Auto + ".sample_size", Doc: "The rows to guess from, or for Parquet the files; -1 for all."},
		{Key: Auto + ".encoding", Doc: "utf-8, windows-1252, latin-1, utf-16le or utf-16be."},
		{Key: Auto + ".ignore_errors", Default: "false", Doc: "Reads a bad value as NULL and skips a malformed record. Both are counted."},
		{Key: Auto + ".delimiter", Doc: "For CSV, the ASCII character between fields."},
		{Key: Auto + ".quote", Doc: "For CSV, the ASCII character that encloses a field; '' makes quotes ordinary text."},
		{Key: Auto + ".escape", Doc: "For CSV, the ASCII character that takes the meaning from the next."},
		{Key: Auto + ".header", Doc: "For CSV and xlsx, whether the first row holds the names."},
		{Key: Auto + ".skip", Doc: "For CSV and xlsx, the number of lines above the table."},
		{Key: Auto + ".null", Doc: "For CSV and xlsx, a text that stands for NULL in every column."},
		{Key: Auto + ".decimal_separator", Doc: "For CSV and xlsx, the mark before a fraction. The other one may then set off thousands."},
		{Key: Auto + ".null_padding", Doc: "For CSV and xlsx, reads missing fields as NULL. It is on if the sample has a short row."},
		{Key: Auto + ".records", Doc: "For JSON, the key of the array that holds the rows, or '' to read the object itself."},
		{Key: Auto + ".sheet", Doc: "For xlsx, the name of the sheet to read in place of the first visible one."},
	}
}

// autoSource gives the declared columns of a guessed table, found by name.
type autoSource struct {
	location
	table connector.Table
	// format is empty if it must be guessed too.
	format string
	guess  func() (*autoGuess, error)
}

type autoGuess struct {
	*source
	// places holds the guessed table's index of each declared column.
	places []int
}

func newAutoSource(at location, t connector.Table, o *connector.Options) (*autoSource, error) {
	if t.PartitionKeys != nil {
		return nil, diag.Errorf(t.Span, diag.Invalid, "the format 'auto' finds partition folders by itself").Hintf("remove PARTITIONED BY")
	}
	s := &autoSource{location: at, table: t}
	s.table.Name, s.table.Options, s.guess = at.path, nil, sync.OnceValues(s.match)
	if _, given := o.Lookup(Auto + ".format"); given {
		s.format = o.Choice(Auto+".format", "csv", "json", "parquet", "xlsx")
	}
	for _, doc := range autoOptions() {
		if option, given := o.Lookup(doc.Key); given && doc.Key != Auto+".format" {
			option.Key = strings.TrimPrefix(option.Key, Auto+".")
			s.table.Options = append(s.table.Options, option)
		}
	}
	return s, nil
}

// match guesses the table, and once more if some columns were declared with other types.
func (s *autoSource) match() (*autoGuess, error) {
	guessed, err := Infer(context.Background(), s.table, s.format)
	if err != nil {
		return nil, err
	}
	g, names := &autoGuess{}, types.NamesOf(guessed.Columns)
	var chosen []string
	for _, c := range s.table.Columns {
		at := slices.Index(names, c.Name)
		switch g.places = append(g.places, at); {
		case at < 0:
			return nil, diag.Errorf(s.table.Span, diag.UnknownName, "%s has no column %q", s.path, c.Name).
				Hintf("it has %s", quoteAll(names)).Suggest(c.Name, names)
		case c.Type.NotNull:
			return nil, diag.Errorf(s.table.Span, diag.Unsupported, "the format 'auto' cannot keep column %q from being NULL", c.Name).
				Hintf("remove NOT NULL, and the primary key if there is one")
		case c.Type.Same(guessed.Columns[at].Type):
		case !field.IsScalar(c.Type):
			return nil, diag.Errorf(s.table.Span, diag.Type, "column %q of %s is %s", c.Name, s.path, guessed.Columns[at].Type).
				Hintf("declare it so; 'auto.types' can change the types of its parts")
		default:
			chosen = append(chosen, fmt.Sprintf("`%s` %s", c.Name, c.Type))
		}
	}
	if chosen != nil {
		if guessed, err = Infer(context.Background(), withTypes(s.table, chosen), s.format); err != nil {
			return nil, err
		}
	}
	g.source = guessed.Source.(*source)
	g.metadata = s.table.Metadata
	for k := range g.metadata {
		g.places = append(g.places, len(names)+k)
	}
	return g, nil
}

func withTypes(t connector.Table, chosen []string) connector.Table {
	if given := connector.ReadOptions(t).Text("types", ""); given != "" {
		chosen = append([]string{given}, chosen...)
	}
	t.Options = append(slices.Clip(t.Options), connector.Option{Key: "types", Value: strings.Join(chosen, ", "), KeySpan: t.Span, ValueSpan: t.Span})
	return t
}

func (s *autoSource) Traits() connector.SourceTraits { return newSource(s.location, nil).Traits() }

func (s *autoSource) SkipsBy(column int) bool {
	g, err := s.guess() // Splits reports the error
	return err == nil && g.SkipsBy(g.places[column])
}

// translate puts a scan in the guessed table's terms. Order holds the index in the
// given scan of each of the new one's columns.
func (g *autoGuess) translate(scan connector.Scan) (_ connector.Scan, order []int) {
	declared := scan.Columns
	for i := range declared {
		order = append(order, i)
	}
	slices.SortFunc(order, func(a, b int) int { return g.places[declared[a]] - g.places[declared[b]] })
	scan.Columns, scan.Conditions = nil, slices.Clone(scan.Conditions)
	for _, i := range order {
		scan.Columns = append(scan.Columns, g.places[declared[i]])
	}
	for i, c := range scan.Conditions {
		scan.Conditions[i].Column = g.places[c.Column]
	}
	return scan, order
}

func (s *autoSource) Splits(scan connector.Scan) ([]connector.Split, error) {
	g, err := s.guess()
	if err != nil {
		return nil, err
	}
	scan, order := g.translate(scan)
	return g.splits(scan, func(c connector.Chunk) connector.Chunk { return reorderedChunk{c, order} })
}

func (s *autoSource) Statistics(scan connector.Scan) (connector.Statistics, error) {
	g, err := s.guess()
	if err != nil {
		return connector.Statistics{}, err
	}
	scan, order := g.translate(scan)
	stats, err := g.Statistics(scan)
	for i, column := range slices.Clone(stats.Columns) {
		stats.Columns[order[i]] = column
	}
	if err == nil {
		for i, column := range slices.Clone(stats.Sample.Columns) {
			stats.Sample.Columns[order[i]] = column
		}
	}
	return stats, err
}

type reorderedChunk struct {
	connector.Chunk
	order []int
}

func (c reorderedChunk) Decode(b *batch.Batch, limit int, ledger *account.Ledger) (bool, error) {
	declared := b.Columns
	defer func() { b.Columns = declared }()
	b.Columns = b.Pick(c.order, nil)
	return c.Chunk.Decode(b, limit, ledger)
}
