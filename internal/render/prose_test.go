package render

import "testing"

func TestProse(t *testing.T) {
	for _, c := range []struct {
		markdown Prose
		style    Style
		want     string
	}{
		{"# Title\none\n**two** three four", Style{Width: 10}, "# Title\none two\nthree four\n"},
		{"- one two three\n- `a * b`", Style{Width: 10}, "- one two\n  three\n- `a * b`\n"},
		{"| a  | b |\n\n```text\nx  y\n```", Style{Width: 4}, "| a  | b |\n\n    x  y\n"},
		{"## T\n`one` two six", Style{Width: 7, Color: true}, "\x1b[1mT\x1b[0m\n\x1b[34mone\x1b[0m two\nsix\n"},
		{"a\x1b[2Jb", Style{}, `a\x1b[2Jb` + "\n"},
	} {
		if got := c.markdown.Text(c.style); got != c.want {
			t.Errorf("%q gives %q, want %q", c.markdown, got, c.want)
		}
	}
}
