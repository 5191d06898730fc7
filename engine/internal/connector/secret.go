package connector

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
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

// Fail records a mistake, unless err is nil or there has been one.
func (o *Options) Fail(err error) { o.err = cmp.Or(o.err, err) }

// Unsupported refuses those of Flink's options that the table has among keys.
func (o *Options) Unsupported(keys ...string) {
	for _, option := range o.table.Options {
		if slices.Contains(keys, option.Key) {
			o.Fail(diag.Errorf(option.KeySpan, diag.Unsupported, "the option '%s' is not supported", option.Key).Hintf("remove it"))
		}
	}
}

// Count returns an option that is a whole number, and no less than least.
func (o *Options) Count(key string, byDefault, least int64) int64 {
	n := o.Int(key, byDefault)
	if _, given := o.Lookup(key); given && (n < least || n > math.MaxInt32) {
		o.Reject(key, fmt.Sprintf("from %d to %d", least, math.MaxInt32))
		return byDefault
	}
	return n
}

// Within calls read with the options whose keys start with prefix, name and a
// dot, as if they had no prefix.
func (o *Options) Within(prefix, name string, read func(*Options)) {
	inner := &Options{table: o.table}
	inner.table.Options = nil
	for _, option := range o.table.Options {
		if strings.HasPrefix(option.Key, prefix+name+".") {
			option.Key = option.Key[len(prefix):]
			inner.table.Options = append(inner.table.Options, option)
		}
	}
	read(inner)
	for _, key := range inner.asked {
		o.asked = append(o.asked, prefix+key)
	}
	o.Fail(inner.err)
}

var (
	secretKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + secretWords) })
	// secretInURL matches what precedes a secret, and then the secret.
	secretInURL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([?&;][\w.-]*(?:` + secretWords + `)[\w.-]*=)[^&]*|(://[^/:@?]*:)(?:[^?]*|.*)(@)`)
	})
)

const secretWords = `password|passwd|secret|token|api[._-]?key|credential$|jaas\.config|user[.-]info|keystore\.key`

// Shown returns an option's value with stars for a secret: for all of it if its
// key says so, and else for a password within a URL.
func Shown(key, value string) string {
	const stars = "******"
	if secretKey().MatchString(key) {
		return stars
	}
	return secretInURL().ReplaceAllString(value, "${1}${2}"+stars+"${3}")
}
