package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/repl"
)

// helpCommand differs from cobra's own in that an unknown topic is wrong usage.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND | TOPIC]",
		Short: "Explain a command or a topic",
		ValidArgsFunction: func(help *cobra.Command, args []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			if parent, rest, _ := help.Root().Find(args); len(rest) == 0 {
				for _, command := range parent.Commands() {
					if !command.Hidden && strings.HasPrefix(command.Name(), prefix) {
						names = append(names, cobra.CompletionWithDesc(command.Name(), command.Short))
					}
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(help *cobra.Command, args []string) error {
			command, rest, _ := help.Root().Find(args) // what it does not find is in rest
			if err := refuseUnknownCommand(command, rest); err != nil {
				return err
			}
			return command.Help()
		},
	}
}

// refuseUnknownCommand checks the arguments of a command that takes only subcommands.
func refuseUnknownCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, command := range parent.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	_, err := os.Stat(args[0])
	switch near, isNear := diag.Nearest(args[0], names); {
	case isNear:
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near)
	case !parent.HasParent() && (err == nil || strings.Contains(args[0], ".")):
		return fmt.Errorf("unknown command %q; to run a script, use 'runnel run FILE'", args[0])
	default:
		return fmt.Errorf("unknown command %q", args[0])
	}
}

// entry is a line of a help topic.
type entry struct{ name, meaning string }

// variables are what runnel reads of its environment. A test searches its code for others.
var variables = []entry{
	{"RUNNEL_UI_TOKEN", "fixes the token of the dashboard, which is otherwise random"},
	{"NO_COLOR", "turns colours off"},
	{"TERM", "if it is dumb, turns all escape codes off"},
	{"TZ", "is the default of 'table.local-time-zone', except on Windows"},
	{"XDG_CONFIG_HOME", "holds runnel/init.runnel or init.sql on Linux; on macOS, ~/Library/Application Support does"},
	{"XDG_STATE_HOME", "holds runnel/history; the default is ~/.local/state, or LocalAppData on Windows"},
	{"LocalAppData", "holds runnel/history on Windows"},
	{"JUPYTER_DATA_DIR", "is where 'runnel kernel install' writes"},
	{"XDG_DATA_HOME", "holds jupyter, the default for that on Linux"},
	{"APPDATA", "holds that folder on Windows, and runnel/init.runnel or init.sql"},
	{"JPY_PARENT_PID", "is set by Jupyter: a kernel ends with that process"},
	{"HTTPS_PROXY", "with HTTP_PROXY and NO_PROXY, names a proxy for Flink and for schema registries"},
	{"PGPASSWORD", "like PostgreSQL's other variables and ~/.pgpass, gives what a jdbc table leaves out"},
	{"TMPDIR", "is the default of 'io.tmp.dirs'; on Windows, TMP is"},
	{"GOMAXPROCS", "limits the cores that are used, and so the default parallelism"},
	{"GOGC", "tunes Go's garbage collector"},
}

var statuses = []entry{
	{fmt.Sprint(repl.Succeeded), "success"},
	{fmt.Sprint(repl.Failed), "a statement failed, a lesson is unsolved, or output could not be written"},
	{fmt.Sprint(repl.WrongUsage), "wrong usage: a command, flag, setting's value or script that cannot be used"},
	{fmt.Sprint(repl.Interrupted), "a script was interrupted, by Ctrl-C or SIGTERM"},
}

func environmentTopic() *cobra.Command {
	return &cobra.Command{
		Use: "environment", Short: "The environment variables that runnel reads",
		Long: listEntries(variables) + "\nIn an option that holds a secret, ${env:NAME} stands for any variable.",
	}
}

func statusTopic() *cobra.Command {
	return &cobra.Command{
		Use: "exit-status", Short: "The exit statuses",
		Long: listEntries(statuses) + "\nA signal that ends the prompt gives 128 and its number.",
	}
}

func listEntries(entries []entry) string {
	width := 0
	for _, e := range entries {
		width = max(width, len(e.name))
	}
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&text, "%-*s  %s\n", width, e.name, e.meaning)
	}
	return text.String()
}
