package flow

import (
	"github.com/runnel/runnel/engine/internal/flink"
	"github.com/runnel/runnel/engine/internal/flinksql"
	"github.com/runnel/runnel/internal/diag"
)

func (e *Env) packFunctions(_ shipment, _ flink.Statements, script *flinksql.Script) (shipment, error) {
	return shipment{}, diag.Errorf(script.Functions[0].Span, diag.Unsupported, "a Go function in SQL cannot run on a cluster").Hintf("run the job locally")
}
