package fn

import (
	"time"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/clock"
	"github.com/runnel/runnel/engine/internal/datetime"
	"github.com/runnel/runnel/engine/internal/types"
)

func clockFunctions() []*Scalar {
	instant := types.TimestampLTZ(3)
	now := func(usage, doc string, t types.Type) *Scalar {
		return function(usage, doc, Example{SQL: usage}, bindNow(t, clock.QueryTime))
	}
	rowTime := func(usage, doc string) *Scalar {
		return function(usage, doc, Example{SQL: usage}, bindNow(instant, clock.Clock.Now))
	}
	return []*Scalar{
		now("CURRENT_TIMESTAMP", "Gives the current instant.", instant),
		now("NOW()", "Gives the current instant.", instant),
		rowTime("CURRENT_ROW_TIMESTAMP()", "Gives the instant at which the row is processed."),
		rowTime("PROCTIME()", "Gives the processing time."),
		now("LOCALTIMESTAMP", "Gives the current date and time in the session's zone.", types.Timestamp(3)),
		now("CURRENT_DATE", "Gives the current date in the session's zone.", types.Date),
		now("CURRENT_TIME", "Gives the current time of day in the session's zone.", types.Time(0)),
		now("LOCALTIME", "Gives the current time of day in the session's zone.", types.Time(0)),
		function("CURRENT_WATERMARK(rowtime)", "Gives the watermark that stood when the row was read, or NULL before the first.",
			Example{SQL: "CURRENT_WATERMARK(ts) FROM bids"}, takes(aTimestamp).seeingNulls().volatile().with(bindWatermark)),
	}
}

var aTimestamp = param{what: "a timestamp", accepts: types.Type.IsTimestamp, as: types.Timestamp(3)}

// bindNow reads the clock once for each batch.
func bindNow(t types.Type, read func(clock.Clock) time.Time) binder {
	return takes().gives(t).volatile().with(func(c *Call, b *Binding) error {
		line := timeline{t, c.Zone}
		b.NewKernel = loop(func(in *Input, out *batch.Vector) {
			now := read(in.Clock)
			stored := now.UnixMilli()
			if t.Kind != types.KindTimestampLTZ {
				stored, _ = line.store(datetime.Wall(now, c.Zone))
			}
			for _, i := range in.Rows {
				out.Ints[i] = stored
			}
		})
		return nil
	})
}

func bindWatermark(_ *Call, b *Binding) error {
	b.Result = types.Type{Kind: b.Params[0].Kind, Precision: 3}
	b.NewKernel = eachRow(func(r *row) {
		if len(r.Marks) == 0 {
			r.setNull()
			return
		}
		r.setIntOrNull(r.Marks[r.i], r.Marks[r.i] != batch.NoWatermark)
	})
	return nil
}
