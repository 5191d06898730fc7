package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/repl"
)

func (p *program) learnCommand() *cobra.Command {
	var notebook string
	var verify bool
	command := &cobra.Command{
		Use:   "learn [NAME | NUMBER | PATH]",
		Short: "List the lessons, or take one",
		Long: "List the built-in lessons, or take one of them or the one in a Markdown file. Piped input is\n" +
			"run as the answers, and the exit status is then 0 only if they solve every exercise.",
		Example: "  runnel learn\n  runnel learn 1\n  runnel learn windows --notebook windows.ipynb",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: completeLesson,
		RunE: func(command *cobra.Command, args []string) error {
			builtin, err := lesson.Builtin()
			switch {
			case err != nil:
				return err
			case notebook != "" && verify:
				return errors.New("--notebook and --verify cannot be combined")
			case len(args) == 0 && command.Flags().NFlag() > 0:
				return errors.New("name a lesson; 'runnel learn' lists them")
			case len(args) == 0:
				p.listLessons(builtin)
				return nil
			}
			chosen, err := findLesson(args[0], builtin)
			switch mistake, isMalformed := errors.AsType[*diag.Error](err); {
			case isMalformed:
				p.report(mistake)
			case err != nil:
				return err
			case notebook != "":
				p.report(p.writeNotebook(chosen, notebook))
			default:
				p.takeLesson(chosen, farewell(chosen, builtin), verify)
			}
			return nil
		},
	}
	addFlag(command, "notebook", &onceFlag{value: &notebook, kind: "FILE"}, "write the lesson to a new Jupyter notebook, or with - to standard output", completeFile)
	command.Flags().BoolVar(&verify, "verify", false, "test the lesson: its examples run, its starters fail, and its solutions pass")
	return command
}

func (p *program) listLessons(lessons []*lesson.Lesson) {
	for _, l := range lessons {
		fmt.Fprintf(p.streams.Stdout, "%2d  %-11s %s\n", l.Number, l.Name, l.Title)
	}
	fmt.Fprintln(p.streams.Stdout, "\nStart with 'runnel learn 1'. With --notebook FILE, a lesson is written for Jupyter.")
}

// findLesson prefers a built-in lesson to a file of its name.
func findLesson(wanted string, builtin []*lesson.Lesson) (*lesson.Lesson, error) {
	var names []string
	number, _ := strconv.Atoi(wanted)
	for _, l := range builtin {
		if strings.EqualFold(wanted, l.Name) || number == l.Number {
			return l, nil
		}
		names = append(names, l.Name)
	}
	text, err := os.ReadFile(wanted)
	switch near, isNear := diag.Nearest(wanted, names); {
	case err == nil:
		return lesson.Parse(wanted, string(text))
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read the lesson: %w", err)
	case isNear:
		return nil, fmt.Errorf("no lesson or file %q; did you mean %q?", wanted, near)
	default:
		return nil, fmt.Errorf("no lesson or file %q; 'runnel learn' lists the lessons", wanted)
	}
}

func farewell(l *lesson.Lesson, builtin []*lesson.Lesson) string {
	if l.Number == 0 || l.Number == len(builtin) {
		return "That is the end of the lesson."
	}
	next := builtin[l.Number]
	return fmt.Sprintf("That is the end of the lesson. Next is 'runnel learn %d': %s.", next.Number, next.Title)
}

func (p *program) takeLesson(l *lesson.Lesson, farewell string, verify bool) {
	course := repl.Course{Streams: p.streams, Name: l.Source.Name, Text: l.Source.Text, Farewell: farewell}
	// A teacher's data lies beside the lesson, as it would beside its notebook.
	if l.Number == 0 {
		if err := os.Chdir(filepath.Dir(l.Source.Name)); err != nil {
			p.report(err)
			return
		}
	}
	if !verify && p.streams.Interactive() {
		p.status = course.Run()
		return
	}
	ctx, stop := untilSignal()
	defer stop()
	if verify {
		course.Farewell = "Verified: the examples run, the starters fail, and the solutions pass."
		p.status = course.Verify(ctx)
	} else {
		p.status = course.RunPiped(ctx)
	}
}

// writeNotebook never replaces a file, which may hold a learner's answers.
func (p *program) writeNotebook(l *lesson.Lesson, path string) error {
	if path == "-" {
		return l.WriteNotebook(p.streams.Stdout)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it, or choose another name", path)
	} else if err != nil {
		return fmt.Errorf("cannot write the notebook: %w", err)
	}
	if err := errors.Join(l.WriteNotebook(file), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("cannot write the notebook: %w", err), os.Remove(path))
	}
	fmt.Fprintf(p.streams.Stderr, "Wrote %s. It needs the kernel that 'runnel kernel install' registers.\n", path)
	return nil
}
