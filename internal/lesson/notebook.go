package lesson

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

const notebookInstructions = "Run the folded cell below, which sets the exercise. Then write your answer in the next one, above `%check`. " +
	"`%hint` gives a hint, and `%solution` the solution."

type object = map[string]any

// WriteNotebook writes the lesson for Jupyter, with no outputs.
func (l *Lesson) WriteNotebook(w io.Writer) error {
	var cells []object
	for _, part := range l.Parts {
		switch part := part.(type) {
		case Prose:
			cells = append(cells, markdownCell(string(part)))
		case Example:
			cells = append(cells, codeCell(part.Text, object{}))
		case *Exercise:
			cells = append(cells, part.cells()...)
		}
	}
	for i, cell := range cells {
		cell["id"] = fmt.Sprint("cell-", i+1)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object{
		"cells": cells, "nbformat": 4, "nbformat_minor": 5,
		"metadata": object{
			"title":         l.Title,
			"kernelspec":    object{"name": "runnel", "display_name": "runnel", "language": "go"},
			"language_info": object{"name": "go"},
		},
	})
}

func (e *Exercise) cells() []object {
	return []object{
		markdownCell(string(e.Task) + "\n\n" + notebookInstructions),
		codeCell("%exercise "+e.pack(), object{"jupyter": object{"source_hidden": true}}),
		// The check fails until the exercise is solved, which must not stop "Run All".
		codeCell(e.Starter.Text+"\n\n%check", object{"tags": []string{"answer", "raises-exception"}}),
	}
}

func markdownCell(text string) object {
	return object{"cell_type": "markdown", "metadata": object{}, "source": slices.Collect(strings.Lines(text))}
}

func codeCell(text string, metadata object) object {
	return object{
		"cell_type": "code", "metadata": metadata, "source": slices.Collect(strings.Lines(text)),
		"execution_count": nil, "outputs": []object{},
	}
}
