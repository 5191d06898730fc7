package flow

import "context"

// packRecords packs a job with Go records for the JobManager.
func (o order) packRecords(context.Context) (shipment, error) {
	return shipment{}, mistake("run it locally", "a job with Go records cannot run on a cluster")
}
