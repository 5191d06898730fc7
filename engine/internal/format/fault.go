package format

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/internal/diag"
)

const (
	// An error holds the start of its line, and so has the true column, if that
	// is at most lineStartBytes away.
	lineStartBytes = 1000
	// excerptBytes bounds the text around a fault otherwise.
	excerptBytes = 80
)

// Line returns the number of the line that holds a byte of the block.
func (b *Block) Line(offset int) int {
	place := *b
	place.pass(b.Data[:offset])
	return place.lines + 1
}

// Errorf returns an error that points at a range of the block's data. Of a long
// line it shows a part, and the message tells how far into the line that is.
func (b *Block) Errorf(start, end int, format string, args ...any) *diag.Error {
	place := *b
	place.pass(b.Data[:start])
	from := start - place.column
	if from < 0 || place.column > lineStartBytes {
		from = max(start-excerptBytes, 0)
	}
	to := min(start+excerptBytes, len(b.Data))
	if n := bytes.IndexAny(b.Data[start:to], "\r\n"); n >= 0 {
		to = start + n
	}
	source := &diag.Source{Name: b.File, Text: printable(b.Data[from:to]), LinesBefore: place.lines}
	err := diag.Errorf(diag.Span{Source: source, Start: start - from, End: min(end, to) - from}, diag.Data, format, args...)
	if start-from < place.column {
		err.Message += fmt.Sprintf(" (at byte %d of a long line, shown in part)", place.column+1)
	}
	return err
}

// printable replaces, byte for byte, what a terminal cannot show safely.
func printable(text []byte) string {
	shown := bytes.Clone(text)
	for i := 0; i < len(shown); {
		r, size := utf8.DecodeRune(shown[i:])
		if r == utf8.RuneError && size == 1 || r < ' ' && r != '\t' || 0x7f <= r && r < 0xa0 {
			copy(shown[i:i+size], "??")
		}
		i += size
	}
	return string(shown)
}

// Quote returns a value as a message shows it: in quotes, and cut short if long.
func Quote(value string) string {
	const most = 40
	if utf8.RuneCountInString(value) <= most {
		return strconv.Quote(value)
	}
	return fmt.Sprintf("%.*q...", most, value)
}

// Record enters one row in the ledger. It calls fault only if the ledger wants a sample.
func Record(ledger *account.Ledger, reason account.Reason, fault func() *diag.Error) {
	ledger.Drop(reason, 1, func(int) string {
		err := fault()
		return err.Span.String() + ": " + err.Message
	})
}
