package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/runnel/runnel/internal/diag"
)

// watch returns when the scan must fail. The client itself tries for ever, so a
// broker that is down would look like a topic that is quiet.
func (f *fetcher) watch(ctx context.Context, c *consumer) error {
	ticks := time.NewTicker(min(f.patience/4, 5*time.Second, cmp.Or(f.discovery, time.Hour)))
	defer ticks.Stop()
	answered, searched := time.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks.C:
		}
		var err error
		if silent := f.silent(c); silent != nil {
			_, err = c.locate(ctx, silent, position{mode: latest})
		}
		switch {
		case err != nil && time.Since(answered) >= f.patience:
			return err
		case err != nil:
			continue
		}
		if answered = time.Now(); f.discovery > 0 && f.end.mode == unbounded && time.Since(searched) >= f.discovery {
			if searched, err = time.Now(), f.refuseNewPartitions(ctx, c); err != nil {
				return err
			}
		}
	}
}

// silent lists the partitions that have brought nothing since the last call.
func (f *fetcher) silent(c *consumer) (list []partition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for p, q := range c.queues {
		if !q.heard && !q.paused {
			list = append(list, p)
		}
		q.heard = false
	}
	return list
}

// refuseNewPartitions keeps their messages from being missed without a word: the
// splits of a job are fixed.
func (f *fetcher) refuseNewPartitions(ctx context.Context, c *consumer) error {
	list, _ := f.partitions(ctx, c.client) // an outage is noticed by silence
	for _, p := range list {
		if !slices.Contains(f.known, p) {
			return diag.Errorf(f.Span, diag.Unsupported, "partition %s is new, and a running job cannot take it up", p).
				Hintf("start the job again, or to ignore new partitions, set 'scan.topic-partition-discovery.interval' = '0'")
		}
	}
	return nil
}
