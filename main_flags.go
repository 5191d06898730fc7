package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runnel/runnel/engine"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/render"
)

// sessionFlags are the flags that configure a session, whichever command opens it.
type sessionFlags struct {
	settings, params []pair
	init, from       string
	cluster, gateway string
	warnings         io.Writer
}

func (f *sessionFlags) addTo(command *cobra.Command) {
	addFlag(command, "set", pairsFlag{&f.settings}, "a setting, as SET would make it; may be repeated", completeSetting)
	addFlag(command, "param", pairsFlag{&f.params}, "a job parameter, which SQL reads as ${key}; may be repeated", cobra.NoFileCompletions)
	addFlag(command, "from", &onceFlag{value: &f.from, kind: "PATH"},
		"resume from the savepoint at PATH, or from the newest checkpoints under that folder", completeFolder)
	addFlag(command, "init", &onceFlag{value: &f.init, kind: "FILE", mayBeEmpty: true},
		"a script to run first; the prompt's default is runnel/init.runnel or init.sql in your configuration folder", completeFile)
	f.addClusterTo(command)
}

func (f *sessionFlags) addClusterTo(command *cobra.Command) {
	addFlag(command, "cluster", &onceFlag{value: &f.cluster, kind: "URL"}, "run jobs on the Flink cluster whose JobManager is at URL", cobra.NoFileCompletions)
	addFlag(command, "gateway", &onceFlag{value: &f.gateway, kind: "URL"}, "run SQL, SELECT included, through the Flink SQL gateway at URL", cobra.NoFileCompletions)
}

// configure applies the flags. An unknown key is a warning, as in SET.
func (f *sessionFlags) configure(config *engine.Config) error {
	for _, param := range f.params {
		config.SetParam(param.key, param.value)
	}
	for _, setting := range f.settings {
		err := config.Set(setting.key, setting.value)
		if mistake, ok := errors.AsType[*diag.Error](err); ok && mistake.Code == diag.UnknownName {
			fmt.Fprint(f.warnings, render.Problem{Err: err, Warning: true}.Text(render.Style{}))
		} else if err != nil {
			return err
		}
	}
	for _, shorthand := range []struct{ flag, key, value string }{
		{"from", "execution.state-recovery.path", f.from},
		{"cluster", "runnel.cluster.jobmanager", f.cluster},
		{"gateway", "runnel.cluster.gateway", f.gateway},
	} {
		if shorthand.value == "" {
			continue
		}
		if set, _ := config.Get(shorthand.key); set != "" && set != shorthand.value {
			return diag.Errorf(diag.Span{}, diag.Invalid, "--%s and --set give '%s' different values", shorthand.flag, shorthand.key).Hintf("leave one out")
		}
		if err := config.Set(shorthand.key, shorthand.value); err != nil {
			return err
		}
	}
	return nil
}

// defaultInit returns the path of the user's init script, or "" if there is none.
func defaultInit() string {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	for _, name := range []string{"init.runnel", "init.sql"} {
		path := filepath.Join(folder, "runnel", name)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return ""
}

type pair struct{ key, value string }

// pairsFlag gathers the key=value of each use.
type pairsFlag struct{ pairs *[]pair }

func (pairsFlag) String() string { return "" }
func (pairsFlag) Type() string   { return "key=value" }

func (f pairsFlag) Set(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return errors.New("it takes key=value")
	}
	*f.pairs = append(*f.pairs, pair{key, value})
	return nil
}

// onceFlag refuses a second value, which would displace the first. It also refuses the
// empty one that an unset variable gives, with which a job would run here, or afresh.
type onceFlag struct {
	value             *string
	kind              string
	mayBeEmpty, given bool
}

func (f *onceFlag) String() string { return *f.value }
func (f *onceFlag) Type() string   { return f.kind }

func (f *onceFlag) Set(value string) error {
	switch {
	case f.given && value != *f.value:
		return errors.New("it can be given only once")
	case strings.TrimSpace(value) == "" && !f.mayBeEmpty:
		return errors.New("it needs a " + f.kind)
	}
	*f.value, f.given = value, true
	return nil
}
