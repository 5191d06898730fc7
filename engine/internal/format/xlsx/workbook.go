// Package xlsx gives a sheet of a workbook as CSV text, so that its titles, header
// and types are found as in any other table that people save.
package xlsx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// The limits on what parts of a workbook unpack to.
const (
	maxIndexBytes  = 64 << 20 // the list of sheets, and the styles
	maxSharedBytes = 512 << 20
	maxSheetBytes  = 8 << 30
)

// ErrNoWorkbook is returned for a zip archive of another kind.
var ErrNoWorkbook = errors.New("it is a zip archive, but no xlsx workbook")

// Workbook is the index of a file's sheets.
type Workbook struct {
	// Sheets holds the names of the worksheets, hidden ones last.
	Sheets []string

	archive *zip.Reader
	// The names of parts of the archive.
	sheetParts             map[string]string
	sharedPart, stylesPart string
	from1904               bool
}

// relation is an entry of a part's list of other parts.
type relation struct{ id, kind, target string }

// Open reads the index of a workbook.
func Open(in io.ReaderAt, size int64) (*Workbook, error) {
	archive, err := zip.NewReader(in, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("it starts as a workbook or a zip archive does, but is damaged or cut short")
	}
	w := &Workbook{archive: archive, sheetParts: map[string]string{}}
	top, _ := w.relations("") // a plain archive has none
	at := slices.IndexFunc(top, func(r relation) bool { return r.kind == "officeDocument" && strings.HasSuffix(r.target, ".xml") })
	if at < 0 {
		return nil, ErrNoWorkbook
	}
	if err := w.readIndex(top[at].target); err != nil {
		return nil, err
	}
	if len(w.Sheets) == 0 {
		return nil, ErrNoWorkbook
	}
	return w, nil
}

func (w *Workbook) relations(part string) (list []relation, err error) {
	folder, name := path.Split(part)
	err = w.eachTag(folder+"_rels/"+name+".rels", func(t tag) {
		if target := t.attribute("Target"); t.opens("Relationship") {
			if !strings.HasPrefix(target, "/") {
				target = path.Join(folder, target)
			}
			list = append(list, relation{t.attribute("Id"), path.Base(t.attribute("Type")), strings.TrimPrefix(target, "/")})
		}
	})
	return list, err
}

func (w *Workbook) readIndex(part string) error {
	relations, err := w.relations(part)
	if err != nil {
		return ErrNoWorkbook
	}
	worksheets := map[string]string{}
	for _, r := range relations {
		switch r.kind {
		case "worksheet":
			worksheets[r.id] = r.target
		case "sharedStrings":
			w.sharedPart = r.target
		case "styles":
			w.stylesPart = r.target
		}
	}
	var hidden []string
	err = w.eachTag(part, func(t tag) {
		switch name, target := t.attribute("name"), worksheets[t.attribute("id")]; {
		case t.opens("workbookPr"):
			w.from1904 = w.from1904 || slices.Contains([]string{"1", "true"}, t.attribute("date1904"))
		case !t.opens("sheet") || target == "":
		case t.attribute("state") == "" || t.attribute("state") == "visible":
			w.Sheets, w.sheetParts[name] = append(w.Sheets, name), target
		default:
			hidden, w.sheetParts[name] = append(hidden, name), target
		}
	})
	w.Sheets = append(w.Sheets, hidden...)
	return err
}

// eachTag visits the tags of a small part.
func (w *Workbook) eachTag(part string, visit func(tag)) error {
	tags, err := w.openPart(part, maxIndexBytes)
	for err == nil {
		var t tag
		if t, err = tags.next(); err == nil {
			visit(t)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// openPart refuses a part that claims to be too large. Package zip refuses one
// that is larger than it claims.
func (w *Workbook) openPart(name string, limit uint64) (*tagReader, error) {
	for _, f := range w.archive.File {
		if !strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) {
			continue
		}
		if f.UncompressedSize64 > limit {
			return nil, fmt.Errorf("its part %q unpacks to more than the limit of %d MB", name, limit>>20)
		}
		content, err := f.Open()
		return newTagReader(name, content), err
	}
	return nil, fmt.Errorf("its part %q is missing", name)
}
