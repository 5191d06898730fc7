package config

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/state"
)

// Key is a setting.
type Key struct {
	Name string
	// Aliases are the names that earlier versions of Flink used.
	Aliases []string
	Default string
	// Takes describes the values that the key accepts.
	Takes string
	Doc   string

	secret bool
	parse  func(value string, into *Settings) bool
}

const (
	maxBatchRows = 1 << 16
	maxKeyGroups = 1 << 15
)

// The keys that Go methods set.
const (
	BufferTimeoutKey  = "execution.buffer-timeout.interval"
	ModeKey           = "execution.runtime-mode"
	ParallelismKey    = "parallelism.default"
	MaxParallelismKey = "pipeline.max-parallelism"
	ChainingKey       = "pipeline.operator-chaining.enabled"
	TimeKey           = "pipeline.time-characteristic"
	groupsKey         = "runnel.slot-sharing-groups"
)

// Keys returns every setting, by name.
var Keys = sync.OnceValue(func() []Key {
	parallelism := fmt.Sprintf("a number from 1 to %d", state.KeyGroups)
	keys := []Key{{
		Name: BufferTimeoutKey, Aliases: []string{"execution.buffer-timeout"},
		Default: "100 ms", Takes: "a duration such as '100 ms', or -1",
		Doc: "How long rows wait for a batch to fill before they go to the next task. With -1 they wait until it is full.",
		parse: func(value string, s *Settings) (ok bool) {
			if s.BufferTimeout, ok = ParseDuration(value); strings.TrimSpace(value) == "-1" {
				s.BufferTimeout, ok = -1, true
			}
			return ok
		},
	}, {
		Name: ModeKey, Default: string(Automatic), Takes: "'automatic', 'streaming' or 'batch'",
		Doc: "In automatic, a query streams if a source is unbounded, declares a watermark or carries changes.",
		parse: func(value string, s *Settings) bool {
			s.Mode = Mode(strings.ToLower(strings.TrimSpace(value)))
			return s.Mode == Automatic || s.Mode == Streaming || s.Mode == Batch
		},
	}, {
		Name: ParallelismKey, Default: strconv.Itoa(min(runtime.GOMAXPROCS(0), state.KeyGroups)), Takes: parallelism,
		Doc:   "The number of subtasks of a step. The default is the number of cores.",
		parse: func(value string, s *Settings) bool { return parseInt(value, 1, state.KeyGroups, &s.Parallelism) },
	}, {
		Name: "pipeline.global-job-parameters", Takes: "pairs such as 'region:eu,limit:10'",
		Doc:   "Job parameters, beside those of --param. SQL reads one as ${name}, and a function through its RuntimeContext.",
		parse: func(value string, s *Settings) (ok bool) { s.Params, ok = parsePairs(value); return ok },
	}, {
		Name: MaxParallelismKey, Default: strconv.Itoa(state.KeyGroups), Takes: fmt.Sprintf("a number from 1 to %d", maxKeyGroups),
		Doc:   "The number of groups into which keys fall. No step can have more subtasks than this.",
		parse: func(value string, s *Settings) bool { return parseInt(value, 1, maxKeyGroups, &s.MaxParallelism) },
	}, {
		Name: ChainingKey, Aliases: []string{"pipeline.operator-chaining"},
		Default: "true", Takes: "'true' or 'false'",
		Doc:   "Whether neighbouring steps run in one task where they can.",
		parse: func(value string, s *Settings) bool { return parseBool(value, &s.Chaining) },
	}, {
		Name: TimeKey, Default: string(EventTime), Takes: "'EventTime', 'ProcessingTime' or 'IngestionTime'",
		Doc: "The time that the windows of Go streams follow, from the steps built next. With IngestionTime, sources stamp records as they read them.",
		parse: func(value string, s *Settings) bool {
			for _, s.Time = range []TimeCharacteristic{EventTime, ProcessingTime, IngestionTime} {
				if strings.EqualFold(string(s.Time), strings.TrimSpace(value)) {
					return true
				}
			}
			return false
		},
	}, {
		Name: "runnel.batch-size", Default: strconv.Itoa(batch.DefaultRows), Takes: fmt.Sprintf("a number from 1 to %d", maxBatchRows),
		Doc:   "The number of rows that steps pass to each other at once. It changes speed, never an answer.",
		parse: func(value string, s *Settings) bool { return parseInt(value, 1, maxBatchRows, &s.BatchRows) },
	}, {
		Name: "runnel.optimizer.enabled", Default: "true", Takes: "'true' or 'false'",
		Doc:   "Whether plans are rewritten by the optimizer's rules.",
		parse: func(value string, s *Settings) bool { return parseBool(value, &s.Optimize) },
	}, {
		Name: "runnel.results.driver", Default: "automatic", Takes: "'automatic', 'serial' or 'parallel'",
		Doc: "How a query whose rows are shown or collected runs. The serial driver gives the same rows in the same order " +
			"every time. In automatic, the parallel one takes only batch queries over more than 4 MB.",
		parse: func(value string, s *Settings) bool {
			s.ResultDriver = strings.ToLower(value)
			return s.ResultDriver == "automatic" || s.ResultDriver == "serial" || s.ResultDriver == "parallel"
		},
	}, {
		Name: groupsKey, Takes: "groups such as 'heavy: 1.5 cores, 512 mb; light: 16 mb'",
		Doc: "What each slot of a slot sharing group gets. A job is refused if its slots need more than taskmanager.cpu.cores, " +
			"and fails if the state in a slot outgrows its memory.",
		parse: func(value string, s *Settings) (ok bool) { s.Groups, ok = parseGroups(value); return ok },
	}, {
		Name: "table.exec.resource.default-parallelism", Default: "-1", Takes: parallelism + ", or -1",
		Doc: "The parallelism of SQL jobs. With -1 it is parallelism.default.",
		parse: func(value string, s *Settings) bool {
			return parseInt(value, -1, state.KeyGroups, &s.TableParallelism) && s.TableParallelism != 0
		},
	}, {
		Name: "table.exec.sink.not-null-enforcer", Default: "ERROR", Takes: "'ERROR' or 'DROP'",
		Doc: "Whether a row with NULL for a sink's NOT NULL column fails the job or is dropped.",
		parse: func(value string, s *Settings) bool {
			s.DropNulls = strings.EqualFold(value, "DROP")
			return s.DropNulls || strings.EqualFold(value, "ERROR")
		},
	}, {
		Name: "table.exec.source.cdc-events-duplicate", Default: "false", Takes: "'true' or 'false'",
		Doc:   "Whether a changelog source may repeat its events, so that they are put right by the table's primary key.",
		parse: func(value string, s *Settings) bool { return parseBool(value, &s.DuplicateChanges) },
	}, {
		Name: "table.exec.source.idle-timeout", Default: "0 ms", Takes: "a duration such as '5 s'",
		Doc:   "How long a file or partition may be silent before event time goes on without it. With 0 it is waited for.",
		parse: func(value string, s *Settings) (ok bool) { s.IdleTimeout, ok = ParseDuration(value); return ok },
	}, {
		Name: "table.exec.state.ttl", Default: "0 ms", Takes: "a duration such as '1 h'",
		Doc:   "How long aggregates, joins, ranks and OVER on a stream keep state that is not written again. With 0 they keep it for ever.",
		parse: func(value string, s *Settings) (ok bool) { s.StateTTL, ok = ParseDuration(value); return ok },
	}, {
		Name: "table.local-time-zone", Default: "default", Takes: "a zone such as 'UTC', 'Europe/Berlin' or 'GMT+02:00'",
		Doc: "The zone in which TIMESTAMP_LTZ values are shown and converted. The default is the machine's.",
		parse: func(value string, s *Settings) (ok bool) {
			if value == "default" {
				s.Zone = time.Local
				return true
			}
			s.Zone, ok = datetime.LoadZone(value)
			return ok
		},
	}, {
		Name: "taskmanager.cpu.cores", Default: strconv.Itoa(runtime.GOMAXPROCS(0)), Takes: "a positive number",
		Doc:   "The cores that the slot sharing groups of one job may claim.",
		parse: func(value string, s *Settings) (ok bool) { s.CPUCores, ok = parseCores(value); return ok },
	}, {
		Name: "taskmanager.numberOfTaskSlots", Default: "-1", Takes: "a positive number, or -1",
		Doc: "The slots that one job may use, or -1 for any number. Each slot sharing group needs as many as its widest step has subtasks.",
		parse: func(value string, s *Settings) bool {
			return parseInt(value, -1, math.MaxInt, &s.TaskSlots) && s.TaskSlots != 0
		},
	}}
	keys = slices.Concat(keys, optimizerKeys(), checkpointKeys(), restartKeys(), memoryKeys(), clusterKeys())
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return keys
})
