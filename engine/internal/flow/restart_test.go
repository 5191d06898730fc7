package flow

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/config"
)

func TestRestartDelays(t *testing.T) {
	for _, c := range []struct {
		strategy string
		settings map[string]string
		// failures are in seconds from the start.
		failures []int64
		want     string
	}{
		{config.FixedDelay, map[string]string{"attempts": "2", "delay": "3 s"}, []int64{0, 9999, 99999}, "3s 3s never"},
		{config.FailureRate, map[string]string{"max-failures-per-interval": "2", "failure-rate-interval": "10 s", "delay": "2 s"}, []int64{0, 8, 16, 17}, "2s 2s 2s never"},
		{config.ExponentialDelay, map[string]string{
			"initial-backoff": "2 s", "backoff-multiplier": "3", "max-backoff": "10 s", "reset-backoff-threshold": "1 min", "attempts-before-reset-backoff": "3",
		}, []int64{0, 1, 2, 100, 101, 102, 103}, "2s 6s 10s 2s 6s 10s never"},
	} {
		settings := config.New()
		err := settings.Set("restart-strategy.type", c.strategy)
		for key, value := range c.settings {
			err = errors.Join(err, settings.Set("restart-strategy."+c.strategy+"."+key, value))
		}
		r, delays := restarter{Restart: settings.Settings().Recovery.Restart}, []string{}
		for _, second := range c.failures {
			if delay, again := r.delayAfter(errors.New("failed"), time.Unix(second, 0)); again {
				delays = append(delays, delay.String())
			} else {
				delays = append(delays, "never")
			}
		}
		if got := strings.Join(delays, " "); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", c.strategy, got, err, c.want)
		}
	}
}
