package interp

import (
	"regexp"
	"sync"
)

const secretWords = `password|passwd|secret|token|credential|api[._-]?key|access[._-]?key|private[._-]?key|` +
	`account[._-]?key|jaas|basic-auth|user-info|authorization`

var secrets = sync.OnceValue(func() []*regexp.Regexp {
	key := `[\w.-]*(?:` + secretWords + `)[\w.-]*`
	return []*regexp.Regexp{
		// 'password' = '...', and password => '...'
		regexp.MustCompile(`(?i)((?:'` + key + `'\s*=|\b` + key + `\s*=>)\s*')(?:[^']|'')*`),
		// Set("password", "...")
		regexp.MustCompile(`(?i)("` + key + `"\s*[,:]\s*")(?:[^"\\\n]|\\.)*`),
		// scheme://user:password@host
		regexp.MustCompile(`(://[^\s/:@'"]*:)[^\s/'"]*(@)`),
		// url?password=...
		regexp.MustCompile(`(?i)([?&;]` + key + `=)[^\s&;'"]*`),
	}
})

// Redact hides the secrets among connector options and in URLs, in text that
// is about to be saved or shown again.
func Redact(text string) string {
	for _, secret := range secrets() {
		text = secret.ReplaceAllString(text, "${1}***${2}")
	}
	return text
}
