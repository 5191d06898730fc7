package filesystem

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/runnel/runnel/engine/internal/account"
	"github.com/runnel/runnel/engine/internal/batch"
	"github.com/runnel/runnel/engine/internal/connector"
	"github.com/runnel/runnel/engine/internal/types"
	"github.com/runnel/runnel/internal/diag"
)

func pipeOf(in io.Reader, limit int64) *pipe {
	return &pipe{limit: limit, open: func() (io.Reader, error) { return in, nil }}
}

func TestAPipeIsReplayedUpToItsLimit(t *testing.T) {
	data := strings.Repeat("0123456789", 300_000)
	for limit, wantErr := range map[int64]string{4 << 20: "", 2 << 20: "only its first 2 MB are kept"} {
		p := pipeOf(strings.NewReader(data), limit)
		reader := func() io.Reader { return &pipeReader{pipe: p, ctx: context.Background()} }
		if preview, err := io.ReadAll(io.LimitReader(reader(), 25)); string(preview) != data[:25] || err != nil {
			t.Errorf("the preview: %q, %v", preview, err)
		}
		if all, err := io.ReadAll(reader()); string(all) != data || err != nil {
			t.Errorf("the first reading: %d bytes, %v", len(all), err)
		}
		again, err := io.ReadAll(reader())
		if wantErr == "" && (string(again) != data || err != nil) || wantErr != "" && (err == nil || !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("the second reading within %d: %d bytes, %v", limit, len(again), err)
		}
	}
}

func TestLinesOfASilentPipeComeAndItCanBeLeft(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	pipes.Store(stdin, pipeOf(in, keptBytes))
	defer pipes.Delete(stdin)
	go func() { _, _ = io.WriteString(out, "a line that is complete\nand one that is") }()
	splits, err := Lines(stdin, diag.Span{}).Splits(connector.Scan{Columns: []int{0}})
	if err != nil {
		t.Fatal(err)
	}
	woken := make(chan struct{}, 8)
	reader, err := splits[0].Open(func() { woken <- struct{}{} })
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	select {
	case <-woken:
	case <-time.After(time.Minute):
		t.Fatal("the line was held back")
	}
	chunk, err := reader.Next()
	if err != nil {
		t.Fatal(err)
	}
	b := batch.New([]types.Type{types.String})
	if _, err := chunk.Decode(b, 8, new(account.Ledger)); err != nil || b.Size != 1 || b.Columns[0].Strings[0] != "a line that is complete" {
		t.Errorf("got %q, %v", b.Columns[0].Strings, err)
	}
	if chunk, err := reader.Next(); chunk != nil || err != nil {
		t.Errorf("then %v, %v", chunk, err)
	}
}

func TestGuessingFromASilentPipeCanBeCancelled(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	pipes.Store(stdin, pipeOf(in, keptBytes))
	defer pipes.Delete(stdin)
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Infer(ctx, connector.Table{Name: stdin}, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
