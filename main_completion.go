package main

import (
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runnel/runnel/engine/stream"
	"github.com/runnel/runnel/engine/table"
	"github.com/runnel/runnel/internal/lesson"
)

func (p *program) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion (" + strings.Join(shells, " | ") + ")",
		Short: "Print the script with which a shell completes runnel's arguments",
		Long: "Print the script with which a shell completes runnel's commands, flags, settings and lessons.\n" +
			"To load it, add a line to the shell's start-up file:\n\n" +
			"  ~/.bashrc, with bash-completion installed   eval \"$(runnel completion bash)\"\n" +
			"  ~/.zshrc, after compinit                    source <(runnel completion zsh)\n" +
			"  ~/.config/fish/config.fish                  runnel completion fish | source\n" +
			"  PowerShell's $PROFILE                       runnel completion powershell | Out-String | Invoke-Expression",
		ValidArgs: shells,
		RunE: func(command *cobra.Command, args []string) error {
			var script strings.Builder
			var err error
			switch root := command.Root(); strings.Join(args, " ") {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			case "fish":
				err = root.GenFishCompletion(&script, true)
			case "powershell":
				err = root.GenPowerShellCompletionWithDesc(&script)
			default:
				return errors.New("name one shell: " + strings.Join(shells, ", "))
			}
			if err == nil {
				_, err = strings.NewReplacer(scriptRepairs...).WriteString(p.streams.Stdout, script.String())
			}
			p.report(err)
			return nil
		},
	}
}

// scriptRepairs are pairs of old and new text for cobra's scripts. Those for zsh and fish
// take all from any hyphen to the last = for a flag's name, as in execution.runtime-mode=,
// and that for fish takes a completion that starts with -- for an option of its own.
var scriptRepairs = []string{
	`'-.*='`, `'^-[^=]*='`,
	`string split --max 1 \t`, `string split --max 1 -- \t`,
}

// addFlag defines a flag that takes a value, and how that is completed.
func addFlag(command *cobra.Command, name string, value pflag.Value, usage string, complete cobra.CompletionFunc) {
	command.Flags().Var(value, name, usage)
	_ = command.RegisterFlagCompletionFunc(name, complete) // it fails only for a flag that is not there, or has one
}

var (
	completeFile   = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeFolder = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// completeSetting offers the keys, and after one, the words that it takes.
func completeSetting(_ *cobra.Command, _ []string, prefix string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	key, value, hasKey := strings.Cut(prefix, "=")
	for _, topic := range table.NewEnvironment(stream.NewEnvironment()).Topics() {
		switch {
		case topic.Kind != "setting":
		case !hasKey && strings.HasPrefix(topic.Name, key):
			summary, _, _ := strings.Cut(strings.TrimSuffix(topic.Doc, "."), ". ")
			found = append(found, cobra.CompletionWithDesc(topic.Name+"=", summary))
		case topic.Name == key && strings.HasPrefix(topic.Usage, "'"): // as in "'true' or 'false'"
			for _, quoted := range regexp.MustCompile(`'(.*?)'`).FindAllStringSubmatch(topic.Usage, -1) {
				if strings.HasPrefix(quoted[1], value) {
					found = append(found, key+"="+quoted[1])
				}
			}
		}
	}
	if hasKey {
		return found, cobra.ShellCompDirectiveNoFileComp
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// completeLesson offers the built-in lessons, or files if none of those fits.
func completeLesson(_ *cobra.Command, args []string, prefix string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	lessons, err := lesson.Builtin()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, l := range lessons {
		if strings.HasPrefix(l.Name, prefix) {
			found = append(found, cobra.CompletionWithDesc(l.Name, l.Title))
		}
	}
	if found == nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
