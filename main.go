// Command runnel is Flink's programming model in a live session.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/internal/render"
	"github.com/runnel/runnel/interp"
	"github.com/runnel/runnel/repl"
)

func main() {
	interp.ServeIfWorker()
	cobra.MousetrapHelpText = "" // on Windows, a double click opens the prompt too
	kept := ballast()
	status := run(os.Args[1:], repl.Streams{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	runtime.KeepAlive(kept)
	os.Exit(status)
}

// program is one run of the command. An error that a command returns is one of
// usage; for any other, it sets status.
type program struct {
	streams repl.Streams
	session sessionFlags
	status  int
}

func run(args []string, streams repl.Streams) int {
	p := &program{streams: streams, session: sessionFlags{warnings: streams.Stderr}}
	root := p.rootCommand()
	root.SetArgs(args)
	root.SetOut(streams.Stdout)
	root.SetErr(io.Discard) // it would only be told how each completion ended, which PowerShell shows
	if command, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(streams.Stderr, "runnel: %s\nSee '%s --help'.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return repl.WrongUsage
	}
	return p.status
}

// rootCommand returns the tree of commands and flags, from which their help,
// their completion and api/cli.txt are made.
func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "runnel",
		Short: "Flink SQL and streams in a live session",
		Long: "runnel opens a session in which you build Flink SQL queries and Go streams a step at a time,\n" +
			"preview each step, and execute them. With piped input, it runs that as a script.",
		Example: "  runnel\n" +
			"  runnel learn 1\n" +
			"  runnel run -e \"SELECT COUNT(*) FROM 'bids.csv'\"",
		Version: versionLine(), SilenceErrors: true, SilenceUsage: true,
		Args: refuseUnknownCommand, RunE: p.openSession,
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.PersistentFlags().BoolP("help", "h", false, "print this help")
	p.session.addTo(root)
	root.AddCommand(p.runCommand(), p.learnCommand(), p.kernelCommand(), p.versionCommand(), p.completionCommand())
	root.AddCommand(environmentTopic(), statusTopic())
	root.SetHelpCommand(helpCommand())
	return root
}

func (p *program) openSession(command *cobra.Command, _ []string) error {
	if !p.streams.Interactive() {
		return p.runFile(repl.Script{Format: render.Box}, standardInput)
	}
	if !command.Flags().Changed("init") {
		p.session.init = defaultInit()
	}
	p.status = repl.Prompt{Streams: p.streams, Configure: p.session.configure, Init: p.session.init}.Run()
	return nil
}

// report shows a failure that is not one of usage, unless err is nil.
func (p *program) report(err error) {
	if err != nil {
		fmt.Fprint(p.streams.Stderr, render.Problem{Err: err}.Text(render.Style{}))
		p.status = repl.Failed
	}
}
