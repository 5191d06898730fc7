package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

// standardInput is the name of a file that stands for it.
const standardInput = "-"

func (p *program) runCommand() *cobra.Command {
	script := repl.Script{Format: render.Box}
	var code []string
	command := &cobra.Command{
		Use:   "run (FILE | -e CODE)",
		Short: "Run a script, and print every row of each result",
		Long: "Run a script. A .sql file is SQL; any other is what you would type: Go, SQL and % commands.\n" +
			"The file - is standard input. Results go to standard output; footers, warnings and errors\n" +
			"go to standard error. 'runnel help exit-status' lists the exit statuses.",
		Example: "  runnel run report.sql --format csv --param day=2026-01-05 > report.csv\n" +
			"  runnel run job.sql --set execution.checkpointing.interval=10s --from state",
		ValidArgsFunction: func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args)+len(code) > 0 {
				return cobra.NoFileCompletions(command, args, prefix)
			}
			return completeFile(command, args, prefix)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case code != nil && len(args) == 0:
				p.runScript(script, "-e", strings.Join(code, "\n"))
				return nil
			case code == nil && len(args) == 1:
				return p.runFile(script, args[0])
			default:
				return errors.New("run takes either one file, or -e and the code")
			}
		},
	}
	p.session.addTo(command)
	addFlag(command, "format", formatFlag{&script.Format}, "how rows are printed: "+strings.Join(formatNames(), ", "),
		cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	flags := command.Flags()
	flags.StringArrayVarP(&code, "execute", "e", nil, "the `CODE` to run; each further one is another line")
	flags.BoolVar(&script.Changelog, "changelog", false, "print every change, not the final table")
	flags.BoolVar(&script.KeepGoing, "keep-going", false, "go on after a statement fails")
	flags.BoolVar(&script.DryRun, "dry-run", false, "print each job's plan instead of running it")
	return command
}

func (p *program) runFile(script repl.Script, name string) (err error) {
	var content []byte
	if name == standardInput {
		name = "stdin"
		content, err = io.ReadAll(p.streams.Stdin)
	} else {
		content, err = os.ReadFile(name)
	}
	if err != nil {
		return fmt.Errorf("cannot read the script: %w", err)
	}
	p.runScript(script, name, string(content))
	return nil
}

func (p *program) runScript(script repl.Script, name, text string) {
	ctx, stop := untilSignal()
	defer stop()
	script.Streams, script.Configure, script.Init = p.streams, p.session.configure, p.session.init
	p.status = script.Run(ctx, interp.ScriptCell(name, text))
}

// untilSignal returns a context that a signal ends. A second one ends the process at once.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func formatNames() (names []string) {
	for _, format := range render.Formats() {
		names = append(names, string(format))
	}
	return names
}

type formatFlag struct{ format *render.Format }

func (f formatFlag) String() string { return string(*f.format) }
func (formatFlag) Type() string     { return "FORMAT" }

func (f formatFlag) Set(name string) error {
	if !slices.Contains(formatNames(), name) {
		return errors.New("it must be one of " + strings.Join(formatNames(), ", "))
	}
	*f.format = render.Format(name)
	return nil
}
