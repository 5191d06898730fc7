package jdbc

import (
	"container/list"
	"strings"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
)

// cacheOptions bounds a cache. A bound of 0 is none.
type cacheOptions struct {
	enabled, keepsMissing   bool
	mostRows                int
	afterWrite, afterAccess time.Duration
}

func readCacheOptions(o *connector.Options) cacheOptions {
	const prefix = "lookup.partial-cache."
	if _, isOldForm := o.Lookup("lookup.cache.max-rows"); isOldForm {
		o.Required("lookup.cache.ttl")
		return cacheOptions{
			enabled: true, mostRows: int(o.Count("lookup.cache.max-rows", 0, 1)), afterWrite: o.Duration("lookup.cache.ttl", 0),
			keepsMissing: o.Choice("lookup.cache.caching-missing-key", "true", "false") == "true",
		}
	}
	if o.Choice("lookup.cache", "NONE", "PARTIAL") == "NONE" {
		o.NeedlessWithout("'lookup.cache' = 'PARTIAL'", prefix+"max-rows", prefix+"expire-after-write", prefix+"expire-after-access", prefix+"cache-missing-key")
		return cacheOptions{}
	}
	c := cacheOptions{
		enabled: true, keepsMissing: o.Choice(prefix+"cache-missing-key", "true", "false") == "true", mostRows: int(o.Count(prefix+"max-rows", 0, 1)),
		afterWrite: o.Duration(prefix+"expire-after-write", 0), afterAccess: o.Duration(prefix+"expire-after-access", 0),
	}
	if c.mostRows == 0 && c.afterWrite == 0 && c.afterAccess == 0 {
		o.Required(prefix + "max-rows")
	}
	return c
}

// cache holds the rows of the keys that were used last.
type cache struct {
	cacheOptions
	clock   clock.Clock
	entries map[string]*list.Element
	byUse   list.List // of *entry, the latest first
	weight  int
}

type entry struct {
	key           string
	rows          *batch.Batch
	written, used time.Time
}

func (c *cache) get(key string) (*batch.Batch, bool) {
	element, ok := c.entries[key]
	if !ok {
		return nil, false
	}
	e, now := element.Value.(*entry), c.clock.Now()
	if c.hasExpired(e, now) {
		c.remove(element)
		return nil, false
	}
	e.used = now
	c.byUse.MoveToFront(element)
	return e.rows, true
}

func (c *cache) put(key string, from *batch.Batch, rows []int32) {
	if !c.enabled || len(rows) == 0 && !c.keepsMissing {
		return
	}
	now := c.clock.Now()
	e := &entry{key: key, rows: (&batch.Batch{Columns: from.Columns, Selection: rows}).Clone(), written: now, used: now}
	for _, v := range e.rows.Columns {
		for i, text := range v.Strings { // or each would hold on to its whole block
			v.Strings[i] = strings.Clone(text)
		}
	}
	c.entries[key], c.weight = c.byUse.PushFront(e), c.weight+e.weight()
	for last := c.byUse.Back(); last != nil; last = c.byUse.Back() {
		if (c.mostRows == 0 || c.weight <= c.mostRows) && !c.hasExpired(last.Value.(*entry), now) {
			break
		}
		c.remove(last)
	}
}

func (c *cache) hasExpired(e *entry, now time.Time) bool {
	return c.afterWrite > 0 && now.Sub(e.written) >= c.afterWrite || c.afterAccess > 0 && now.Sub(e.used) >= c.afterAccess
}

func (c *cache) remove(element *list.Element) {
	e := c.byUse.Remove(element).(*entry)
	delete(c.entries, e.key)
	c.weight -= e.weight()
}

// A key without rows counts as one.
func (e *entry) weight() int { return max(e.rows.Size, 1) }
