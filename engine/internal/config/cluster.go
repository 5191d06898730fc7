package config

import (
	"maps"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/userpath"
)

// Cluster says how to reach Flink. Its URLs have no slash at the end.
type Cluster struct {
	JobManager, Gateway string
	CAFile, JarFolder   string
	Timeout             time.Duration
	// Worker is the path of the binary that runs Go functions there, or empty.
	Worker string
	// Properties are settings for Flink alone.
	Properties    map[string]string
	authorization string
}

// Remote reports whether jobs leave this process.
func (c Cluster) Remote() bool { return c.JobManager != "" || c.Gateway != "" }

// Header returns the value of the Authorization header, or "".
func (c Cluster) Header() (string, error) {
	before, rest, isReference := strings.Cut(c.authorization, "${env:")
	name, after, isClosed := strings.Cut(rest, "}")
	if !isReference || !isClosed {
		return c.authorization, nil
	}
	value := strings.TrimSpace(os.Getenv(name))
	if value == "" || !fitsHeader(value) {
		return "", diag.Errorf(diag.Span{}, diag.Invalid, "'%s' names the environment variable %s, which does not hold a line of text", AuthorizationKey, name).
			Hintf("set it before runnel starts")
	}
	return before + value + after, nil
}

func fitsHeader(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// The keys of the cluster.
const (
	clusterPrefix    = "runnel.cluster."
	JobManagerKey    = clusterPrefix + "jobmanager"
	GatewayKey       = clusterPrefix + "gateway"
	AuthorizationKey = clusterPrefix + "authorization"
	CAFileKey        = clusterPrefix + "ca-file"
	JarFolderKey     = clusterPrefix + "jar-dir"
)

func clusterKeys() []Key {
	return []Key{{
		Name: JobManagerKey, Takes: "a URL such as 'http://localhost:8081', with no user or query",
		Doc:   "What --cluster sets: the REST address of the Flink JobManager on which jobs run.",
		parse: func(value string, s *Settings) bool { return parseURL(value, &s.Cluster.JobManager) },
	}, {
		Name: GatewayKey, Takes: "a URL such as 'http://localhost:8083', with no user or query",
		Doc:   "What --gateway sets: the address of the Flink SQL gateway through which SQL runs, and a SELECT's rows come back.",
		parse: func(value string, s *Settings) bool { return parseURL(value, &s.Cluster.Gateway) },
	}, {
		Name: AuthorizationKey, Takes: "one line such as 'Bearer ${env:FLINK_TOKEN}'", secret: true,
		Doc: "The Authorization header for both. It is never shown.",
		parse: func(value string, s *Settings) bool {
			s.Cluster.authorization = strings.TrimSpace(value)
			return fitsHeader(s.Cluster.authorization)
		},
	}, {
		Name: CAFileKey, Takes: "the path of a PEM file", Doc: "The certificates by which the cluster's https is trusted, in place of the system's.",
		parse: func(value string, s *Settings) bool { s.Cluster.CAFile = userpath.Expand(value); return true },
	}, {
		Name: JarFolderKey, Takes: "a local path",
		Doc: "A folder that the gateway sees too, for the jars of Go functions in SQL. A gateway on loopback needs none.",
		parse: func(value string, s *Settings) bool {
			s.Cluster.JarFolder = userpath.Expand(value)
			return !strings.Contains(s.Cluster.JarFolder, "://")
		},
	}, {
		Name: clusterPrefix + "worker", Takes: "a local path",
		Doc:   "This same program, built for the cluster's machines, which runs Go functions there. Without it, the running binary is sent.",
		parse: func(value string, s *Settings) bool { s.Cluster.Worker = userpath.Expand(value); return true },
	}, {
		Name: clusterPrefix + "timeout", Default: "1 min", Takes: "a duration such as '10 s'",
		Doc: "How long the cluster may be silent or out of reach before runnel gives up on it.",
		parse: func(value string, s *Settings) (ok bool) {
			s.Cluster.Timeout, ok = ParseDuration(value)
			return ok && s.Cluster.Timeout > 0
		},
	}, {
		Name: clusterPrefix + "properties", Takes: "pairs such as 'table.exec.mini-batch.enabled:true,table.exec.mini-batch.size:1000'",
		Doc:   "Settings that only Flink has. They go with each job, unchecked.",
		parse: func(value string, s *Settings) (ok bool) { s.Cluster.Properties, ok = parsePairs(value); return ok },
	}}
}

// parseURL takes HOST:PORT for http. It refuses a password, as the URL is shown.
func parseURL(value string, into *string) bool {
	if value = strings.TrimSpace(value); value == "" {
		return true
	}
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	value = strings.TrimRight(strings.TrimSuffix(value, "#/overview"), "/") // as the web UI's address ends
	parsed, err := url.Parse(value)
	*into = value
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil && !strings.ContainsAny(value, "?#")
}

// FollowCluster gives c the cluster that other has now.
func (c *Config) FollowCluster(other *Config) {
	values, _ := other.chosen()
	maps.DeleteFunc(values, func(key, _ string) bool { return !strings.HasPrefix(key, clusterPrefix) })
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(c.values, values)
}

// ForRuntime returns, as Flink takes them, the settings of how any job runs that
// were set. For the others the cluster's own stand. Paths are left out.
func (c *Config) ForRuntime() map[string]string {
	values, _ := c.chosen()
	settings := c.Settings()
	maps.DeleteFunc(values, func(key, _ string) bool {
		switch key {
		case ParallelismKey, MaxParallelismKey, ChainingKey, BufferTimeoutKey, stateBackendKey, ignoreUnclaimedKey,
			CheckpointModeKey, CheckpointTimeoutKey, CheckpointPauseKey, CheckpointRetainedKey:
			return false
		case CheckpointIntervalKey:
			return settings.Recovery.Interval == 0
		default:
			return !strings.HasPrefix(key, "restart-strategy.")
		}
	})
	if _, chosen := values[stateBackendKey]; chosen {
		values[stateBackendKey] = map[bool]string{false: "hashmap", true: "rocksdb"}[settings.Memory.Pebble]
	}
	if settings.BufferTimeout < 0 {
		delete(values, BufferTimeoutKey)
		values["execution.buffer-timeout.enabled"] = "false"
	}
	const attemptsKey = "restart-strategy.exponential-delay.attempts-before-reset-backoff"
	switch strategy := settings.Recovery.Restart.Strategy; {
	case strategy != DefaultRestart:
		values[restartKey] = strategy
	case settings.Recovery.Interval == 0:
		delete(values, restartKey)
	default:
		// Flink would start a job with a bad record again for ever. Eight waits outlast its search for a lost TaskManager.
		if values[restartKey] = ExponentialDelay; values[attemptsKey] == "" {
			values[attemptsKey] = "8"
		}
	}
	return values
}

// ForWorker returns the values that were set, but for those of the cluster, which hold secrets.
func (c *Config) ForWorker() map[string]string {
	values, _ := c.chosen()
	maps.DeleteFunc(values, func(name, _ string) bool { return strings.HasPrefix(name, clusterPrefix) })
	return values
}

// Adopt replaces all values with those that ForWorker gave.
func (c *Config) Adopt(values map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = maps.Clone(values)
}
