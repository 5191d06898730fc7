package parcel

import (
	"slices"

	"github.com/runnel/runnel/internal/diag"
)

// Places numbers the texts that a parcel points into, alike at both of its ends.
type Places struct {
	sources []*diag.Source
	shown   []diag.Span
}

// Place is a span in a form that can travel. The zero Place points nowhere.
type Place struct{ Source, Start, End int }

func (p *Places) add(span diag.Span) Place {
	if span.Known() && !slices.Contains(p.sources, span.Source) {
		p.sources = append(p.sources, span.Source)
	}
	p.shown = append(p.shown, span)
	return p.Of(span)
}

// Of returns the place of a span, if that is in one of the parcel's texts.
func (p *Places) Of(span diag.Span) Place {
	return Place{slices.Index(p.sources, span.Source) + 1, span.Start, span.End}
}

// Span undoes Of.
func (p *Places) Span(at Place) diag.Span {
	if at.Source < 1 || at.Source > len(p.sources) || at.Start < 0 || at.Start > at.End || at.End > len(p.sources[at.Source-1].Text) {
		return diag.Span{}
	}
	return diag.Span{Source: p.sources[at.Source-1], Start: at.Start, End: at.End}
}

// excerpts returns the texts with blanks for all that no span covers. The other
// statements of a script may hold passwords.
func (p *Places) excerpts() []diag.Source {
	excerpts := make([]diag.Source, len(p.sources))
	for i, source := range p.sources {
		text := []byte(source.Text)
		for at, b := range text {
			if b != '\n' {
				text[at] = ' '
			}
		}
		for _, span := range p.shown {
			if span.Source == source {
				copy(text[span.Start:], span.Text())
			}
		}
		excerpts[i] = diag.Source{Name: source.Name, Text: string(text), LinesBefore: source.LinesBefore}
	}
	return excerpts
}
