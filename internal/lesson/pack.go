package lesson

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

// packMark starts a packed exercise, and gives the version of its form.
const packMark = "v1:"

// Pack returns the exercise as one word. A notebook that holds it needs no other
// file, and does not give the solution away at a glance.
func (e *Exercise) Pack() string {
	data, _ := json.Marshal(e) // strings, numbers and bools cannot fail
	return packMark + base64.StdEncoding.EncodeToString(data)
}

// Unpack reads the exercise in a notebook's %exercise line.
func Unpack(word string) (e *Exercise, ok bool) {
	encoded, ok := strings.CutPrefix(word, packMark)
	data, err := base64.StdEncoding.DecodeString(encoded)
	e = &Exercise{}
	return e, ok && err == nil && json.Unmarshal(data, e) == nil && e.Solution.Text != "" && e.linesAreSane()
}

// IsPackedByLater reports whether a word is an exercise in a form that only a later release reads.
func IsPackedByLater(word string) bool {
	var version int
	_, err := fmt.Sscanf(word, "v%d:", &version)
	return err == nil && version > 1
}

// linesAreSane keeps a damaged line number from making InPlace take all memory.
func (e *Exercise) linesAreSane() bool {
	const mostLines = 1 << 20
	for _, code := range append([]Code{e.Starter, e.Solution}, e.Setup...) {
		if code.Line > mostLines {
			return false
		}
	}
	return true
}
