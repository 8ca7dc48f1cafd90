package python

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tandem-debug/tandem/internal/python/debugpy"
)

const (
	// childEvent names a child of an attached program, which debugpy holds until a debugger has been there.
	childEvent = "debugpyAttach"
	// The adapter names a child only once, so a visit that fails is repeated.
	childVisits  = 3
	visitTimeout = 15 * time.Second
)

func (t *debuggee) onChild(body []byte) {
	var child struct{ SubProcessID int }
	if json.Unmarshal(body, &child) != nil || t.address == "" || child.SubProcessID == 0 {
		return
	}
	go func() {
		var err error
		for range childVisits {
			if err = t.letRun(child.SubProcessID); err == nil {
				return
			}
			time.Sleep(attachRetryDelay)
		}
		t.log.WithError(err).Warnf("could not let the child process %d run", child.SubProcessID)
	}()
}

func (t *debuggee) letRun(child int) error {
	ctx, cancel := context.WithTimeout(context.Background(), visitTimeout)
	defer cancel()
	socket, err := dial(ctx, t.address, 0)
	if err != nil {
		return err
	}
	client, err := debugpy.Attach(ctx, socket, child, func(event string, body []byte) {
		if event == childEvent { // one that it starts during the visit is named to us alone
			t.onChild(body)
		}
	})
	if err != nil {
		return err
	}
	defer client.Disconnect(ctx)
	return client.Run(ctx)
}
