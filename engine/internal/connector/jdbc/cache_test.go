package jdbc

import (
	"container/list"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// Three keys are cached, of which one has no rows. After 6 seconds one is used, and after 12 all are asked for.
func TestWhatTheCacheKeeps(t *testing.T) {
	const partial = "lookup.cache PARTIAL lookup.partial-cache."
	for options, want := range map[string]string{
		"":                                  "",
		partial + "max-rows 9":              "unused used missing",
		partial + "max-rows 2":              "used missing",
		partial + "expire-after-write 10s":  "",
		partial + "expire-after-access 10s": "used",
		partial + "max-rows 9 lookup.partial-cache.cache-missing-key false":                  "unused used",
		"lookup.cache.max-rows 9 lookup.cache.ttl 10s":                                       "",
		"lookup.cache.max-rows 9 lookup.cache.ttl 1h lookup.cache.caching-missing-key false": "unused used",
	} {
		synctest.Test(t, func(t *testing.T) {
			o := connector.ReadOptions(formattest.Table(nil, strings.Fields(options)...))
			c := &cache{cacheOptions: readCacheOptions(o), clock: clock.System{}, entries: map[string]*list.Element{}}
			found := batch.New([]types.Type{types.Int})
			found.Reset(1)
			c.put("unused", found, found.Rows())
			c.put("used", found, found.Rows())
			c.put("missing", found, []int32{})
			time.Sleep(6 * time.Second)
			c.get("used")
			time.Sleep(6 * time.Second)
			var kept []string
			for _, key := range []string{"unused", "used", "missing"} {
				if _, ok := c.get(key); ok {
					kept = append(kept, key)
				}
			}
			if got := strings.Join(kept, " "); got != want || o.Err() != nil {
				t.Errorf("%s: it keeps %q, want %q (%v)", options, got, want, o.Err())
			}
		})
	}
}
