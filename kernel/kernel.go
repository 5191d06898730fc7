// Package kernel is runnel as a Jupyter kernel.
package kernel

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/kernel/internal/parent"
	"github.com/runnel/runnel/kernel/internal/spec"
	"github.com/runnel/runnel/kernel/internal/wire"
)

// Options say how to run a kernel.
type Options struct {
	// ConnectionFile is the path of the file that Jupyter wrote for this kernel.
	ConnectionFile string
	// OnlySQL takes cells for SQL, unless %%go says otherwise.
	OnlySQL bool
	// Configure, if set, applies the user's settings.
	Configure func(*engine.Config) error
	// Init is the path of a script to run before the first cell, or empty.
	Init string
	// Each value from Interrupts interrupts the cell that is running.
	Interrupts <-chan os.Signal
	// Log, if set, is told of the messages that were dropped.
	Log io.Writer
}

// Run serves until a front end shuts the kernel down, the program that started
// it has died, or ctx ends.
func Run(ctx context.Context, options Options) error {
	connection, err := wire.ReadConnection(options.ConnectionFile)
	if err != nil {
		return err
	}
	ports, err := listen(connection)
	if err != nil {
		return err
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	s := newServer(ctx, connection.Key, options.OnlySQL, log.New(options.Log, "runnel: ", 0))
	s.init, s.configure = options.Init, options.Configure
	defer s.stop()
	go parent.Watch(s.ctx, s.stop)
	return s.serve(ports, options.Interrupts)
}

// Install registers the kernels "runnel" and "runnel-sql" for this user, and
// reports where. Jupyter will start them as "runnel kernel start [--sql] FILE FLAGS...".
func Install(report io.Writer, flags ...string) error {
	dataDir, err := spec.DataDir()
	if err != nil {
		return err
	}
	program, err := spec.Program(os.Args[0])
	if err != nil {
		return err
	}
	lasting, err := spec.Lasting(dataDir, program)
	if err != nil {
		return cannotInstall(err)
	}
	if lasting != program {
		fmt.Fprintf(report, "This program's file is temporary, so Jupyter will run a copy: %s\n", lasting)
	}
	for _, k := range []spec.Kernel{
		{Name: "runnel", DisplayName: "runnel", Language: "go", Arguments: []string{"kernel", "start", "{connection_file}"}},
		{Name: "runnel-sql", DisplayName: "runnel SQL", Language: "sql", Arguments: []string{"kernel", "start", "--sql", "{connection_file}"}},
	} {
		k.Arguments = append(k.Arguments, flags...)
		dir, err := spec.Write(dataDir, k, lasting)
		if err != nil {
			return cannotInstall(err)
		}
		fmt.Fprintf(report, "Installed the kernel %s in %s\n", k.Name, dir)
	}
	return nil
}

func cannotInstall(err error) error {
	return fmt.Errorf("cannot install the kernels: %w; JUPYTER_DATA_DIR chooses another folder", err)
}
