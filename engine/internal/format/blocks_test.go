package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// commas frames records that end with a comma.
type commas struct{}

func (commas) Preamble(*Block) (int, error) { return 0, nil }
func (commas) Cut(b *Block) int             { return bytes.LastIndexByte(b.Data, ',') + 1 }

func TestFaultsArePlacedAcrossBlocks(t *testing.T) {
	for data, want := range map[string]string{
		"\ufeffa,é!,b":                                "f:1:4: bad",
		strings.Repeat("a,\r\n", 9000) + "bc!":        "f:9001:3: bad",
		strings.Repeat("a,\r", 9000) + "bc!":          "f:9001:3: bad",
		"a\n" + strings.Repeat("abc,", 100_000) + "!": "bad (at byte 400001 of a long line, shown in part)",
	} {
		blocks, got := NewBlocks("f", strings.NewReader(data), commas{}, 4096), ""
		for b, err := blocks.Next(); err == nil; b, err = blocks.Next() {
			if at := bytes.IndexByte(b.Data, '!'); at >= 0 {
				fault := b.Errorf(at, at+1, "bad")
				if got = fault.Error(); fault.Span.Text() != "!" || len(fault.Span.Source.Text) > 2*excerptBytes {
					t.Errorf("the span is %q in %q", fault.Span.Text(), fault.Span.Source.Text)
				}
			}
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestRecordSizeIsBounded(t *testing.T) {
	_, err := NewBlocks("f", endless{}, commas{}, BlockBytes).Next()
	if err == nil || !strings.Contains(err.Error(), "f:1:1: this record is longer than the limit of 64 MB") {
		t.Errorf("got %v", err)
	}
}

func TestBrokenStreamIsNoEnd(t *testing.T) {
	in := io.MultiReader(strings.NewReader("a,b"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := NewBlocks("f", in, commas{}, BlockBytes).Next(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
