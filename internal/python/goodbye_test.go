package python

import (
	"bufio"
	"net"
	"testing"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/python/debugpy"
)

// A real adapter loses this race only now and then, and exits when it does.
func TestTheAdapterCanAnswerDisconnectAfterItsTerminatedEvent(t *testing.T) {
	ours, adapter := net.Pipe()
	defer adapter.Close()
	leaving := &debuggee{}
	leaving.served.Store(true)
	leaving.closing.Store(true)
	leaving.client = &debugpy.Client{Conn: debugpy.Open(ours, leaving.onEvent)}
	go leaving.client.Disconnect(t.Context())

	if _, err := dap.ReadBaseMessage(bufio.NewReader(adapter)); err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{`{"type":"event","event":"terminated"}`, `{"type":"response","request_seq":1,"success":true}`} {
		if err := dap.WriteBaseMessage(adapter, []byte(message)); err != nil {
			t.Fatalf("sending %s: %v", message, err)
		}
	}
	<-leaving.client.Done()
}
