// Package diagram is a stage of a plan as plain data, from which every drawing is made.
package diagram

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Stage is a point on the way from a program to a job.
type Stage string

// The stages.
const (
	API       Stage = "api"
	Logical   Stage = "logical"
	Optimized Stage = "optimized"
	Physical  Stage = "physical"
	Job       Stage = "job"
)

// Stages lists the stages in their order.
func Stages() []Stage { return []Stage{API, Logical, Optimized, Physical, Job} }

// Options say what a plan shows.
type Options struct {
	// Stage is the physical one if it is empty.
	Stage Stage
	// Costs adds bytes, costs, and the candidates that lost.
	Costs bool
	// Changes names the kinds of change of every step, and not only of those that update.
	Changes bool
	// Rules lists the rules that fired.
	Rules bool
	// Analyze runs the job, without writing to its sinks, and adds what each step did.
	Analyze bool
}

// Plan is one stage of a job.
type Plan struct {
	Stage Stage `json:"stage"`
	// Nodes come after their inputs.
	Nodes []Node `json:"nodes"`
	// Notes tell of rules that fired, hints that were not followed, and slots.
	Notes []Property `json:"notes,omitempty"`
}

// Node is a step, or in the job stage a task.
type Node struct {
	// ID is its index in the plan's nodes.
	ID     int    `json:"id"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Inputs []Edge `json:"inputs,omitempty"`
	// Task counts from 1 the task that runs it. It is 0 before the physical stage.
	Task int `json:"task,omitempty"`
	// Active is set, in a frame of the stepper, if it has just done something.
	Active bool `json:"active,omitempty"`
	// Properties are short, and Remarks take a line each.
	Properties []Property `json:"properties,omitempty"`
	Remarks    []Property `json:"remarks,omitempty"`
}

// Edge carries rows into a node.
type Edge struct {
	From int `json:"from"`
	// Ship is the ship strategy, such as "HASH(word)", once it has been chosen.
	Ship string `json:"ship,omitempty"`
	// Role is what the node does with the rows, such as "build" or "probe".
	Role string `json:"role,omitempty"`
}

// Property is a fact about a node, such as its "rows" or its "parallelism".
type Property struct {
	Name string `json:"name"`
	// Text says it for people. Value is the number in it, if it is about one.
	Text  string  `json:"text"`
	Value float64 `json:"value,omitempty"`
	// Alarming is set if it tells of rows that were lost.
	Alarming bool `json:"alarming,omitempty"`
}

// Property returns the node's property of a name.
func (n Node) Property(name string) (Property, bool) {
	if at := slices.IndexFunc(n.Properties, func(p Property) bool { return p.Name == name }); at >= 0 {
		return n.Properties[at], true
	}
	return Property{}, false
}

// Summary puts the node's properties on one line.
func (n Node) Summary() string {
	texts := make([]string, len(n.Properties))
	for i, property := range n.Properties {
		texts[i] = property.Text
	}
	return strings.Join(texts, " · ")
}

// Label puts the edge's strategy and role on one line.
func (e Edge) Label() string {
	if e.Ship == "" || e.Role == "" {
		return e.Ship + e.Role
	}
	return e.Ship + " · " + e.Role
}

// Title names the stage.
func (p *Plan) Title() string {
	return map[Stage]string{API: "API calls", Logical: "Logical plan", Optimized: "Optimized plan", Physical: "Physical plan", Job: "Job graph"}[p.Stage]
}

// JSON returns the plan for other programs.
func (p *Plan) JSON() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(p) // it holds only text and finite numbers
	return text.String()
}

// DOT returns the plan for Graphviz.
func (p *Plan) DOT() string {
	quote := func(lines ...string) string {
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(strings.Join(lines, "\n")) + `"`
	}
	var text strings.Builder
	fmt.Fprintf(&text, "digraph %s {\n  node [shape=box, style=rounded];\n", p.Stage)
	for _, n := range p.Nodes {
		lines := []string{n.Name, n.Detail, n.Summary()}
		for _, remark := range n.Remarks {
			lines = append(lines, remark.Text)
		}
		fmt.Fprintf(&text, "  n%d [label=%s];\n", n.ID, quote(lines...))
		for _, edge := range n.Inputs {
			fmt.Fprintf(&text, "  n%d -> n%d [label=%s];\n", edge.From, n.ID, quote(edge.Label()))
		}
	}
	return text.String() + "}\n"
}
