package kafka

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/internal/diag"
)

// cluster is how to reach the brokers, as the options under "properties." say.
type cluster struct {
	site    diag.Span
	servers []string
	group   string
	// reset is where to read a partition from when its offset is missing or gone.
	// It is empty if that is an error.
	reset         mode
	onlyCommitted bool
	// timeout bounds an answer. Patience bounds an outage for a source, and
	// delivery for a sink.
	timeout, patience, delivery time.Duration
	common, reading, writing    []kgo.Opt
}

func clusterOptions() []connector.OptionDoc {
	return []connector.OptionDoc{
		{Key: "properties.bootstrap.servers", Doc: "Some brokers, as host:port with commas between."},
		{Key: "properties.group.id", Doc: "The group whose offsets 'group-offsets' reads. It is never joined."},
		{Key: "properties.auto.offset.reset", Default: "none", Doc: "earliest or latest, for a partition whose offset is missing or gone."},
		{Key: "properties.enable.auto.commit", Default: "false", Doc: "Only false: offsets are kept in checkpoints."},
		{Key: "properties.isolation.level", Default: "read_uncommitted", Doc: "read_committed passes over aborted transactions."},
		{Key: "properties.client.id", Default: "runnel", Doc: "The name by which brokers know the client."},
		{Key: "properties.request.timeout.ms", Default: "10000", Doc: "How long to wait for an answer."},
		{Key: "properties.default.api.timeout.ms", Default: "60000", Doc: "How long a running source waits for brokers that are down."},
		{Key: "properties.delivery.timeout.ms", Default: "60000", Doc: "How long a running sink waits for brokers that are down."},
		{Key: "properties.max.partition.fetch.bytes", Default: "1048576", Doc: "How much of a partition to fetch at once."},
		{Key: "properties.max.request.size", Default: "1048576", Doc: "The largest message that a sink writes."},
		{Key: "properties.compression.type", Default: "none", Doc: "gzip, snappy, lz4 or zstd."},
		{Key: "properties.acks", Default: "all", Doc: "all or 1."},
		{Key: "properties.linger.ms", Default: "5", Doc: "How long a sink waits to fill a batch."},
		{Key: "properties.security.protocol", Default: "PLAINTEXT", Doc: "SSL, SASL_PLAINTEXT or SASL_SSL."},
		{Key: "properties.sasl.mechanism", Default: "PLAIN", Doc: "SCRAM-SHA-256 or SCRAM-SHA-512."},
		{Key: "properties.sasl.jaas.config", Doc: `Holds username="..." and password="...". Either, or the whole, may be ${env:NAME}.`},
		{Key: "properties.ssl.truststore.location", Doc: "A PEM file of the certificates to trust instead of the system's."},
		{Key: "properties.ssl.keystore.location", Doc: "A PEM file with the client's key and certificate."},
		{Key: "properties.ssl.truststore.certificates", Doc: "What such a file of certificates holds, or ${env:NAME}."},
		{Key: "properties.ssl.keystore.key", Doc: "The client's key in PEM form, or ${env:NAME}."},
		{Key: "properties.ssl.keystore.certificate.chain", Doc: "The client's certificate in PEM form, or ${env:NAME}."},
		{Key: "properties.ssl.truststore.type", Default: "PEM", Doc: "Only PEM."},
		{Key: "properties.ssl.keystore.type", Default: "PEM", Doc: "Only PEM."},
		{Key: "properties.ssl.endpoint.identification.algorithm", Default: "https", Doc: "Only https: a broker's name is always checked."},
	}
}

