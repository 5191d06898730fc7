package export

import (
	"strings"

	"github.com/runnel/runnel/internal/notebook"
)

// Script writes cells as one script. A line of %% keeps each apart from the next.
func Script(cells []string) string {
	return "// " + Mark + "\n\n" + strings.Join(cells, "\n\n%%\n") + "\n"
}

// Notebook writes cells for Jupyter, with no outputs.
func Notebook(cells []string) (string, error) {
	list := make([]notebook.Cell, len(cells))
	for i, cell := range cells {
		list[i] = notebook.Code(cell, notebook.Object{})
	}
	var text strings.Builder
	err := notebook.Write(&text, list, notebook.Object{"description": Mark})
	return text.String(), err
}
