package main

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runnel/runnel/internal/lesson"
	"github.com/runnel/runnel/internal/testkit/promise"
)

var _ = flag.Bool("rewrite", false, "write api/cli.txt")

func allCommands() []*cobra.Command {
	root := (&program{}).rootCommand()
	root.InitDefaultHelpCmd()
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Commands()...)
	}
	return all
}

func TestPromisedCommandLine(t *testing.T) {
	var lines []string
	for _, command := range allCommands() {
		if !command.Runnable() {
			lines = append(lines, "topic "+command.Name())
			continue
		}
		lines = append(lines, "command "+strings.TrimSuffix(command.UseLine(), " [flags]"))
		command.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(f)
			line := strings.TrimSpace("flag " + command.CommandPath() + " --" + f.Name + " " + value)
			if f.Shorthand != "" {
				line += ", or -" + f.Shorthand
			}
			if !slices.Contains([]string{"", "false", "[]"}, f.DefValue) {
				line += ", by default " + f.DefValue
			}
			lines = append(lines, line)
		})
	}
	for _, name := range formatNames() {
		lines = append(lines, "format "+name)
	}
	lessons, err := lesson.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range lessons {
		lines = append(lines, "lesson "+l.Name)
	}
	for _, variable := range variables {
		lines = append(lines, "variable "+variable.name)
	}
	for _, status := range statuses {
		lines = append(lines, "status "+status.name)
	}
	promise.Check(t, "cli.txt", lines)
}

func TestEveryVariableIsListed(t *testing.T) {
	// runnel sets this one for its own processes.
	const internal = "RUNNEL_WORKER"
	read, found := regexp.MustCompile(`(?:Getenv|LookupEnv)\("(\w+)"\)|"(RUNNEL_\w+)"`), 0
	err := filepath.WalkDir(".", func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file.IsDir() && path != "." && (file.Name()[0] == '.' || file.Name() == "test" || file.Name() == "testdata"):
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		code, err := os.ReadFile(path)
		for _, match := range read.FindAllStringSubmatch(string(code), -1) {
			name := match[1] + match[2]
			if found++; name != internal && !slices.ContainsFunc(variables, func(e entry) bool { return e.name == name }) {
				t.Errorf("%s reads %s, which 'runnel help environment' does not list", path, name)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d variables: %v", found, err)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	for _, command := range allCommands() {
		words := strings.Fields(command.CommandPath())[1:]
		status, asked, _ := runWith("", append([]string{"help"}, words...)...)
		_, flagged, _ := runWith("", append(words, "--help")...)
		if status != 0 || command.Short == "" || asked != flagged || !strings.HasPrefix(asked, command.Long) {
			t.Errorf("%s: status %d\n%s\n%s", command.CommandPath(), status, asked, flagged)
		}
	}
}
