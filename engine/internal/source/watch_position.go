package source

import (
	"encoding/json"
	"fmt"

	"github.com/runnel/runnel/engine/internal/connector"
)

// watchPosition is the files that have been read, and the one that is next, if known.
type watchPosition struct {
	Read    []string `json:"read"`
	Reading string   `json:"reading,omitempty"`
}

func (p watchPosition) String() string {
	text, _ := json.Marshal(p) // strings always can be
	return string(text)
}

// turnTo notes that the file in hand, if any, is read, and that another, if any, is next.
func (w *watched) turnTo(name string) {
	if w.at.Reading != "" {
		w.at.Read = append(w.at.Read, w.at.Reading)
	}
	w.at.Reading, w.moved = name, true
}

// Position implements connector.Positioned.
func (w *watched) Position() fmt.Stringer {
	if !w.moved {
		return nil
	}
	w.moved = false
	return w.at
}

// Resume implements connector.Resumable.
func (w watched) Resume(position string, wake func()) (connector.Reader, error) {
	if err := json.Unmarshal([]byte(position), &w.at); err != nil {
		return nil, err
	}
	w.wake, w.taken = wake, map[string]bool{w.at.Reading: true}
	for _, name := range w.at.Read {
		w.taken[name] = true
	}
	if w.at.Reading != "" {
		w.queue, w.at.Reading = []string{w.at.Reading}, ""
	}
	return &w, w.look()
}
