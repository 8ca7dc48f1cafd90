package dap

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-dap"
	"github.com/sirupsen/logrus/hooks/test"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/daptest"
	"github.com/tandem-debug/tandem/internal/session"
)

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	var written bytes.Buffer
	log, logged := test.NewNullLogger()
	c := &connection{log: log, out: newOutbox(&written, t.Fail)}
	c.run(t.Context(), &request{Request: dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: 1}, Command: "faulty"}, route: route{
		handle: func(*connection, context.Context, json.RawMessage) (any, error) { panic("fault") }, holdsEvents: true,
	}})
	c.holds.wait()
	c.out.close()
	raw, _ := dap.ReadBaseMessage(bufio.NewReader(&written))
	daptest.CheckSchema(t)(true, raw)
	message, err := dap.DecodeProtocolMessage(raw)
	if refusal, ok := message.(*dap.ErrorResponse); !ok || !strings.Contains(refusal.Message, "faulty failed") || len(logged.Entries) != 1 {
		t.Errorf("got %+v, %v and the log %v", message, err, logged.Entries)
	}
}

func TestBrokenFramingIsNamed(t *testing.T) {
	log, _ := test.NewNullLogger()
	stream := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(strings.NewReader("GET / HTTP/1.1\r\n\r\n")), io.Discard}
	err := Serve(t.Context(), stream, session.NewRegistry(log).Connect(session.Identity{}), log)
	if err == nil || !strings.Contains(err.Error(), "not the Debug Adapter Protocol") {
		t.Errorf("got %v", err)
	}
}

func TestOldHitHandlesExpire(t *testing.T) {
	var handles hitHandles
	var numbers []int
	for range keptHitHandles + 1 {
		numbers = append(numbers, handles.add(func(context.Context, *session.Member) ([]dap.Variable, error) { return nil, nil }))
	}
	_, oldest := handles.get(numbers[0])
	_, next := handles.get(numbers[1])
	if !errors.Is(oldest, errHitExpired) || next != nil {
		t.Errorf("the oldest gave %v, and the next %v", oldest, next)
	}
}

func TestAFloodIsBatchedAndHidesNoRareHit(t *testing.T) {
	const extra = 7
	hits := []capture.Hit{{ID: 1, BreakpointID: "rare", Message: "rare"}}
	for range hitsPerUpdate + extra {
		hits = append(hits, capture.Hit{ID: len(hits) + 1, BreakpointID: "hot", Message: "hot"})
	}
	var written bytes.Buffer
	f := &feed{connection: &connection{out: newOutbox(&written, t.Fail)}, debuggee: &debuggee{}}
	f.tellHits(hits, 3)
	f.out.close()

	var printed []string
	for reader := bufio.NewReader(&written); ; {
		raw, err := dap.ReadBaseMessage(reader)
		if err != nil {
			break
		}
		daptest.CheckSchema(t)(true, raw)
		var output dap.OutputEvent
		if json.Unmarshal(raw, &output) == nil && output.Event.Event == "output" {
			printed = append(printed, output.Body.Output)
		}
	}
	lines := strings.Fields(strings.Join(printed[1:], ""))
	if !strings.HasPrefix(printed[0], "10 hits were not shown") || len(printed) > 2+hitsPerUpdate/hitsPerBatch ||
		len(lines) != hitsPerUpdate+1 || !slices.Contains(lines, "rare") {
		t.Errorf("%d events with %d hits, after %q", len(printed), len(lines), printed[0])
	}
}

func TestALongFloodIsSampledOnTheConsole(t *testing.T) {
	var load consoleLoad
	var printed []capture.Hit
	for range 20 {
		hits := []capture.Hit{{BreakpointID: "rare"}}
		for i := range hitsPerUpdate {
			hits = append(hits, capture.Hit{BreakpointID: "hot", Ordinal: i + 1})
		}
		shown := load.admit(hits)
		if shown[0].BreakpointID != "rare" || shown[len(shown)-1].Ordinal != hitsPerUpdate {
			t.Fatalf("the rare hit or the newest is missing from %v", shown)
		}
		printed = append(printed, shown...)
	}
	if len(printed) < 2*hitsPerUpdate || len(printed) > burstLines+hitsPerUpdate {
		t.Errorf("%d of %d hits were printed", len(printed), 20*hitsPerUpdate)
	}
}
