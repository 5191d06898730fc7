package filesystem

import (
	"context"
	"sync"

	"github.com/runnel/runnel/engine/internal/connector"
)

// background lets a reader that may wait, as that of a pipe does, wait on
// another goroutine.
type background struct {
	results chan result
	stop    context.CancelFunc
	running sync.WaitGroup
}

type result struct {
	chunk connector.Chunk
	err   error
}

func inBackground(open func(context.Context) (connector.Reader, error), wake func()) connector.Reader {
	ctx, stop := context.WithCancel(context.Background())
	b := &background{results: make(chan result, 2), stop: stop}
	send := func(r result) bool {
		select {
		case b.results <- r:
			wake()
			return r.err == nil
		case <-ctx.Done():
			return false
		}
	}
	b.running.Go(func() {
		reader, err := open(ctx)
		if err != nil {
			send(result{err: err})
			return
		}
		defer reader.Close()
		for more := true; more; {
			chunk, err := reader.Next()
			more = send(result{chunk, err})
		}
	})
	return b
}

func (b *background) Next() (connector.Chunk, error) {
	select {
	case r := <-b.results:
		return r.chunk, r.err
	default:
		return nil, nil
	}
}

func (b *background) Close() error {
	b.stop()
	b.running.Wait()
	return nil
}
