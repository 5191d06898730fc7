package bind

import (
	"slices"
	"time"

	"github.com/runnel/runnel/engine/internal/catalog"
	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/syntax"
	"github.com/runnel/runnel/internal/diag"
)

// ttlHint is an entry of the hint STATE_TTL.
type ttlHint struct {
	syntax.Option
	ttl time.Duration
}

// withTTLHints returns the binder of a SELECT that has the given hints.
func (b Binder) withTTLHints(hints []syntax.Hint) (Binder, error) {
	b.ttlHints, b.joinHints = nil, nil
	for _, hint := range hints {
		if isJoinHint(hint) {
			b.joinHints = append(b.joinHints, hint)
			continue
		}
		if hint.Name != "STATE_TTL" {
			return b, unsupported(hint, "the hint "+hint.Name).Hintf("the hints are BROADCAST, SHUFFLE_HASH, SHUFFLE_MERGE, NEST_LOOP and STATE_TTL")
		}
		if len(hint.Options) == 0 {
			return b, diag.Errorf(hint.Span(), diag.Invalid, "STATE_TTL takes tables and durations").Hintf("write STATE_TTL('orders' = '1 d')")
		}
		for _, option := range hint.Options {
			ttl, err := duration(option.Key, option.Value, option.ValueSpan)
			if err != nil {
				return b, err
			}
			b.ttlHints = append(b.ttlHints, ttlHint{option, ttl})
		}
	}
	return b, nil
}

func duration(key, value string, at diag.Span) (time.Duration, error) {
	d, ok := config.ParseDuration(value)
	if !ok {
		return 0, diag.Errorf(at, diag.Invalid, "%q takes a duration, not %q", key, value).Hintf("write one such as '30 s' or '1 d'")
	}
	return d, nil
}

// ttlOf returns what a hint says of a scope that is one table, or nil.
func (b Binder) ttlOf(s scope) *time.Duration {
	for _, hint := range slices.Backward(b.ttlHints) {
		if _, ok := s.of(hint.Key); ok && len(s.tables()) == 1 {
			return &hint.ttl
		}
	}
	return nil
}

func (b Binder) checkTTLHints(from scope) error {
	for _, hint := range b.ttlHints {
		if _, ok := from.of(hint.Key); !ok {
			return from.noTable(syntax.Ident{Place: syntax.Place{At: hint.KeySpan}, Name: hint.Key})
		}
	}
	return b.checkJoinHints(from)
}

// idleTimeout returns how long a split of a table may be silent, or 0.
func (b Binder) idleTimeout(table *catalog.Table) (time.Duration, error) {
	for _, option := range slices.Backward(table.Options) {
		if option.Key == catalog.IdleTimeoutOption {
			return duration(option.Key, option.Value, option.ValueSpan)
		}
	}
	return b.settings.IdleTimeout, nil
}
