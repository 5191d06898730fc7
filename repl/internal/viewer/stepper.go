package viewer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/insight"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/repl/internal/tty"
)

// Step lets the user walk through a job, until they leave or ctx ends.
func Step(ctx context.Context, terminal *tty.Terminal, walk *insight.Walk) error {
	return show(ctx, terminal, &stepper{chrome: chrome{painter: terminal.Painter}, ctx: ctx, walk: walk, color: terminal.Color})
}

// stepper is the screen of %step.
type stepper struct {
	chrome
	ctx   context.Context
	walk  *insight.Walk
	color bool
	// goal is nil unless the walk is on its way.
	goal insight.Goal
	// top is the first line of the frame that is on the screen.
	top int
}

// stint is how long the walk goes on before the screen is drawn and keys are read.
const stint = 40 * time.Millisecond

func (s *stepper) catchUp() (again time.Duration, ok bool) {
	if s.goal == nil {
		return refreshInterval, true
	}
	ctx, cancel := context.WithTimeout(s.ctx, stint)
	defer cancel()
	switch met, err := s.walk.Until(ctx, s.goal); {
	case err != nil:
		s.goal, s.message = nil, message{render.Redact(err.Error()), tty.Red}
	case met:
		s.goal = nil
	case s.walk.Ended() && s.walk.At == len(s.walk.Frames())-1:
		s.goal, s.message = nil, message{"the job has ended", tty.Yellow}
	}
	return time.Millisecond, true
}

func (s *stepper) seek(goal insight.Goal) {
	s.goal = goal
	s.catchUp()
}

var goalKeys = map[string]insight.Goal{
	"right": insight.Any, "l": insight.Any, " ": insight.Any, "enter": insight.Any,
	"r": insight.Next(insight.Record), "w": insight.Next(insight.Watermark), "t": insight.Next(insight.Timer), "o": insight.Next(insight.Output),
	"end": insight.Next(insight.End), "G": insight.Next(insight.End),
}

func (s *stepper) press(key tty.Key) {
	s.message, s.goal = message{}, nil
	name := nameOf(key)
	if s.field != nil {
		s.pressInField(key)
		return
	}
	switch name {
	case "q", "esc", "ctrl-d":
		s.closed = true
	case "left", "h", "backspace":
		s.walk.Back(1)
	case "home", "g":
		s.walk.At = 0
	case "up", "k":
		s.top = max(s.top-1, 0)
	case "down", "j":
		s.top++
	case "u":
		s.field = &field{label: "until (late, retraction, or price > 100): ", entered: s.runUntil}
	case "i":
		s.field = &field{label: strings.Join(s.walk.Forms(), " or ") + " = ", entered: s.byHand(s.walk.Insert)}
	case "m":
		s.field = &field{label: "watermark (a time, or +5s): ", entered: s.byHand(s.walk.Raise)}
	default:
		if goal, ok := goalKeys[name]; ok {
			s.seek(goal)
		}
	}
}

func (s *stepper) runUntil(text string) error {
	goal, err := s.walk.ParseGoal(text)
	if err == nil {
		s.seek(goal)
	}
	return err
}

func (s *stepper) byHand(act func(context.Context, string) error) func(string) error {
	return func(text string) error { return act(s.ctx, text) }
}

func (s *stepper) draw() string {
	frame, style := render.TraceOf(s.walk, 0).Frame, render.Style{Width: s.width - 2, Color: s.color}
	linesOf := func(text string) []string {
		return strings.Split(" "+strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n "), "\n")
	}
	// The story gets two lines at least, so that the graph stays where it is.
	above := slices.Concat([]string{s.state()}, linesOf(frame.Story(style)))
	above = append(above, make([]string, max(4-len(above), 1))...)
	body, room := linesOf(frame.Text(style)), max(s.height-len(above)-2, 0)
	s.top = min(s.top, max(len(body)-room, 0))
	status := s.helpLine("u until", "i insert a row", "m move the watermark")
	if s.message.text != "" {
		status = s.messageLine()
	} else if more := len(body) - room - s.top; more > 0 {
		status += s.painter.Paint(tty.Yellow, "  ↓ "+render.Count(int64(more), "more line"))
	}
	keys := s.helpLine("q quit", "←→ step", "r next record", "w watermark", "t timer", "o output")
	if s.field != nil {
		keys = s.fieldLine()
	}
	return s.clip(slices.Concat(above, append(body[s.top:], make([]string, room)...)[:room], []string{status, keys}))
}

func (s *stepper) state() string {
	frame := s.walk.Frame()
	badge, look := fmt.Sprint("step ", s.walk.At), tty.Blue
	var parts []string
	switch {
	case frame.Events&insight.End != 0:
		parts = append(parts, "the end")
	case frame.Watermark != "":
		parts = append(parts, "watermark "+frame.Watermark)
	}
	if s.goal != nil {
		look, parts = tty.Green, append(parts, "going on; any key stops")
	} else if newest := len(s.walk.Frames()) - 1; s.walk.At < newest-1 {
		parts = append(parts, fmt.Sprint("the job is at step ", newest))
	}
	return s.painter.Paint(look.With(tty.Reverse), " "+badge+" ") + " " + strings.Join(parts, " · ")
}
