package repl

import (
	"context"
	"fmt"
	"strings"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/history"
)

const (
	lessonGreeting = "Enter runs each example. You can change it first, or drop it with Ctrl-C and try something else; " +
		"the lesson goes on once it has run as written. To leave, press Ctrl-C and then Ctrl-D."
	exerciseHelp = "Run your answer, and then %check. There are also %hint, %solution and %exercise."
)

// Course says how to take a lesson.
type Course struct {
	Streams
	// Text is the lesson's Markdown, and Name how errors refer to it.
	Name, Text string
	// Farewell is said at the end of the lesson.
	Farewell string
}

// Run takes the learner through the lesson at the prompt, and returns the exit status.
func (c Course) Run() int {
	parsed, err := lesson.Parse(c.Name, c.Text)
	if err != nil {
		fmt.Fprint(c.Stderr, render.Problem{Err: err}.Text(render.Style{}))
		return Failed
	}
	return Prompt{Streams: c.Streams}.converse(func(talk *conversation) {
		past, _ := history.Open("", render.Redact) // one without a file cannot fail
		talk.openEditor(past)
		talk.display.teaching = true
		talk.display.Show(render.Note(lessonGreeting))
		for _, part := range parsed.Parts {
			if talk.teach(part); talk.left {
				return
			}
		}
		talk.display.Show(render.Note("\n" + c.Farewell + " The session is yours until Ctrl-D."))
		for !talk.left {
			talk.respond(talk.cells.Read())
		}
	})
}

func (c *conversation) teach(part lesson.Part) {
	c.display.terminal.Print("\n")
	switch part := part.(type) {
	case lesson.Prose:
		c.display.Show(render.Prose(part))
	case lesson.Example:
		c.offer(part.Text)
	case *lesson.Exercise:
		c.pose(part)
	}
}

// offer puts an example at the prompt until it has been run unchanged, since
// what follows may build on it.
func (c *conversation) offer(example string) {
	for !c.left {
		text, err := c.cells.Offer(example)
		if c.respond(text, err); strings.TrimSpace(text) == example {
			return
		}
	}
}

func (c *conversation) pose(e *lesson.Exercise) {
	c.display.Show(render.Prose(e.Task))
	c.display.Show(render.Note("\n" + exerciseHelp))
	c.interruptibly(func(ctx context.Context) error { return pose(ctx, c.session, e) })
	if e.Starter.Text != "" {
		c.respond(c.cells.Offer(e.Starter.Text))
	}
	for !c.left && !c.display.solved {
		c.respond(c.cells.Read())
	}
}
