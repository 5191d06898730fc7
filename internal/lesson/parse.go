package lesson

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// roles may follow a cell's language.
var roles = []string{"setup", "starter", "solution"}

// Parse reads a lesson. A mistake in it is a *diag.Error.
func Parse(path, text string) (*Lesson, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	source := &diag.Source{Name: path, Text: text}
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	top := source.Whole().Slice(strings.Index(text, first), strings.Index(text, first)+len(first))
	title, ok := strings.CutPrefix(strings.TrimSpace(first), "# ")
	if !ok {
		return nil, diag.Errorf(top, diag.Syntax, "a lesson starts with its title").Hintf("write one such as: # Windows")
	}
	blocks, err := splitBlocks(source)
	if err != nil {
		return nil, err
	}
	var p parser
	for _, b := range blocks {
		if err := p.add(b); err != nil {
			return nil, err
		}
	}
	if err := p.endExercise(); err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return &Lesson{Name: strings.TrimLeft(name, "0123456789-"), Title: title, Parts: p.parts, Source: source}, nil
}

// parser gathers blocks into parts.
type parser struct {
	parts []Part
	setup []Code
	// exercise is the one whose blocks are being read, and start its first fence.
	exercise *Exercise
	start    diag.Span
}

func (p *parser) add(b block) error {
	switch {
	case !b.fence.Known():
		return p.addPart(Prose(b.text()))
	case b.text() == "":
		return diag.Errorf(b.fence, diag.Syntax, "this block is empty").Hintf("fill it or remove it")
	case b.words[0] == "hint":
		return p.addToExercise(b, "hint", b.words[1:])
	case len(b.words) == 1:
		return p.addPart(Example{b.code()})
	case !slices.Contains(roles, b.words[1]):
		return diag.Errorf(b.fence, diag.Syntax, "%q is no role of a cell", b.words[1]).
			Hintf("write setup, starter or solution, or nothing for an example").Suggest(b.words[1], roles)
	case b.words[1] != "setup":
		return p.addToExercise(b, b.words[1], b.words[2:])
	case len(b.words) > 2:
		return onlyForSolutions(b, b.words[2])
	default:
		p.setup = append(p.setup, b.code())
		return p.addPart(Example{b.code()})
	}
}

func onlyForSolutions(b block, word string) error {
	return diag.Errorf(b.fence, diag.Syntax, "did not expect %q here", word).Hintf("only a solution takes further words")
}

func (p *parser) addPart(part Part) error {
	err := p.endExercise()
	p.parts = append(p.parts, part)
	return err
}

func (p *parser) addToExercise(b block, role string, words []string) (err error) {
	if p.exercise == nil {
		if err := p.startExercise(b); err != nil {
			return err
		}
	}
	switch e := p.exercise; {
	case role != "solution" && len(words) > 0:
		return onlyForSolutions(b, words[0])
	case role == "hint":
		e.Hints = append(e.Hints, Prose(b.text()))
	case role == "starter" && e.Starter.Text == "":
		e.Starter = b.code()
	case role == "solution" && e.Solution.Text == "":
		e.Solution = b.code()
		e.Demands, err = parseDemands(b.fence, words)
	default:
		return diag.Errorf(b.fence, diag.Syntax, "this exercise has a %s already", role).Hintf("to start another exercise, write its task first")
	}
	return err
}

// startExercise takes the prose before b for the task, from its last heading on.
func (p *parser) startExercise(b block) error {
	last := len(p.parts) - 1 // there is at least the title
	prose, ok := p.parts[last].(Prose)
	if !ok {
		return diag.Errorf(b.fence, diag.Syntax, "this exercise has no task").Hintf("say what to do, right before this block")
	}
	p.parts = p.parts[:last]
	if heading := strings.LastIndex(string(prose), "\n\n#"); heading >= 0 {
		p.parts, prose = append(p.parts, prose[:heading]), prose[heading+len("\n\n"):]
	}
	p.exercise, p.start = &Exercise{Task: prose, Setup: slices.Clone(p.setup)}, b.fence
	p.parts = append(p.parts, p.exercise)
	return nil
}

func (p *parser) endExercise() error {
	if p.exercise != nil && p.exercise.Solution.Text == "" {
		return diag.Errorf(p.start, diag.Syntax, "this exercise has no solution").
			Hintf("add a block such as ```sql solution, with no prose or example before it")
	}
	p.exercise = nil
	return nil
}

func parseDemands(fence diag.Span, words []string) (d Demands, err error) {
	for _, word := range words {
		switch step, isWithout := strings.CutPrefix(word, "without="); {
		case word == "ordered":
			d.Ordered = true
		case word == "changes":
			d.Changes = true
		case word == "tasks":
			d.Tasks = true
		case isWithout && step != "":
			d.Without = append(d.Without, step)
		default:
			return d, diag.Errorf(fence, diag.Syntax, "a solution cannot ask for %q", word).Hintf("write ordered, changes, tasks or without=STEP")
		}
	}
	return d, nil
}
