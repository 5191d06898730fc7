package connector

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/internal/diag"
)

// Options reads a table's options. It keeps the first mistake, so that a
// connector reads them all and then calls Err once.
type Options struct {
	table Table
	asked []string
	err   error
}

// ReadOptions starts reading the options of t.
func ReadOptions(t Table) *Options {
	return &Options{table: t, asked: []string{"connector"}}
}

// Lookup returns the option with the given key. The last one given wins.
func (o *Options) Lookup(key string) (Option, bool) {
	o.asked = append(o.asked, key)
	for _, option := range slices.Backward(o.table.Options) {
		if option.Key == key {
			return option, true
		}
	}
	return Option{}, false
}

// Required returns an option that the table must have.
func (o *Options) Required(key string) string {
	option, ok := o.Lookup(key)
	if !ok && o.err == nil {
		o.err = diag.Errorf(o.table.Span, diag.Invalid, "table %s lacks the option '%s'", o.table.Name, key).
			Hintf("add '%s' = '...' to its WITH clause", key)
		for _, given := range o.table.Options {
			if !slices.Contains(o.asked, given.Key) && (strings.HasPrefix(key, given.Key+"-") || strings.HasSuffix(key, "."+given.Key)) {
				o.err = diag.Errorf(given.KeySpan, diag.Invalid, "table %s lacks the option '%s'", o.table.Name, key).Hintf("write that in place of '%s'", given.Key)
			}
		}
	}
	return option.Value
}

// Text returns an option, or byDefault if the table lacks it.
func (o *Options) Text(key, byDefault string) string {
	if option, ok := o.Lookup(key); ok {
		return option.Value
	}
	return byDefault
}

// Choice returns whichever of choices the option names, in any letter case.
// The first is the default.
func (o *Options) Choice(key string, choices ...string) string {
	value := o.Text(key, choices[0])
	for _, choice := range choices {
		if strings.EqualFold(choice, value) {
			return choice
		}
	}
	o.Reject(key, "'"+strings.Join(choices, "' or '")+"'")
	return choices[0]
}

// Bool returns an option that is false by default.
func (o *Options) Bool(key string) bool { return o.Choice(key, "false", "true") == "true" }

// Int returns an option that is a whole number.
func (o *Options) Int(key string, byDefault int64) int64 {
	option, ok := o.Lookup(key)
	if !ok {
		return byDefault
	}
	n, err := strconv.ParseInt(strings.TrimSpace(option.Value), 10, 64)
	if err != nil {
		o.Reject(key, "a whole number")
		return byDefault
	}
	return n
}

// Reject records that an option's value is not what it must be.
func (o *Options) Reject(key, mustBe string) {
	if option, _ := o.Lookup(key); o.err == nil {
		o.err = diag.Errorf(option.ValueSpan, diag.Invalid, "option '%s' must be %s, not '%s'", key, mustBe, option.Value)
	}
}

// Err returns the first mistake. An option that nobody asked for is one: it
// would otherwise be ignored without a word.
func (o *Options) Err() error {
	if o.err != nil {
		return o.err
	}
	for _, option := range o.table.Options {
		if !slices.Contains(o.asked, option.Key) {
			return diag.Errorf(option.KeySpan, diag.UnknownName, "table %s has no use for the option '%s'", o.table.Name, option.Key).
				Hintf("remove it").Suggest(option.Key, o.asked)
		}
	}
	return nil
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

// NeedlessWithout refuses those of keys that the table has, as they have no effect unless it adds something.
func (o *Options) NeedlessWithout(missing string, keys ...string) {
	for _, option := range o.table.Options {
		if slices.Contains(keys, option.Key) {
			o.Fail(diag.Errorf(option.KeySpan, diag.Invalid, "option '%s' has no effect without %s", option.Key, missing).Hintf("add that, or remove the option"))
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
