package xlsx

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
)

const (
	shared = `<sst><si><t>name</t></si><si><r><t>a,</t></r><r><t xml:space="preserve"> "b"_x000D_</t></r><rPh><t>aloud</t></rPh></si></sst>`
	styles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]d\-mmm\-yy;@"/><numFmt numFmtId="165" formatCode="00000"/>` +
		`<numFmt numFmtId="166" formatCode="0.0&quot; days&quot;;[Red]0"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>` +
		`<xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="22"/><xf numFmtId="21"/><xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="46"/></cellXfs></styleSheet>`
)

// workbook has a hidden sheet, and then one named Data with the given rows.
func workbook(properties, styles, shared, rows string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="1" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/one.xml"/>` +
			`<Relationship Id="b" Type="x/sharedStrings" Target="shared.xml"/><Relationship Id="c" Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook>` + properties + `<sheets><sheet name="Old" state="hidden" r:id="a"/><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/shared.xml":   shared,
		"xl/styles.xml":   styles,
		"xl/one.xml":      `<x:worksheet><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
	} {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name}) // a buffer takes everything
		_, _ = io.WriteString(w, content)
	}
	archive.Close()
	return data.Bytes()
}

func text(data []byte) (string, error) {
	book, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", err
	}
	sheet, err := book.Text(book.Sheets[0])
	if err != nil {
		return "", err
	}
	out, err := io.ReadAll(io.LimitReader(sheet, 1<<20))
	return string(out), err
}

var cells = map[string]string{
	`<c t="s"><v>1</v></c>`:                      "\"a, \"\"b\"\"\r\"",
	`<c t="inlineStr"><is><t>&lt;é</t></is></c>`: "<é",
	`<c t="str"><v>1.500</v></c>`:                `"1.500"`,
	`<c t="b"><v>1</v></c>`:                      "true",
	`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:      `"#DIV/0!"`,
	`<c><f>A1+1</f><v/></c>`:                     `"=A1+1"`,
	`<c><f>A1+1</f><v>3</v></c>`:                 "3",
	`<c><v>1.1000000000000001</v></c>`:           "1.1",
	`<c><v>1.5E-3</v></c>`:                       "0.0015",
	`<c><v>12345678901234567890</v></c>`:         "12345678901234567890",
	`<c s="1"><v>45322</v></c>`:                  "2024-01-31",
	`<c s="1"><v>59</v></c>`:                     "1900-02-28",
	`<c s="1"><v>45322.5</v></c>`:                "2024-01-31 12:00:00",
	`<c s="2"><v>45322.99999999999</v></c>`:      "2024-02-01 00:00:00",
	`<c s="3"><v>0.39583333333333331</v></c>`:    "09:30:00",
	`<c s="4"><v>501</v></c>`:                    "00501",
	`<c s="4"><v>501.0</v></c>`:                  "00501",
	`<c s="5"><v>2.5</v></c>`:                    "2.5",
	`<c s="6"><v>1.5</v></c>`:                    "36:00:00",
}

func TestCells(t *testing.T) {
	for cell, want := range cells {
		if got, err := text(workbook("", styles, shared, "<row>"+cell+"</row>")); got != want+"\n" || err != nil {
			t.Errorf("%s: got %q, %v; want %q", cell, got, err, want)
		}
	}
	if got, err := text(workbook(`<workbookPr date1904="1"/>`, styles, shared, `<row><c s="1"><v>1</v></c></row>`)); got != "1904-01-02\n" {
		t.Errorf("counting from 1904: %q, %v", got, err)
	}
}

func TestALineForEachRowAndNoMargin(t *testing.T) {
	data := workbook("", styles, shared, `<row r="2"><c r="B2" t="s"><v>0</v></c><c r="Z2" s="1"/></row><row r="4"><c r="C4"><v>1</v></c><c><v>2</v></c></row>`)
	if got, err := text(data); got != "\nname,,\n\n,1,2\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if book, _ := Open(bytes.NewReader(data), int64(len(data))); !slices.Equal(book.Sheets, []string{"Data", "Old"}) {
		t.Errorf("the sheets are %q", book.Sheets)
	}
}

func TestWhatIsRefused(t *testing.T) {
	long := `<sst><si><t>` + strings.Repeat("x", 1<<20) + `</t></si></sst>`
	for want, data := range map[string][]byte{
		"beyond the edge":                       workbook("", styles, shared, `<row r="2000000"><c><v>1</v></c></row>`),
		"out of order":                          workbook("", styles, shared, `<row><c r="B1"><v>1</v></c><c r="A1"><v>1</v></c></row>`),
		"is cut short":                          workbook("", styles, shared, `<row><c t="s"><v>7</v></c></row>`),
		"longer than the limit of 4 MB":         workbook("", styles, shared, `<row><c><v>`+strings.Repeat("1", 5<<20)+`</v></c></row>`),
		"row is longer than the limit of 64 MB": workbook("", styles, long, `<row>`+strings.Repeat(`<c t="s"><v>0</v></c>`, 1000)+`</row>`),
		"more than the limit of 64 MB":          workbook("", strings.Repeat(" ", 65<<20), shared, ""),
		"damaged or cut short":                  workbook("", styles, shared, "")[:100],
	} {
		if _, err := text(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// FuzzText checks that no part of a workbook makes reading panic.
func FuzzText(f *testing.F) {
	for cell := range cells {
		f.Add(styles, shared, `<row r="1">`+cell+"</row>")
	}
	f.Fuzz(func(_ *testing.T, styles, shared, rows string) { _, _ = text(workbook("", styles, shared, rows)) })
}
