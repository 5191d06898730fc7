// Package history keeps what was entered at the prompt, across sessions.
//
// The file holds a JSON object on each line: {"v":1,"text":"SELECT 1;"}. A line
// is appended by one write, so sessions do not mix theirs. A reader skips lines
// that are damaged or of another version.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	version = 1
	// fileLimit is the size at which the file makes way for a new one. The one
	// before is kept and read too.
	fileLimit = 1 << 20
	oldSuffix = ".old"
	// entryLimit keeps a huge paste from pushing all else out of the file.
	entryLimit = 64 << 10
)

type record struct {
	Version int    `json:"v"`
	Text    string `json:"text"`
}

// History is the entries of earlier sessions, and then of this one.
type History struct {
	path   string
	redact func(string) string
	// unparsed is the files as they were at the start. Parsing waits until an entry
	// is wanted.
	unparsed []byte
	entries  []string
}

// DefaultPath returns the file's place in the user's state folder.
func DefaultPath() (string, error) {
	folder := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(folder) && runtime.GOOS == "windows" {
		folder = os.Getenv("LocalAppData")
	}
	if !filepath.IsAbs(folder) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		folder = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(folder, "runnel", "history"), nil
}

// Open reads the history at path; with an empty path, it lasts for this session
// only. Every entry passes through redact before it is saved or returned. The
// history is usable even if there is an error.
func Open(path string, redact func(string) string) (*History, error) {
	h := &History{path: path, redact: redact}
	if path == "" {
		return h, nil
	}
	for _, name := range []string{path + oldSuffix, path} {
		content, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			h.path = ""
			return h, fmt.Errorf("the history will not be kept: %w", err)
		}
		h.unparsed = append(append(h.unparsed, content...), '\n')
	}
	return h, nil
}

// Len returns the number of entries.
func (h *History) Len() int {
	if h.unparsed != nil {
		var earlier []string
		for line := range bytes.Lines(h.unparsed) {
			var r record
			if json.Unmarshal(line, &r) == nil && r.Version == version && r.Text != "" {
				earlier = append(earlier, r.Text)
			}
		}
		h.entries, h.unparsed = slices.Concat(earlier, h.entries), nil
	}
	return len(h.entries)
}

// Find returns the nearest entry that matches, going from a position (which is
// left out) by step: -1 for older ones, or 1 for newer ones.
func (h *History) Find(from, step int, matches func(string) bool) (at int, text string, ok bool) {
	for at = from + step; 0 <= at && at < h.Len(); at += step {
		// Redacting is slow, so only what matches without it is redacted.
		if matches(h.entries[at]) {
			if text = h.redact(h.entries[at]); matches(text) {
				return at, text, true
			}
		}
	}
	return from, "", false
}

// Add records an entry. After an error it saves no more.
func (h *History) Add(text string) error {
	text = strings.TrimRight(text, " \t\n")
	if text == "" || len(h.entries) > 0 && h.entries[len(h.entries)-1] == text {
		return nil
	}
	if h.entries = append(h.entries, text); h.path == "" || len(text) > entryLimit {
		return nil
	}
	if err := h.save(h.redact(text)); err != nil {
		h.path = ""
		return fmt.Errorf("the history will not be kept: %w", err)
	}
	return nil
}

func (h *History) save(text string) error {
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	if info, err := os.Lstat(h.path); err == nil && info.Mode().IsRegular() && info.Size() > fileLimit {
		_ = os.Rename(h.path, h.path+oldSuffix) // another session may have been first
	}
	file, err := os.OpenFile(h.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(appendRecord(file, text), file.Close())
}

func appendRecord(file *os.File, text string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		_ = file.Chmod(0o600) // not every file system has modes
	}
	var line bytes.Buffer
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, max(info.Size()-1, 0)); last[0] != '\n' {
		line.WriteByte('\n') // a damaged tail must not swallow this entry
	}
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record{Version: version, Text: text}); err != nil {
		return err
	}
	_, err = file.Write(line.Bytes())
	return err
}
