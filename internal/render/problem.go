package render

import (
	"context"
	"errors"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// Problem is an error, or a mistake that did not stop its statement.
type Problem struct {
	Err     error
	Warning bool
}

// defaultWidth bounds an excerpt when the style does not.
const defaultWidth = 120

// Text gives the place and the cause, the line with carets under the place, and
// the next step.
func (p Problem) Text(s Style) string {
	look, prefix := red, ""
	if p.Warning {
		look, prefix = yellow, "warning: "
	}
	mistake, ok := errors.AsType[*diag.Error](p.Err)
	switch {
	case errors.Is(p.Err, context.Canceled):
		return s.paint(bold, "interrupted") + "\n"
	case !ok:
		return s.paint(look, prefix+safeLines(Redact(p.Err.Error()))) + "\n"
	}
	var text strings.Builder
	if mistake.Span.Known() {
		text.WriteString(s.paint(bold, Safe(mistake.Span.String())+":") + " ")
	}
	text.WriteString(s.paint(look, prefix+safeLines(Redact(mistake.Message))) + "\n")

	limit, hint, carets := s.Width, safeLines(Redact(mistake.Hint)), ""
	if limit == 0 {
		limit = defaultWidth
	}
	if before, within, after := excerpt(mistake.Span, limit-3); before+within+after != "" {
		text.WriteString("  " + before + within + after + "\n")
		carets = strings.Repeat(" ", width(before)) + strings.Repeat("^", max(width(within), 1))
	}
	switch {
	case carets != "" && hint != "" && len(carets)+width(hint)+3 < limit:
		text.WriteString("  " + s.paint(look, carets) + " " + hint + "\n")
		return text.String()
	case carets != "":
		text.WriteString("  " + s.paint(look, carets) + "\n")
	}
	if hint != "" {
		text.WriteString(s.wrap("  "+hint) + "\n")
	}
	return text.String()
}

// excerpt returns the span's line, cut to a width around the span's start.
func excerpt(span diag.Span, limit int) (before, within, after string) {
	plain := func(text string) string { return Safe(strings.ReplaceAll(text, "\t", " ")) }
	before, within, after = redactedExcerpt(span)
	before, within, after = strings.TrimLeft(plain(before), " "), plain(within), plain(after)
	if runes := []rune(before); width(before+within) > limit && len(runes) > limit/4 {
		before = "…" + string(runes[len(runes)-limit/4:])
	}
	if room := max(limit-width(before), 2); width(within) >= room {
		return before, cut(within, room), ""
	}
	return before, within, cut(after, max(limit-width(before+within), 1))
}

// secretContext is how far around a mistake secrets are looked for. It reaches
// an option's key on an earlier line, and spares reading all of a huge record.
const secretContext = 16 << 10

func redactedExcerpt(span diag.Span) (before, within, after string) {
	if !span.Known() {
		return "", "", ""
	}
	before, within, after = span.Excerpt()
	first := max(span.Start-secretContext, 0)
	near := span.Source.Text[first:min(span.Start+secretContext, len(span.Source.Text))]
	found, start := findSecrets(near), span.Start-first
	end := min(start+len(within), len(near))
	return found.redacted(max(start-len(before), 0), start), found.redacted(start, end), found.redacted(end, min(end+len(after), len(near)))
}
