package lesson

import (
	"io"

	"github.com/runnel/runnel/internal/notebook"
)

const notebookInstructions = "Run the folded cell below, which sets the exercise. Then write your answer in the next one, above `%check`. " +
	"`%hint` gives a hint, and `%solution` the solution."

// WriteNotebook writes the lesson for Jupyter, with no outputs.
func (l *Lesson) WriteNotebook(w io.Writer) error {
	var cells []notebook.Cell
	for _, part := range l.Parts {
		switch part := part.(type) {
		case Prose:
			cells = append(cells, notebook.Markdown(string(part)))
		case Example:
			cells = append(cells, notebook.Code(part.Text, notebook.Object{}))
		case *Exercise:
			cells = append(cells, part.cells()...)
		}
	}
	return notebook.Write(w, cells, notebook.Object{"title": l.Title})
}

func (e *Exercise) cells() []notebook.Cell {
	return []notebook.Cell{
		notebook.Markdown(string(e.Task) + "\n\n" + notebookInstructions),
		notebook.Code("%exercise "+e.Pack(), notebook.Object{"jupyter": notebook.Object{"source_hidden": true}}),
		// The check fails until the exercise is solved, which must not stop "Run All".
		notebook.Code(e.Starter.Text+"\n\n%check", notebook.Object{"tags": []string{"answer", "raises-exception"}}),
	}
}
