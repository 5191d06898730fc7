package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/kernel"
)

func (p *program) kernelCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "kernel", Short: "Use runnel in Jupyter", Args: refuseUnknownCommand,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("kernel needs a command; 'runnel kernel install' registers the kernels with Jupyter")
		},
	}
	command.AddCommand(p.kernelInstallCommand(), p.kernelStartCommand())
	return command
}

func (p *program) kernelInstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "install",
		Short: "Register the kernels runnel and runnel-sql for this user",
		Long: "Register the Jupyter kernels runnel (Go and SQL) and runnel-sql (SQL alone) for this user,\n" +
			"in JUPYTER_DATA_DIR if that is set. With --cluster or --gateway, their notebooks start connected.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := p.session.configure(engine.NewConfig()); err != nil {
				return err
			}
			var flags []string
			command.Flags().Visit(func(flag *pflag.Flag) { flags = append(flags, "--"+flag.Name+"="+flag.Value.String()) })
			p.report(kernel.Install(p.streams.Stdout, flags...))
			return nil
		},
	}
	p.session.addClusterTo(command)
	return command
}

func (p *program) kernelStartCommand() *cobra.Command {
	var onlySQL bool
	command := &cobra.Command{
		Use:   "start CONNECTION_FILE",
		Short: "Run a kernel; Jupyter does this for you",
		// Some launchers, such as "jupyter run", pass their own arguments on.
		Args:               cobra.MinimumNArgs(1),
		ValidArgsFunction:  completeFile,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(_ *cobra.Command, args []string) {
			ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
			defer stop()
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			defer signal.Stop(interrupts)
			options := kernel.Options{ConnectionFile: args[0], OnlySQL: onlySQL, Init: defaultInit(), Interrupts: interrupts, Log: p.streams.Stderr}
			options.Configure = p.session.configure
			p.report(kernel.Run(ctx, options))
		},
	}
	command.Flags().BoolVar(&onlySQL, "sql", false, "take cells for SQL")
	p.session.addClusterTo(command)
	return command
}
