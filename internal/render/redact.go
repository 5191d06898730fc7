package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// plainSecrets are taken for secrets even as the names of Go variables,
	// where a token is more often a word.
	plainSecrets = `password|passwd|secret|api[._-]?key`
	secretWords  = plainSecrets + `|token|credential|access[._-]?key|private[._-]?key|` +
		`account[._-]?key|keystore\.key|jaas|basic-auth|user-info|authorization`
)

// secretPatterns each have one group, which is the secret.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const key, goString = `[\w.-]*(?:` + secretWords + `)[\w.-]*`, `"((?:[^"\\\n]|\\.)*)`
	const variable = `(?i:` + plainSecrets + `)s?(?:[A-Z0-9_]\w*)?(?: +string)? *:?= *` // but no secretary
	return []*regexp.Regexp{
		// 'password' = '...', and password => '...'
		regexp.MustCompile(`(?i)(?:'` + key + `'\s*=|\b` + key + `\s*=>)\s*'((?:[^']|'')*)`),
		// Set("password", "...")
		regexp.MustCompile(`(?i)"` + key + `"\s*[,:]\s*` + goString),
		// password := "...", or with backquotes
		regexp.MustCompile(variable + goString),
		regexp.MustCompile(variable + "`([^`]*)"),
		// 'runnel.cluster.properties' = 's3.secret-key:...', and other lists of pairs
		regexp.MustCompile(`(?i)(?:\.properties|job-parameters)['"]\s*[=,]\s*['"]([^'"]*` + key + `\s*:[^'"]*)`),
		// scheme://user:password@host
		regexp.MustCompile(`://[^\s/:@'"]*:([^\s/'"]*)@`),
		// url?password=...
		regexp.MustCompile(`(?i)[?&;]` + key + `=([^\s&;'"]*)`),
	}
})

// Redact hides the secrets among connector options and in URLs, in text that
// is about to be saved or shown again.
func Redact(text string) string { return findSecrets(text).redacted(0, len(text)) }

// secrets are the places in a text that must not be shown.
type secrets struct {
	text string
	// places are ranges of bytes in the order of their starts. They may overlap.
	places [][2]int
}

func findSecrets(text string) secrets {
	s := secrets{text: text}
	for _, pattern := range secretPatterns() {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			s.places = append(s.places, [2]int{match[2], match[3]})
		}
	}
	slices.SortFunc(s.places, func(a, b [2]int) int { return a[0] - b[0] })
	return s
}

// redacted returns a part of the text, which may start or end inside a secret.
func (s secrets) redacted(start, end int) string {
	var shown strings.Builder
	for _, place := range s.places {
		if first, last := max(place[0], start), min(place[1], end); first < last {
			shown.WriteString(s.text[start:first] + "***")
			start = last
		}
	}
	return shown.String() + s.text[start:end]
}
