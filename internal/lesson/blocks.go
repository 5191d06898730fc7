package lesson

import (
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// languages mark a fence as a cell. They only help editors to colour it: as at
// the prompt, a statement's first words decide what it is.
var languages = []string{"go", "sql", "runnel"}

// block is a cell, a hint, or the prose between two of them.
type block struct {
	// fence is the line that opens it. Prose has none.
	fence diag.Span
	// words follow the backticks of the fence.
	words []string
	body  diag.Span
}

// splitBlocks cuts Markdown at its cells and hints. Other fences stay in the prose.
func splitBlocks(source *diag.Source) ([]block, error) {
	var (
		blocks         []block
		open           block // the fence that at is in, if any
		ticks          string
		at, proseStart int
	)
	whole := source.Whole()
	endProse := func(end int) {
		if prose := whole.Slice(proseStart, end); strings.TrimSpace(prose.Text()) != "" {
			blocks = append(blocks, block{body: prose})
		}
	}
	for line := range strings.Lines(source.Text) {
		text, next := strings.TrimRight(line, " \t\n"), at+len(line)
		info := strings.TrimLeft(text, "`")
		switch {
		case ticks == "" && strings.HasPrefix(text, "```") && !strings.Contains(info, "`"):
			ticks = text[:len(text)-len(info)]
			open = block{fence: whole.Slice(at, at+len(text)), words: strings.Fields(info), body: whole.Slice(next, next)}
		case ticks == "" || !strings.HasPrefix(text, ticks):
		case info != "":
			return nil, unclosed(open.fence, ticks)
		default:
			if ticks = ""; open.isOurs() {
				endProse(open.fence.Start)
				open.body.End, proseStart = at, next
				blocks = append(blocks, open)
			} else if err := open.misspelt(); err != nil {
				return nil, err
			}
		}
		at = next
	}
	if ticks != "" {
		return nil, unclosed(open.fence, ticks)
	}
	endProse(at)
	return blocks, nil
}

func unclosed(fence diag.Span, ticks string) error {
	return diag.Errorf(fence, diag.Syntax, "this block is not closed").Hintf("end it with a line of just %s", ticks)
}

func (b block) isOurs() bool {
	return len(b.words) > 0 && (b.words[0] == "hint" || slices.Contains(languages, b.words[0]))
}

// misspelt keeps a solution from being shown as prose because of a slip in its fence.
func (b block) misspelt() error {
	if slices.ContainsFunc(b.words, func(word string) bool { return word == "hints" || slices.Contains(roles, word) }) {
		return diag.Errorf(b.fence, diag.Syntax, "%q is no kind of block", b.words[0]).
			Hintf("start with go, sql, runnel or hint, as in ```sql solution")
	}
	return nil
}

func (b block) text() string { return strings.TrimSpace(b.body.Text()) }

func (b block) code() Code {
	text := b.body.Text()
	line, _ := b.body.Slice(len(text)-len(strings.TrimLeft(text, " \t\n")), len(text)).Position()
	return Code{Text: b.text(), File: b.body.Source.Name, Line: line}
}
