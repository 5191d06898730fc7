package render

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine"
)

// markup would add an element, an attribute or an entity if it were not escaped.
const markup = `"><i x='&lt;`

// document is what a browser would make of HTML or SVG.
type document struct {
	tags       []string
	attributes map[string][]string
	texts      []string
}

func parseDocument(t *testing.T, source string) document {
	t.Helper()
	d := document{attributes: map[string][]string{}}
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.AutoClose = []string{"img"}
	decoder.Strict = strings.HasPrefix(source, "<svg")
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return d
		} else if err != nil {
			t.Fatalf("%v in %s", err, source)
		}
		switch token := token.(type) {
		case xml.StartElement:
			d.tags = append(d.tags, token.Name.Local)
			for _, a := range token.Attr {
				d.attributes[a.Name.Local] = append(d.attributes[a.Name.Local], a.Value)
			}
		case xml.CharData:
			d.texts = append(d.texts, string(token))
		}
	}
}

func htmlOf(t *testing.T, output Output) string {
	t.Helper()
	source, ok := HTML(output)
	if !ok {
		t.Fatalf("%T has no HTML", output)
	}
	return source
}

// mentions counts the texts that hold a part.
func (d document) mentions(part string) (n int) {
	for _, text := range d.texts {
		n += strings.Count(text, part)
	}
	return n
}

func TestHTMLKeepsTextAsTextAndNeedsNoTrust(t *testing.T) {
	table := &Table{
		Columns: []engine.Column{{Name: markup, Type: markup}}, Changes: true,
		Rows: []Row{{Cells: []Cell{{Text: markup}}}}, Footer: Footer{markup},
	}
	for _, c := range []struct {
		output   Output
		mentions int
	}{
		{table, 4}, {TableAndChanges{table, table}, 8}, {Note(markup), 1}, {Footer{markup}, 1},
		{Plan(markup + "\n  " + markup), 2}, {Problem{Err: errors.New(markup)}, 1},
		{&Chart{xTitle: markup, yTitle: markup, Footer: Footer{markup}}, 1},
	} {
		d := parseDocument(t, htmlOf(t, c.output))
		if got := d.mentions(markup); got != c.mentions {
			t.Errorf("%T shows the text %d times, want %d: %q", c.output, got, c.mentions, d.texts)
		}
		for _, tag := range d.tags {
			if !slices.Contains(strings.Fields("div table thead tbody tr th td img"), tag) {
				t.Errorf("%T has a <%s>", c.output, tag)
			}
		}
		for name := range d.attributes {
			if !slices.Contains(strings.Fields("class style src alt width height"), name) {
				t.Errorf("%T has the attribute %s", c.output, name)
			}
		}
	}
}

func TestSVGKeepsTextAsText(t *testing.T) {
	literal := "'" + strings.ReplaceAll(markup, "'", "''") + "'"
	chart := chartOfSQL(t, Bar, "SELECT * FROM (VALUES ("+literal+", "+literal+", 1), ('a', 'b', 2)) AS t(`x"+markup+"`, s, `y"+markup+"`)")
	img := parseDocument(t, htmlOf(t, chart))
	svg, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(img.attributes["src"][0], "data:image/svg+xml;base64,"))
	if err != nil {
		t.Fatal(err)
	}
	// It is a label, a series' name, and the title of each axis.
	if d := parseDocument(t, string(svg)); d.mentions(markup) != 4 || slices.Contains(d.tags, "i") {
		t.Errorf("got %s", svg)
	}
	if alt := img.attributes["alt"][0]; alt != "bar chart of y"+markup+" by x"+markup {
		t.Errorf("got the description %q", alt)
	}
}

func TestAnHTMLTableIsTyped(t *testing.T) {
	table, err := FirstRows(t.Context(), queryOfSQL(t, `SELECT * FROM (VALUES ('NULL', 1), (U&'\001b\000a', NULL)) AS t(s, n)`), 10)
	if err != nil {
		t.Fatal(err)
	}
	source := htmlOf(t, table)
	if got, want := parseDocument(t, source).texts[:8], []string{"s", "VARCHAR(4)", "n", "INT", "NULL", "1", `\x1b\n`, "NULL"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for i, cell := range regexp.MustCompile(`<td[^>]*>`).FindAllString(source, -1) {
		if isNumber, isNull := i%2 == 1, i == 3; strings.Contains(cell, "text-align:right") != isNumber || strings.Contains(cell, "italic") != isNull {
			t.Errorf("cell %d is %s", i, cell)
		}
	}
}

func TestAHugeValueIsCutInHTML(t *testing.T) {
	d := parseDocument(t, htmlOf(t, Listing([]string{"text"}, [][]string{{strings.Repeat("<", 5000)}})))
	if want := strings.Repeat("<", widestHTMLCell-1) + "…"; d.texts[1] != want {
		t.Errorf("got %s", d.texts[1])
	}
}

func TestEachChangeKindHasItsOwnColour(t *testing.T) {
	table := &Table{Changes: true, Rows: []Row{{Kind: engine.Insert}, {Kind: engine.UpdateBefore}, {Kind: engine.UpdateAfter}, {Kind: engine.Delete}}}
	kindOf := map[string]string{}
	for _, cell := range regexp.MustCompile(`;color:(#\w+)[^>]*>([-+][IUD])<`).FindAllStringSubmatch(htmlOf(t, table), -1) {
		kindOf[cell[1]] = cell[2]
	}
	if len(kindOf) != 4 {
		t.Errorf("got %v", kindOf)
	}
}

func TestAMeterHasABarOnlyIfTheSizeIsKnown(t *testing.T) {
	meter := Meter{RowsRead: 4000, Elapsed: 2 * time.Second}
	if got := htmlOf(t, meter); strings.Contains(got, "%") || !strings.Contains(got, ">4,000 rows read · 2,000 rows/s · 2.0 s<") {
		t.Errorf("got %s", got)
	}
	meter.BytesRead, meter.BytesTotal = 25, 100
	if got := htmlOf(t, meter); !strings.Contains(got, "width:25.0%") || !strings.Contains(got, "about 6.0 s left") {
		t.Errorf("got %s", got)
	}
}
