package interp

import (
	"errors"
	"strings"
)

// ErrExit is the outcome of "exit" and "quit". Nothing after them runs.
var ErrExit = errors.New("the user has left")

// IsExit reports whether a line asks to end the session.
func IsExit(line string) bool {
	word := strings.TrimRight(strings.TrimSpace(line), "; ")
	return strings.EqualFold(word, "exit") || strings.EqualFold(word, "quit")
}

// helpShorthand reads the ways in which other shells ask for help: "help",
// "help TOPIC", "?TOPIC" and "TOPIC?". It returns the topic's place in the line.
func helpShorthand(line string) (start, end int, ok bool) {
	line = strings.TrimRight(line, "; \t\r")
	start, end = 0, len(line)
	switch word, rest := firstWord(line); {
	case strings.EqualFold(word, "help") && (rest == "" || rest[0] == ' '):
		start = end - len(strings.TrimLeft(rest, " "))
	case strings.HasPrefix(line, "?"):
		start = end - len(strings.TrimLeft(line[1:], " "))
	case strings.HasSuffix(line, "?"):
		end--
	default:
		return 0, 0, false
	}
	// help := 1 and help ++ are Go.
	topic := strings.TrimLeft(line[start:end], "%")
	word, _ := firstWord(topic)
	return start, end, start == end || word != "" && strings.TrimLeftFunc(topic, isKeyPart) == ""
}

// isKeyPart reports whether r may be in a setting's key, or in a Go name with its package.
func isKeyPart(r rune) bool { return isWordPart(r) || r == '.' || r == '-' }

// startsWithShorthand reports whether text's first line is a command with no %.
func startsWithShorthand(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	_, _, isHelp := helpShorthand(line)
	return isHelp || IsExit(line)
}
