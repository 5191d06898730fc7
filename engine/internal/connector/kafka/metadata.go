package kafka

import (
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/types"
)

func metadata() []types.Field {
	return []types.Field{
		{Name: "topic", Type: types.String},
		{Name: "partition", Type: types.Int},
		{Name: "offset", Type: types.BigInt},
		{Name: "timestamp", Type: types.TimestampLTZ(3)},
		{Name: "timestamp-type", Type: types.String},
		{Name: "leader-epoch", Type: types.Int},
		{Name: "headers", Type: types.Map(types.String, types.Bytes)},
	}
}

func (d *decoder) fillMetadata(v *batch.Vector, key string, records []*kgo.Record) {
	v.Reset(len(d.records))
	for i, at := range d.records {
		switch r := records[at]; key {
		case "topic":
			v.Strings[i] = r.Topic
		case "partition":
			v.Ints[i] = int64(r.Partition)
		case "offset":
			v.Ints[i] = r.Offset
		case "timestamp":
			v.Ints[i] = r.Timestamp.UnixMilli()
		case "timestamp-type":
			v.Strings[i] = [...]string{"NoTimestampType", "CreateTime", "LogAppendTime"}[r.Attrs.TimestampType()+1]
		case "leader-epoch":
			if v.Ints[i] = int64(r.LeaderEpoch); r.LeaderEpoch < 0 {
				v.SetNull(i)
			}
		case "headers":
			d.fillHeaders(v, i, r.Headers)
		}
	}
}

// fillHeaders keeps the last value of a name that is repeated.
func (d *decoder) fillHeaders(v *batch.Vector, i int, headers []kgo.RecordHeader) {
	places := make(map[string]int, len(headers))
	for _, h := range headers {
		if _, seen := places[h.Key]; !seen {
			places[h.Key] = len(places)
		}
	}
	first, names, values := v.NewList(i, len(places)), v.Children[0], v.Children[1]
	for _, h := range headers {
		at := first + places[h.Key]
		names.Strings[at], values.Strings[at] = strings.ToValidUTF8(h.Key, "\uFFFD"), d.arena.Copy(h.Value)
		if values.ClearNull(at); h.Value == nil {
			values.SetNull(at)
		}
	}
}

// setMetadata gives a record what position i of v says of it.
func setMetadata(r *kgo.Record, key string, v *batch.Vector, i int) {
	switch {
	case v.IsNull(i):
	case key == "timestamp":
		r.Timestamp = time.UnixMilli(v.Ints[i])
	default:
		names, values := v.Children[0], v.Children[1]
		for _, k := range v.Lists[i].Rows() {
			if names.IsNull(int(k)) {
				continue
			}
			h := kgo.RecordHeader{Key: names.Strings[k]}
			if !values.IsNull(int(k)) {
				h.Value = []byte(values.Strings[k])
			}
			r.Headers = append(r.Headers, h)
		}
	}
}
