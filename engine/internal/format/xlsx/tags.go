package xlsx

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/runnel/runnel/engine/internal/format"
)

// maxTokenBytes bounds a tag or a run of text. A cell has at most 32,767 characters.
const maxTokenBytes = 4 << 20

// tag is a start or end tag, without its namespace.
type tag struct {
	name       string
	isEnd      bool
	attributes []xml.Attr
}

func (t tag) opens(name string) bool  { return !t.isEnd && t.name == name }
func (t tag) closes(name string) bool { return t.isEnd && t.name == name }

func (t tag) attribute(name string) string {
	for _, a := range t.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// tagReader reads XML in bounded memory: it keeps no stack of open tags.
type tagReader struct {
	part    string
	content io.Reader
	decoder *xml.Decoder
	// unused counts the bytes that were read for the token at hand.
	unused int
	// text is what stood before the last tag.
	text []byte
}

func newTagReader(part string, content io.Reader) *tagReader {
	r := &tagReader{part: part, content: content}
	r.decoder = xml.NewDecoder(bufio.NewReaderSize(r, 32<<10))
	return r
}

// Read feeds the decoder.
func (r *tagReader) Read(p []byte) (int, error) {
	if r.unused > maxTokenBytes {
		return 0, fmt.Errorf("a text or tag is longer than the limit of %d MB", maxTokenBytes>>20)
	}
	n, err := r.content.Read(p)
	r.unused += n
	return n, err
}

func (r *tagReader) next() (tag, error) {
	for r.text, r.unused = r.text[:0], 0; ; {
		token, err := r.decoder.RawToken()
		if err == io.EOF { //nolint:errorlint // a wrapped one is no clean end
			return tag{}, err
		}
		switch token := token.(type) {
		case nil:
			return tag{}, fmt.Errorf("its part %q cannot be read: %s", r.part, err.Error())
		case xml.StartElement:
			return tag{name: token.Name.Local, attributes: token.Attr}, nil
		case xml.EndElement:
			return tag{name: token.Name.Local, isEnd: true}, nil
		case xml.CharData:
			r.text = append(r.text, token...)
		}
	}
}

// within is next for a caller that awaits an end tag.
func (r *tagReader) within() (tag, error) {
	t, err := r.next()
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("its part %q is cut short", r.part)
	}
	return t, err
}

var errLongRow = fmt.Errorf("a row is longer than the limit of %d MB", format.MaxRecordBytes>>20)

// richText joins the runs of a string up to an end tag, without their readings aloud.
func (r *tagReader) richText(end string) (string, error) {
	var text []byte
	for phonetic := false; len(text) <= format.MaxRecordBytes; {
		switch t, err := r.within(); {
		case err != nil || t.closes(end):
			return unescape(string(text)), err
		case t.name == "rPh":
			phonetic = !t.isEnd
		case t.closes("t") && !phonetic:
			text = append(text, r.text...)
		}
	}
	return "", errLongRow
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("_x[[:xdigit:]]{4}_") })

// unescape reads the characters that XML cannot hold, such as _x000D_.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(code string) string {
		n, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(n))
	})
}

// sharedStrings reads the workbook's table of texts only as far as it is asked,
// so that the first rows of a large sheet come at once.
type sharedStrings struct {
	book *Workbook
	tags *tagReader
	// Text i ends at ends[i] in joined.
	joined []byte
	ends   []uint32
}

func (s *sharedStrings) at(index int) (_ []byte, err error) {
	if s.tags == nil {
		if s.tags, err = s.book.openPart(s.book.sharedPart, maxSharedBytes); err != nil {
			return nil, err
		}
	}
	for index >= len(s.ends) {
		t, err := s.tags.within()
		if t.opens("si") {
			var text string
			text, err = s.tags.richText("si")
			s.joined = append(s.joined, text...)
			s.ends = append(s.ends, uint32(len(s.joined)))
		}
		if err != nil {
			return nil, err
		}
	}
	if index == 0 {
		return s.joined[:s.ends[0]], nil
	}
	return s.joined[s.ends[index-1]:s.ends[index]], nil
}
