package dap

import (
	"context"
	"errors"
	"sync"

	"github.com/google/go-dap"
)

// errCancelled has the text that the protocol prescribes.
var errCancelled = errors.New("cancelled")

// cancellations holds the requests in progress that the editor may take back, by their seq.
type cancellations struct {
	mu    sync.Mutex
	bySeq map[int]context.CancelCauseFunc
}

func (c *cancellations) begin(ctx context.Context, seq int) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bySeq == nil {
		c.bySeq = map[int]context.CancelCauseFunc{}
	}
	c.bySeq[seq] = cancel
	return ctx, func() {
		cancel(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.bySeq, seq)
	}
}

// cancel succeeds whatever it finds, since it races with the response.
func (c *connection) cancel(_ context.Context, arguments dap.CancelArguments) (any, error) {
	c.cancellations.mu.Lock()
	defer c.cancellations.mu.Unlock()
	if cancel := c.cancellations.bySeq[arguments.RequestId]; cancel != nil {
		cancel(errCancelled)
	}
	return nil, nil
}
