// Command runnel is Flink's programming model in a live session.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

func main() {
	interp.ServeIfWorker()
	kept := ballast()
	status := run(os.Args[1:], repl.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	runtime.KeepAlive(kept)
	os.Exit(status)
}

// program is one run of the command.
type program struct {
	streams          repl.Streams
	settings, params []string
	init, from       string
	cluster, gateway string
	status           int
}

func run(args []string, streams repl.Streams) int {
	p := &program{streams: streams}
	root := p.rootCommand()
	root.SetArgs(args)
	root.SetOut(streams.Stdout)
	root.SetErr(streams.Stderr)
	if command, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(streams.Stderr, "runnel: %s\nSee '%s --help'.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return repl.WrongUsage
	}
	return p.status
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "runnel",
		Short: "Flink SQL and streams in a live session",
		Long: "runnel opens a session in which you build Flink SQL queries and Go streams a step at a time,\n" +
			"preview each step, and execute them. With piped input, it runs that as a script.",
		Version: interp.Version(), SilenceErrors: true, SilenceUsage: true,
		Args: refuseArguments, SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, _ []string) error {
			if !p.streams.Interactive() {
				return p.runScript(repl.Script{Format: render.Box}, "-", nil)
			}
			if !command.Flags().Changed("init") {
				p.init = interp.DefaultInit()
			}
			p.status = repl.Prompt{Streams: p.streams, Configure: p.configure, Init: p.init}.Run()
			return nil
		},
	}
	root.Flags().AddFlagSet(p.sessionFlags())
	root.AddCommand(p.runCommand())
	root.AddCommand(p.kernelCommand())
	root.AddCommand(p.learnCommand())
	return root
}

func refuseArguments(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q; to run a script, use 'runnel run FILE'", args[0])
}

func (p *program) sessionFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("session", pflag.ContinueOnError)
	flags.StringArrayVar(&p.settings, "set", nil, "a setting, as `key=value`; may be repeated")
	flags.StringArrayVar(&p.params, "param", nil, "a job parameter, as `key=value`, which SQL reads as ${key}; may be repeated")
	flags.StringVar(&p.from, "from", "", "resume from the savepoint at `PATH`, or from the newest checkpoints under that folder")
	flags.AddFlagSet(p.clusterFlags())
	flags.StringVar(&p.init, "init", "", "a script `FILE` to run first; the prompt's default is runnel/init.sql in your configuration folder")
	return flags
}

func (p *program) clusterFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	flags.Var(urlFlag{&p.cluster}, "cluster", "run jobs on the Flink cluster whose JobManager is at `URL`")
	flags.Var(urlFlag{&p.gateway}, "gateway", "run SQL, SELECT included, through the Flink SQL gateway at `URL`")
	return flags
}

// urlFlag refuses the empty value that an unset variable gives, with which jobs would run locally.
type urlFlag struct{ url *string }

func (f urlFlag) String() string { return *f.url }
func (urlFlag) Type() string     { return "URL" }

func (f urlFlag) Set(url string) error {
	if *f.url = strings.TrimSpace(url); *f.url == "" {
		return errors.New("it needs a URL")
	}
	return nil
}

func (p *program) runCommand() *cobra.Command {
	var script repl.Script
	var code string
	command := &cobra.Command{
		Use:   "run (FILE | -e CODE)",
		Short: "Run a script, and print every row of each result",
		Long: "Run a script. A .sql file is SQL; any other is what you would type: Go, SQL and % commands.\n" +
			"The file - is standard input. The exit status is 0, 1 for a failed statement, 2 for wrong usage,\n" +
			"and 130 when interrupted.",
		RunE: func(command *cobra.Command, args []string) error {
			switch hasCode := command.Flags().Changed("execute"); {
			case !slices.Contains(render.Formats(), script.Format):
				return fmt.Errorf("--format must be one of %v, not %q", render.Formats(), script.Format)
			case hasCode && len(args) == 0:
				return p.runScript(script, "-e", &code)
			case !hasCode && len(args) == 1:
				return p.runScript(script, args[0], nil)
			default:
				return errors.New("run takes either one file, or -e and the code")
			}
		},
	}
	flags := command.Flags()
	flags.AddFlagSet(p.sessionFlags())
	flags.StringVarP(&code, "execute", "e", "", "the `CODE` to run")
	flags.StringVar((*string)(&script.Format), "format", string(render.Box), "table, csv, jsonl, markdown or transcript")
	flags.BoolVar(&script.Changelog, "changelog", false, "print every change, not the final table")
	flags.BoolVar(&script.KeepGoing, "keep-going", false, "go on after a statement fails")
	flags.BoolVar(&script.DryRun, "dry-run", false, "print each job's plan instead of running it")
	return command
}

// runScript runs code, or if that is nil, the named file.
func (p *program) runScript(script repl.Script, name string, code *string) error {
	if code == nil {
		content, err := p.readScript(name)
		if err != nil {
			return fmt.Errorf("cannot read the script: %w", err)
		}
		code = new(string(content))
	}
	if name == "-" {
		name = "stdin"
	}
	ctx, stop := untilSignal()
	defer stop()
	script.Streams, script.Configure, script.Init = p.streams, p.configure, p.init
	p.status = script.Run(ctx, interp.ScriptCell(name, *code))
	return nil
}

// untilSignal returns a context that a signal ends. A second one ends the process at once.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (p *program) readScript(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(p.streams.Stdin)
	}
	return os.ReadFile(name)
}

// configure applies the flags. An unknown key is a warning, as in SET.
func (p *program) configure(config *engine.Config) error {
	for _, pair := range slices.Concat(p.settings, p.params) {
		if !strings.Contains(pair, "=") {
			return fmt.Errorf("--set and --param take key=value, not %q", pair)
		}
	}
	for _, pair := range p.params {
		name, value, _ := strings.Cut(pair, "=")
		config.SetParam(name, value)
	}
	for key, value := range map[string]string{"execution.state-recovery.path": p.from, "runnel.cluster.jobmanager": p.cluster, "runnel.cluster.gateway": p.gateway} {
		if value == "" {
			continue
		}
		if err := config.Set(key, value); err != nil {
			return err
		}
	}
	for _, pair := range p.settings {
		key, value, _ := strings.Cut(pair, "=")
		err := config.Set(key, value)
		if mistake, ok := errors.AsType[*diag.Error](err); ok && mistake.Code == diag.UnknownName {
			fmt.Fprint(p.streams.Stderr, render.Problem{Err: err, Warning: true}.Text(render.Style{}))
		} else if err != nil {
			return err
		}
	}
	return nil
}
