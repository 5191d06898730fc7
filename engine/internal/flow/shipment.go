package flow

import (
	"context"
	"fmt"
	"strings"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
)

// shipment is a job that is packed for Flink.
type shipment struct {
	// program goes to the JobManager. Its Config lies over the environment's settings.
	program flink.Program
	// statements, unless nil, go to the gateway instead.
	statements *flink.Statements
	// paths are the local files and folders that the job names.
	paths []string
	notes []string
	// bytes is the size of the input, if the program counts flink.BytesRead.
	bytes int64
	// workers is set if they run all steps, and so know more than Flink does.
	workers *reports

	// The hooks may be nil. report is given the texts of the job's accumulators whenever
	// they have been fetched, last after the job's end, and returns those for the user.
	report func(accumulators map[string]string, ended bool) map[string]any
	// explain returns the user's own error if a Java stack trace tells of one.
	explain func(trace string) error
	// discard is called when the job has ended, or is left.
	discard func()
}

// pack refuses what cannot travel.
func (o order) pack(ctx context.Context, e *Env) (shipment, error) {
	if flinksql.IsRelational(o.queries...) {
		return o.packSQL(e)
	}
	if o.settings.Cluster.JobManager == "" {
		return shipment{}, mistake("give --cluster, or %connect to it", "a job with Go records needs the cluster's JobManager, and only its gateway is known")
	}
	return o.packRecords(ctx, e)
}

// warnings tells of what may go wrong because the cluster is on other machines.
func warnings(cluster config.Cluster, paths []string) (notes []string) {
	elsewhere, unencrypted := false, false
	for _, url := range []string{cluster.JobManager, cluster.Gateway} {
		if url != "" && !flink.IsLoopback(url) {
			elsewhere, unencrypted = true, unencrypted || !strings.HasPrefix(strings.ToLower(url), "https:")
		}
	}
	if elsewhere && len(paths) > 0 {
		const shown = 3
		list := strings.Join(paths[:min(len(paths), shown)], ", ")
		if len(paths) > shown {
			list += fmt.Sprintf(" and %d more", len(paths)-shown)
		}
		notes = append(notes, "files do not travel: the cluster's machines must see "+list+" too")
	}
	if header, _ := cluster.Header(); unencrypted && header != "" {
		notes = append(notes, "the authorization header is sent unencrypted; use https")
	}
	return notes
}
