package kafka

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/format/formattest"
	"github.com/runnel/runnel/engine/internal/types"
)

// A client that is asked for nothing connects to no broker.
func TestPropertiesReachTheClient(t *testing.T) {
	declared, err := newTable(formattest.Table([]types.Type{types.String}, "topic", "t", "format", "raw", "properties.bootstrap.servers", "127.0.0.1:1",
		"properties.client.id", "mine", "properties.linger.ms", "70", "properties.max.partition.fetch.bytes", "4000", "properties.max.request.size", "5000",
		"sink.delivery-guarantee", "exactly-once", "sink.transactional-id-prefix", "ours", "properties.transaction.timeout.ms", "6000"), false)
	if err != nil {
		t.Fatal(err)
	}
	sink := &exactlyOnce{transaction: transaction{table: declared}, prefix: declared.transactionPrefix}
	_, transactional := sink.enlist(0)
	c, err := declared.connect(t.Context(), slices.Concat(declared.reading, declared.writing, transactional)...)
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	got := fmt.Sprintf("%v %v %v %v %v %.4s", c.OptValue(kgo.ClientID), c.OptValue(kgo.ProducerLinger), c.OptValue(kgo.FetchMaxPartitionBytes),
		c.OptValue(kgo.ProducerBatchMaxBytes), c.OptValue(kgo.TransactionTimeout), sink.open[0].id)
	if want := "mine 70ms 4000 5000 6s ours"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Checkpoints hold these texts, so they must stay as they are.
func TestStoredForms(t *testing.T) {
	const prepared = "1001 3 my prefix-0123456789abcdef01234567-1700000000000000"
	if p := parsePending([]string{prepared})[0]; p.producer != 1001 || p.epoch != 3 || p.String() != prepared {
		t.Errorf("the transaction is %+v", *p)
	}
	r := reader{split: split{span: span{partition{"bids", 2}, 0, 900}}, at: 42}
	if got := r.Name() + ": " + r.Position().String(); got != "bids/2: from 42 before 900" {
		t.Errorf("the position is %s", got)
	}
}
