package connector

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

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

// Within calls read with the options whose keys start with prefix and then start,
// as if they had no prefix.
func (o *Options) Within(prefix, start string, read func(*Options)) {
	inner := &Options{table: o.table}
	inner.table.Options = nil
	for _, option := range o.table.Options {
		if strings.HasPrefix(option.Key, prefix+start) {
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

// Mistake is like Err, but for a reader that has yet to ask for some options.
func (o *Options) Mistake() error { return o.err }

// Duration returns an option that is a length of time.
func (o *Options) Duration(key string, byDefault time.Duration) time.Duration {
	option, given := o.Lookup(key)
	if !given {
		return byDefault
	}
	d, ok := config.ParseDuration(option.Value)
	if !ok {
		o.Reject(key, "a duration such as '10 s'")
	}
	return d
}
