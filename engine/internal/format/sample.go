package format

import (
	"github.com/runnel/runnel/internal/diag"
)

// Sample is the part of a table's files from which its schema is guessed.
type Sample struct {
	// Head is the start of the first file, without a byte order mark. It may
	// end within a record, unless Head.Last is set.
	Head *Block
	// Each calls visit with the sample's blocks in turn, until it returns false.
	Each func(framing Framing, visit func(*Block) bool) error
	// Rows is the most rows to look at.
	Rows int
	// Site is where the user named the files.
	Site diag.Span
}
