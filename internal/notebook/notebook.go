// Package notebook writes notebooks for runnel's Jupyter kernel.
package notebook

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Object is a JSON object.
type Object = map[string]any

// Cell is a cell of a notebook.
type Cell = Object

// Markdown returns a cell of prose.
func Markdown(text string) Cell {
	return Cell{"cell_type": "markdown", "metadata": Object{}, "source": slices.Collect(strings.Lines(text))}
}

// Code returns a cell that has not run.
func Code(text string, metadata Object) Cell {
	return Cell{
		"cell_type": "code", "metadata": metadata, "source": slices.Collect(strings.Lines(text)),
		"execution_count": nil, "outputs": []Object{},
	}
}

// Write writes a notebook, which has more metadata than the kernel's.
func Write(w io.Writer, cells []Cell, more Object) error {
	for i, cell := range cells {
		cell["id"] = fmt.Sprint("cell-", i+1)
	}
	metadata := Object{
		"kernelspec":    Object{"name": "runnel", "display_name": "runnel", "language": "go"},
		"language_info": Object{"name": "go"},
	}
	maps.Copy(metadata, more)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(Object{"cells": cells, "nbformat": 4, "nbformat_minor": 5, "metadata": metadata})
}
