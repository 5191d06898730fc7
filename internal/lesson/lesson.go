// Package lesson reads lessons, which are Markdown with fenced cells, and writes
// them as notebooks. It holds the built-in ones, and runs nothing.
package lesson

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// Lesson is prose, examples and exercises.
type Lesson struct {
	// Name is that of its file, without a number or an extension.
	Name, Title string
	// Number counts the built-in lessons from 1. It is 0 for any other.
	Number int
	Parts  []Part
	// Source is the Markdown that it was read from.
	Source *diag.Source
}

// Part is a Prose, an Example or an *Exercise.
type Part interface{ isPart() }

// Prose is Markdown.
type Prose string

// Example is a cell that the learner is shown and runs.
type Example struct{ Code }

// Code is a cell, and its place in the lesson's file.
type Code struct {
	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// InPlace returns the text below enough empty lines that errors give the file's.
func (c Code) InPlace() string { return strings.Repeat("\n", max(c.Line-1, 0)) + c.Text }

// Exercise is a task, with all that it takes to check an answer.
type Exercise struct {
	Task Prose `json:"task"`
	// Starter is a first attempt for the learner to mend. Its text may be empty.
	Starter Code    `json:"starter"`
	Hints   []Prose `json:"hints"`
	// Setup is the earlier examples that Solution builds on.
	Setup    []Code  `json:"setup"`
	Solution Code    `json:"solution"`
	Demands  Demands `json:"demands"`
}

// Demands are what an answer needs beyond the solution's columns and rows.
type Demands struct {
	// Ordered asks for the rows in the solution's order.
	Ordered bool `json:"ordered,omitempty"`
	// Changes compares every change, and not the finished table.
	Changes bool `json:"changes,omitempty"`
	// Tasks asks for the same steps in each task, and the same parallelism.
	Tasks bool `json:"tasks,omitempty"`
	// Without names steps that the physical plan must not have.
	Without []string `json:"without,omitempty"`
}

func (Prose) isPart()     {}
func (Example) isPart()   {}
func (*Exercise) isPart() {}
