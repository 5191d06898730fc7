// Package blackhole is a sink that discards its rows.
package blackhole

import (
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
)

// Factory returns the connector 'blackhole'.
func Factory() connector.Factory {
	return connector.Factory{
		Name: "blackhole",
		Doc:  "Takes every change and discards it.",
		NewSink: func(t connector.Table) (connector.Sink, error) {
			if err := connector.ReadOptions(t).Err(); err != nil {
				return nil, err
			}
			return hole{}, nil
		},
	}
}

// hole is its own transaction and writer.
type hole struct{}

func (hole) Traits() connector.SinkTraits {
	return connector.SinkTraits{TakesUpdates: true, CanOverwrite: true}
}
func (h hole) Begin(connector.Write) (connector.Transaction, error) { return h, nil }
func (h hole) Writer(int) (connector.Writer, error)                 { return h, nil }
func (hole) Write(*batch.Batch) error                               { return nil }
func (hole) Close() error                                           { return nil }
func (hole) Commit() error                                          { return nil }
func (hole) Abort() error                                           { return nil }
