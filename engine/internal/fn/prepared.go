package fn

import (
	"strings"

	"github.com/runnel/runnel/internal/diag"
)

// maxPrepared bounds the patterns that one kernel remembers.
const maxPrepared = 256

// prepared compiles the texts that one argument takes, such as patterns, and
// remembers the results. Each kernel has its own copy.
type prepared[T any] struct {
	compile func(string) (T, error)

	ready  bool
	source string
	value  T
	others map[string]T
}

// prepare compiles value k of a call now if it is constant, so that a mistake
// in it shows before anything runs. If it is not, the binding may fail.
func prepare[T any](c *Call, b *Binding, k int, compile func(string) (T, error)) (prepared[T], error) {
	p, args := prepared[T]{compile: compile}, c.values()
	if k >= len(args) {
		return p, nil
	}
	source, ok := args[k].constantText()
	if !ok {
		b.MayFail = true
		return p, nil
	}
	value, err := compile(source)
	p.ready, p.source, p.value = true, source, value
	return p, diag.At(args[k].Span, diag.Invalid, err)
}

// get returns the compiled form of source, or fails the row.
func (p *prepared[T]) get(r *row, source string) (T, bool) {
	if p.ready && source == p.source {
		return p.value, true
	}
	value, known := p.others[source]
	if !known {
		if value, r.err = p.compile(source); r.err != nil {
			return value, false
		}
		if p.others == nil || len(p.others) == maxPrepared {
			p.others = map[string]T{}
		}
		p.others[strings.Clone(source)] = value
	}
	p.ready, p.source, p.value = true, source, value
	return value, true
}

// bindPrepared gives b a kernel that computes each row with the compiled form of
// value k, or of absent if the call has no such value.
func bindPrepared[T any](c *Call, b *Binding, k int, absent string, compile func(string) (T, error), compute func(*row, T)) error {
	seed, err := prepare(c, b, k, compile)
	b.NewKernel = eachRowWith(func() func(*row) {
		cache := seed
		return func(r *row) {
			if value, ok := cache.get(r, r.textOr(k, absent)); ok {
				compute(r, value)
			}
		}
	})
	return err
}
