package connector

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/runnel/runnel/internal/diag"
)

// Secret is like Text, but a value of the form ${env:NAME} stands for that
// variable of the environment.
func (o *Options) Secret(key string) string {
	option, _ := o.Lookup(key)
	return o.Expand(option, option.Value)
}

// Expand treats a part of an option's value as Secret treats the whole.
func (o *Options) Expand(option Option, value string) string {
	name, isReference := strings.CutPrefix(value, "${env:")
	name, isClosed := strings.CutSuffix(name, "}")
	if !isReference || !isClosed {
		return value
	}
	value, isSet := os.LookupEnv(name)
	if !isSet {
		o.Fail(diag.Errorf(option.KeySpan, diag.Invalid, "option '%s' names the environment variable %s, which is not set", option.Key, name).
			Hintf("set it before runnel starts"))
	}
	return value
}

// RejectSecret is like Reject, but does not repeat the value.
func (o *Options) RejectSecret(key, mustBe string) {
	option, _ := o.Lookup(key)
	o.Fail(diag.Errorf(option.KeySpan, diag.Invalid, "option '%s' must be %s", key, mustBe))
}

var (
	secretKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWords) })
	// Each of these starts with a group that precedes the secret.
	secretParameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([?&;][\w.-]*(?:` + secretWords + `)[\w.-]*=)[^&]*`)
	})
	secretOfUser = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/:@?]*:)(?:[^?]*|[^/]*)@`) })
)

const secretWords = `password|passwd|secret|token|api[._-]?key|credential$|jaas\.config|user[.-]info|keystore\.key`

// Shown returns an option's value with stars for a secret: for all of it if its
// key says so, and else for a password within a URL.
func Shown(key, value string) string {
	const stars = "******"
	if secretKey().MatchString(key) || strings.HasSuffix(key, "job-parameters") && secretKey().MatchString(value) {
		return stars
	}
	value = secretParameter().ReplaceAllString(value, "${1}"+stars)
	return secretOfUser().ReplaceAllString(value, "${1}"+stars+"@")
}
