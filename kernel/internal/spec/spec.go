// Package spec registers the kernels with Jupyter.
package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Kernel is one entry in Jupyter's launcher.
type Kernel struct {
	Name, DisplayName, Language string
	// Arguments follow the program; Jupyter fills in {connection_file}.
	Arguments []string
}

const logo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><rect width="64" height="64" rx="12" fill="#3d85d8"/>` +
	`<path d="M11 20q10.5-9 21 0t21 0M11 32q10.5-9 21 0t21 0M11 44q10.5-9 21 0t21 0" fill="none" stroke="#fff" ` +
	`stroke-width="4" stroke-linecap="round"/></svg>` + "\n"

// DataDir returns the folder in which Jupyter looks for this user's kernels.
func DataDir() (string, error) {
	dir, err := dataDir(runtime.GOOS)
	if err != nil {
		return "", fmt.Errorf("cannot find Jupyter's folder: %w; set JUPYTER_DATA_DIR", err)
	}
	return filepath.Abs(dir)
}

func dataDir(goos string) (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch appData, xdg := os.Getenv("APPDATA"), os.Getenv("XDG_DATA_HOME"); {
	case goos == "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case goos == "windows" && appData != "":
		return filepath.Join(appData, "jupyter"), nil
	case goos == "windows":
		return filepath.Join(home, ".jupyter", "data"), err
	case xdg != "":
		return filepath.Join(xdg, "jupyter"), nil
	default:
		return filepath.Join(home, ".local", "share", "jupyter"), err
	}
}

// Write registers a kernel that runs program, and returns its folder.
func Write(dataDir string, k Kernel, program string) (string, error) {
	dir := filepath.Join(dataDir, "kernels", k.Name)
	description, err := json.MarshalIndent(map[string]any{
		"argv": append([]string{program}, k.Arguments...), "display_name": k.DisplayName, "language": k.Language,
		"interrupt_mode": "message", // Windows has no signal for it
	}, "", "  ")
	if err == nil {
		err = replace(filepath.Join(dir, "logo-svg.svg"), strings.NewReader(logo), 0o644)
	}
	if err == nil {
		err = replace(filepath.Join(dir, "kernel.json"), strings.NewReader(string(description)+"\n"), 0o644)
	}
	return dir, err
}

// Program returns the path of the running program. It prefers the name by which that was
// started, which may be a link that an upgrade points at another folder.
func Program(startedAs string) (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program's file: %w", err)
	}
	named, err := exec.LookPath(startedAs)
	if err != nil {
		return own, nil
	}
	ownFile, _ := os.Stat(own)
	if namedFile, _ := os.Stat(named); !os.SameFile(ownFile, namedFile) {
		return own, nil
	}
	return filepath.Abs(named)
}

// Lasting returns a path at which program will stay: its own, so that upgrades
// take effect, or that of a copy if it is temporary.
func Lasting(dataDir, program string) (string, error) {
	kept := filepath.Join(dataDir, "runnel", "runnel")
	if runtime.GOOS == "windows" {
		kept += ".exe"
	}
	if !isTemporary(program) {
		return program, nil
	}
	original, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer original.Close()
	return kept, replace(kept, original, 0o755)
}

// goFolder matches the places where "go run" leaves a program: a work folder, or
// an entry of the build cache, wherever that is.
const goFolder = `/(go-build\d+|[0-9a-f]{64}-d)/`

func isTemporary(program string) bool {
	inTemp, err := filepath.Rel(os.TempDir(), program)
	return err == nil && filepath.IsLocal(inTemp) || regexp.MustCompile(goFolder).MatchString(filepath.ToSlash(program))
}

// replace writes a file whole or not at all, even one that a kernel is running.
func replace(path string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // where a running program can be moved, but not replaced
		aside := draft.Name() + ".old"
		_ = os.Rename(path, aside) // there may be none
		defer os.Remove(aside)
	}
	return os.Rename(draft.Name(), path)
}
