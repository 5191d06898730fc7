package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/runnel/runnel/engine/internal/connector"
)

// exactlyOnce gives each writer a Kafka transaction with an ID of its own, which
// the writer leaves open. Whoever knows the producer's ID and epoch can commit it,
// in a later process too.
type exactlyOnce struct {
	transaction
	// prefix starts the IDs of this sink's transactions, in all runs of the job.
	prefix string

	mu   sync.Mutex
	last int64
	open []*pending
}

// pending is a transaction that has not ended.
type pending struct {
	id       string
	producer int64
	epoch    int16
	subtask  int
}

const pendingFormat = "%d %d %s"

func (p pending) String() string { return fmt.Sprintf(pendingFormat, p.producer, p.epoch, p.id) }

func parsePending(prepared []string) (list []*pending) {
	for _, text := range prepared {
		p := &pending{}
		_, _ = fmt.Sscanf(text, "%d %d", &p.producer, &p.epoch) // String wrote it
		p.id, list = strings.SplitN(text, " ", 3)[2], append(list, p)
	}
	return list
}

func (e *exactlyOnce) Writer(subtask int) (connector.Writer, error) {
	w, err := e.newWriter(subtask)
	if err == nil {
		w.enlist = e.enlist
	}
	return w, err
}

func (e *exactlyOnce) enlist(subtask int) (*pending, []kgo.Opt) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.last = max(e.last+1, time.Now().UnixMicro())
	p := &pending{id: fmt.Sprint(e.prefix, e.last), subtask: subtask}
	e.open = append(e.open, p)
	return p, []kgo.Opt{kgo.TransactionalID(p.id), kgo.TransactionTimeout(e.transactionTimeout)}
}

// Prepare implements connector.TwoPhase. Brokers have confirmed all that a closed writer wrote.
func (e *exactlyOnce) Prepare(subtask int) (prepared []string, _ error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open = slices.DeleteFunc(e.open, func(p *pending) bool {
		if p.subtask == subtask {
			prepared = append(prepared, p.String())
		}
		return p.subtask == subtask
	})
	return prepared, nil
}

func (e *exactlyOnce) Publish(prepared []string) error { return e.commit(parsePending(prepared)) }
func (e *exactlyOnce) Discard(prepared []string) error { return e.abort(parsePending(prepared)) }
func (e *exactlyOnce) Commit() error                   { return e.commit(e.open) }
func (e *exactlyOnce) Abort() error                    { return e.abort(e.open) }

// endingGrace is how long a job that has ended waits to end its transactions. One
// that stays open holds up the topic's committed readers until it times out.
const endingGrace = 2 * time.Second

// talk calls work with a client that has so long, or endingGrace if the job ends meanwhile.
func (e *exactlyOnce) talk(patience time.Duration, verb string, work func(context.Context, *client) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), patience)
	defer cancel()
	if e.ctx.Err() == nil {
		defer context.AfterFunc(e.ctx, func() { time.AfterFunc(endingGrace, cancel) })()
	}
	c, err := e.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	return c.explain(verb, work(ctx, c))
}

// insist repeats a request while its broker is away or busy.
func insist[Response kmsg.Response](ctx context.Context, c *client, request kmsg.Request, code func(Response) int16) (response Response, err error) {
	for {
		if response, err = ask[Response](ctx, c, request); err == nil {
			err = kerr.ErrorForCode(code(response))
		}
		if _, refused := errors.AsType[*kerr.Error](err); err == nil || refused && !kerr.IsRetriable(err) && !errors.Is(err, kerr.ConcurrentTransactions) {
			return response, err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return response, err
		}
	}
}

func (e *exactlyOnce) commit(all []*pending) error {
	return e.talk(e.delivery, "commit a transaction to", func(ctx context.Context, c *client) error {
		for _, p := range all {
			request := &kmsg.EndTxnRequest{TransactionalID: p.id, ProducerID: p.producer, ProducerEpoch: p.epoch, Commit: true}
			_, err := insist(ctx, c, request, func(r *kmsg.EndTxnResponse) int16 { return r.ErrorCode })
			if errors.Is(err, kerr.ProducerFenced) || errors.Is(err, kerr.InvalidProducerEpoch) || errors.Is(err, kerr.InvalidTxnState) {
				return fmt.Errorf("%s was aborted, as happens after 'properties.transaction.timeout.ms', and its rows are lost: %w", p.id, err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *exactlyOnce) abort(all []*pending) error {
	if len(all) == 0 {
		return nil
	}
	return e.talk(endingGrace, "abort a transaction at", func(ctx context.Context, c *client) (err error) {
		for _, p := range all {
			err = cmp.Or(err, e.fence(ctx, c, p.id))
		}
		return err
	})
}

// fence aborts whatever is open under an ID, by claiming the ID anew.
func (e *exactlyOnce) fence(ctx context.Context, c *client, id string) error {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = &id, int32(e.transactionTimeout.Milliseconds())
	_, err := insist(ctx, c, request, func(r *kmsg.InitProducerIDResponse) int16 { return r.ErrorCode })
	return err
}

// Recover implements connector.TwoPhase.
func (e *exactlyOnce) Recover(keep []string) error {
	kept := parsePending(keep)
	return e.talk(e.delivery, "list the transactions of", func(ctx context.Context, c *client) error {
		request := kmsg.NewPtrListTransactionsRequest()
		// An empty one may yet be opened, by a request that a dead process had already sent.
		request.StateFilters = []string{"Ongoing", "Empty"}
		listed, err := insist(ctx, c, request, func(r *kmsg.ListTransactionsResponse) int16 { return r.ErrorCode })
		for i := 0; err == nil && i < len(listed.TransactionStates); i++ {
			id := listed.TransactionStates[i].TransactionalID
			if strings.HasPrefix(id, e.prefix) && !slices.ContainsFunc(kept, func(p *pending) bool { return p.id == id }) {
				err = e.fence(ctx, c, id)
			}
		}
		return err
	})
}
