package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/format/message"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

// sampleMessages is about how many messages a guess is made from: half of them
// the oldest of each partition, and half the newest.
const sampleMessages = 2000

// guess holds as long as the options of formats are those that it was made with.
type guess struct {
	message.Guess
	options string
}

func infer(ctx context.Context, declared connector.Table) ([]types.Field, any, error) {
	g, err := newGuess(ctx, declared)
	return g.Columns, g, err
}

// Infer returns the source of a topic that nobody has declared, with its columns
// and notes on what was guessed.
func Infer(ctx context.Context, declared connector.Table) (connector.Source, message.Guess, error) {
	g, err := newGuess(ctx, declared)
	if err != nil {
		return nil, g.Guess, err
	}
	declared.Columns, declared.Guess = g.Columns, g
	s, err := Factory().NewSource(declared)
	return s, g.Guess, err
}

func newGuess(ctx context.Context, declared connector.Table) (g guess, err error) {
	o := connector.ReadOptions(declared)
	t := readPlace(declared, o, false)
	if err := o.Mistake(); err != nil {
		return g, err
	}
	records, err := t.sample(ctx)
	if err != nil {
		return g, err
	}
	if records = slices.DeleteFunc(records, func(r *kgo.Record) bool { return r.Value == nil }); len(records) == 0 {
		return g, diag.Errorf(t.Span, diag.Data, "%s has no messages, so its columns cannot be guessed", t.Name).Hintf("declare them with CREATE TABLE")
	}
	run := message.Run{Name: func(i int) string { return nameOf(records[i], false) }}
	for _, r := range records {
		run.Data = append(run.Data, r.Value)
	}
	name, prefix := valueFormat(o)
	o.Within(prefix, "", func(o *connector.Options) { g.Guess, err = message.Infer(ctx, name, run, declared, o) })
	g.options = formatOptions(declared.Options)
	return g, cmp.Or(err, o.Err())
}

func (t *table) sample(ctx context.Context) (records []*kgo.Record, _ error) {
	c, err := t.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer c.close()
	whole := *t
	whole.start, whole.end, whole.reset, whole.patience = position{mode: earliest}, position{mode: latest}, earliest, t.timeout
	oldest, err := whole.ranges(ctx, c)
	if err != nil {
		return nil, c.explain("read from", err)
	}
	newest, each := slices.Clone(oldest), int64(max(sampleMessages/2/len(oldest), 10))
	for i, r := range newest {
		oldest[i].end = min(r.end, r.start+each)
		newest[i].start = max(oldest[i].end, r.end-each)
	}
	for _, ranges := range [][]span{oldest, newest} {
		if records, err = whole.collect(ctx, ranges, records); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// collect adds the records of some spans to a list.
func (t *table) collect(ctx context.Context, ranges []span, records []*kgo.Record) ([]*kgo.Record, error) {
	f, woken := newFetcher(t, ranges, func() context.Context { return ctx }), make(chan struct{}, 1)
	wake := func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	}
	var queues []*queue
	for _, r := range ranges {
		q, err := f.open(r, wake)
		if err != nil {
			return nil, err
		}
		defer f.close(q)
		queues = append(queues, q)
	}
	for len(queues) > 0 && sizeOf(records) < scanBytes {
		switch fetched, err := f.take(queues[0]); {
		case errors.Is(err, io.EOF):
			queues = queues[1:]
		case err != nil:
			return nil, err
		case fetched == nil:
			<-woken // by the end of ctx too
		default:
			records = append(records, fetched...)
		}
	}
	return records, nil
}

func isOfFormat(option connector.Option) bool {
	start, _, _ := strings.Cut(option.Key, ".")
	return start == "format" || start == "key" || start == "value" || slices.Contains(message.Names(), start)
}

func formatOptions(options []connector.Option) (text string) {
	for _, option := range options {
		if isOfFormat(option) {
			text = fmt.Sprintf("%s%q=%q", text, option.Key, option.Value)
		}
	}
	return text
}

func isSameField(a, b types.Field) bool { return a.Name == b.Name && a.Type.Same(b.Type) }