func readCluster(t connector.Table, o *connector.Options) *cluster {
	millis := func(key string, byDefault, least int64) time.Duration {
		return time.Duration(o.Count("properties."+key, byDefault, least)) * time.Millisecond
	}
	o.Required("properties.bootstrap.servers")
	c := &cluster{
		site: t.Span, servers: splitList(o.Secret("properties.bootstrap.servers"), ","), group: o.Text("properties.group.id", ""),
		reset:         map[string]mode{"earliest": earliest, "latest": latest}[o.Choice("properties.auto.offset.reset", "none", "earliest", "latest")],
		onlyCommitted: o.Choice("properties.isolation.level", "read_uncommitted", "read_committed") == "read_committed",
		timeout:       millis("request.timeout.ms", 10_000, 100), patience: millis("default.api.timeout.ms", 60_000, 100),
		delivery: millis("delivery.timeout.ms", 60_000, 100),
	}
	if c.servers == nil {
		o.Reject("properties.bootstrap.servers", "host:port")
	}
	c.common = append(readSecurity(o), kgo.SeedBrokers(c.servers...), kgo.ClientID(o.Text("properties.client.id", "runnel")),
		kgo.DialTimeout(c.timeout), kgo.RequestTimeoutOverhead(c.timeout), kgo.RequestRetries(2), kgo.MetadataMinAge(250*time.Millisecond), kgo.DisableClientMetrics())
	c.reading = []kgo.Opt{kgo.FetchMaxPartitionBytes(int32(o.Count("properties.max.partition.fetch.bytes", 1<<20, 1)))}
	if c.onlyCommitted {
		c.reading = append(c.reading, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	codec := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[o.Choice("properties.compression.type", "none", "gzip", "snappy", "lz4", "zstd")]
	c.writing = []kgo.Opt{
		kgo.ProducerBatchCompression(codec), kgo.ProducerLinger(millis("linger.ms", 5, 0)),
		kgo.ProducerBatchMaxBytes(int32(o.Count("properties.max.request.size", 1<<20, 512))),
	}
	if o.Choice("properties.acks", "all", "-1", "1") == "1" {
		c.writing = append(c.writing, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite())
	}
	o.Choice("properties.enable.auto.commit", "false")
	return c
}

// client is a connection to a cluster.
type client struct {
	*kgo.Client
	*cluster
	// trouble is why the last attempt to connect failed, unless one has succeeded since.
	trouble atomic.Pointer[error]
	cancel  context.CancelFunc
}

// connect touches no broker yet. The client gives up all it does when ctx ends.
func (c *cluster) connect(ctx context.Context, options ...kgo.Opt) (_ *client, err error) {
	made := &client{cluster: c}
	ctx, made.cancel = context.WithCancel(ctx)
	if made.Client, err = kgo.NewClient(slices.Concat(c.common, options, []kgo.Opt{kgo.WithContext(ctx), kgo.WithHooks(made)})...); err != nil {
		made.cancel()
		return nil, diag.Errorf(c.site, diag.Invalid, "the options for Kafka cannot be used: %w", err)
	}
	return made, nil
}

// OnBrokerConnect implements kgo.HookBrokerConnect.
func (c *client) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err == nil {
		c.trouble.Store(nil)
	} else if !errors.Is(err, context.Canceled) {
		c.trouble.Store(&err)
	}
}

// close waits for no broker.
func (c *client) close() {
	c.cancel()
	c.Close()
}

// ask makes a request, and waits no longer than the timeout even while connecting.
func ask[Response kmsg.Response](ctx context.Context, c *client, request kmsg.Request) (none Response, _ error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	type outcome struct {
		response kmsg.Response
		err      error
	}
	done := make(chan outcome, 1)
	go func() { // which ends with the client at the latest
		response, err := c.Request(ctx, request)
		done <- outcome{response, err}
	}()
	select {
	case o := <-done:
		if o.err != nil {
			return none, o.err
		}
		return o.response.(Response), nil
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// explain names the cluster in an error.
func (c *client) explain(doing string, err error) error {
	if _, isExplained := errors.AsType[*diag.Error](err); err == nil || isExplained || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		if err = errors.New("no answer came in time"); c.trouble.Load() != nil {
			err = *c.trouble.Load()
		}
	}
	explained := diag.Errorf(c.site, diag.IO, "cannot %s Kafka at %s: %w", doing, strings.Join(c.servers, ","), err)
	if _, isRefusal := errors.AsType[*kerr.Error](err); isRefusal {
		return explained
	}
	return explained.Hintf("check that the brokers run, 'properties.bootstrap.servers' and 'properties.security.protocol'")
}
