package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/internal/version"
)

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, with that of Go and the platform",
		Long: "Print the version, with that of Go and the platform. A build between releases has the time and\n" +
			"hash of its commit in its version, and +dirty if files had changed. After 'go run' it is " + version.Unknown + ".",
		Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			_, err := fmt.Fprintln(p.streams.Stdout, versionLine())
			p.report(err)
		},
	}
}

func versionLine() string {
	return fmt.Sprintf("runnel version %s %s %s/%s", version.Current(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
