// Package config holds an environment's settings, under Flink's keys.
package config

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/internal/diag"
)

// Mode is how a job treats its input.
type Mode string

// The runtime modes.
const (
	Automatic Mode = "automatic"
	Streaming Mode = "streaming"
	Batch     Mode = "batch"
)

// TimeCharacteristic is the time that the windows of streams follow.
type TimeCharacteristic string

// The time characteristics.
const (
	EventTime      TimeCharacteristic = "EventTime"
	ProcessingTime TimeCharacteristic = "ProcessingTime"
	IngestionTime  TimeCharacteristic = "IngestionTime"
)

// Settings are the values by which a job is planned and run.
type Settings struct {
	Mode        Mode
	Parallelism int
	// MaxParallelism is the number of key groups.
	MaxParallelism int
	// TableParallelism replaces Parallelism for tables, unless it is -1.
	TableParallelism int
	Zone             *time.Location
	// BufferTimeout is negative if only full buffers are sent.
	BufferTimeout time.Duration
	Chaining      bool
	BatchRows     int
	Optimize      bool
	Optimizer     Optimizer
	// DuplicateChanges says that a changelog source may repeat its events.
	DuplicateChanges bool
	// StateTTL is how long SQL keeps state that is not written, and IdleTimeout how
	// long a split may be silent before time goes on. Zero means for ever.
	StateTTL, IdleTimeout time.Duration
	// DropNulls makes a sink drop the rows with NULL in a NOT NULL column.
	DropNulls bool
	// ResultDriver is "automatic", "serial" or "parallel".
	ResultDriver string
	Time         TimeCharacteristic
	// Params are those of 'pipeline.global-job-parameters'.
	Params map[string]string
	// Groups holds the resources of slot sharing groups, by name. TaskSlots, or -1
	// for any number, and CPUCores are what the machine offers them.
	Groups    map[string]Resources
	TaskSlots int
	Recovery  Recovery
	Memory    Memory
	Cluster   Cluster
	CPUCores  float64
}

// Config is a set of keys and values. It is safe for concurrent use.
type Config struct {
	mu     sync.Mutex
	values map[string]string
	params map[string]string
	// below is what it is a Layer over, or nil.
	below *Config
}

// New returns a configuration in which every key has its default.
func New() *Config { return &Config{values: map[string]string{}, params: map[string]string{}} }

// Set gives a key a value. An unknown key is an error of code diag.UnknownName.
func (c *Config) Set(name, value string) error {
	key, err := findKey(name)
	if err != nil {
		return err
	}
	if fits := key.parse(value, &Settings{}); !fits && (key.secret || strings.HasPrefix(name, clusterPrefix) && strings.Contains(value, "@")) {
		return diag.Errorf(diag.Span{}, diag.Invalid, "'%s' must be %s", name, key.Takes)
	} else if !fits {
		return diag.Errorf(diag.Span{}, diag.Invalid, "'%s' must be %s, not '%s'", name, key.Takes, value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[key.Name] = value
	return nil
}

// Reset gives a key its default again.
func (c *Config) Reset(name string) error {
	key, err := findKey(name)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.values, key.Name)
	return nil
}

// ResetAll gives every key its default again, but for those that say where jobs run.
func (c *Config) ResetAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.values, func(key, _ string) bool { return !strings.HasPrefix(key, clusterPrefix) })
}

// Get returns the value of a key, or its default. For a secret it returns stars.
func (c *Config) Get(name string) (string, error) {
	key, err := findKey(name)
	if err != nil {
		return "", err
	}
	values, _ := c.chosen()
	if value, ok := values[key.Name]; ok && key.secret && value != "" {
		return "******", nil
	} else if ok {
		return value, nil
	}
	return key.Default, nil
}

// Settings returns the values as they are now.
func (c *Config) Settings() Settings {
	values, _ := c.chosen()
	var settings Settings
	for _, key := range Keys() {
		value, ok := values[key.Name]
		if !ok {
			value = key.Default
		}
		key.parse(value, &settings)
	}
	if _, chosen := values[ParallelismKey]; !chosen {
		settings.Parallelism = min(settings.Parallelism, settings.MaxParallelism)
	}
	return settings
}

// Values returns the value of every key, under each of its names.
func (c *Config) Values() map[string]string {
	values := map[string]string{}
	for _, key := range Keys() {
		for _, name := range append([]string{key.Name}, key.Aliases...) {
			values[name], _ = c.Get(name)
		}
	}
	return values
}

// SetParam sets a job parameter.
func (c *Config) SetParam(name, value string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.params[name] = value
}

// Params returns a copy of the job parameters. Those from SetParam come first.
func (c *Config) Params() map[string]string {
	params := c.Settings().Params
	_, set := c.chosen()
	maps.Copy(params, set)
	return params
}

func findKey(name string) (Key, error) {
	var names []string
	for _, key := range Keys() {
		if key.Name == name || slices.Contains(key.Aliases, name) {
			return key, nil
		}
		names = append(names, key.Name)
	}
	return Key{}, diag.Errorf(diag.Span{}, diag.UnknownName, "runnel has no setting '%s'", name).
		Hintf("SET alone lists the settings").Suggest(name, names)
}
