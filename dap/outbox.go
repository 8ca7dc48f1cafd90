package dap

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/google/go-dap"
)

const (
	// outboxSize is small, since a message of hits has a megabyte, and an editor that stops reading leaves them all here.
	outboxSize = 8
	// refusedID is the id of every error. Editors need one, and tell errors apart by their text.
	refusedID = 1
)

// outbox numbers messages and writes them in the order in which they were sent. Its goroutine ends at close.
type outbox struct {
	queue chan outgoing
	done  chan struct{}
	asked sync.Map // a *question that has no answer yet, by its number
}

type outgoing interface{ number(seq int) }

type response struct {
	dap.Response
	Body any `json:"body,omitempty"`
}

type event struct {
	dap.Event
	Body any `json:"body,omitempty"`
}

// question is a request to the editor.
type question struct {
	dap.Request
	Arguments any `json:"arguments"`

	asked  *sync.Map
	answer chan dap.Response
}

func (q *question) number(seq int) {
	q.ProtocolMessage = dap.ProtocolMessage{Seq: seq, Type: "request"}
	q.asked.Store(seq, q)
}

func (r *response) number(seq int) {
	r.ProtocolMessage = dap.ProtocolMessage{Seq: seq, Type: "response"}
}

func (e *event) number(seq int) { e.ProtocolMessage = dap.ProtocolMessage{Seq: seq, Type: "event"} }

// newOutbox calls broken when a write fails, and discards what is sent after that.
func newOutbox(stream io.Writer, broken func()) *outbox {
	o := &outbox{queue: make(chan outgoing, outboxSize), done: make(chan struct{})}
	go func() {
		defer close(o.done)
		writer, seq := bufio.NewWriter(stream), 0
		for message := range o.queue {
			seq++
			message.number(seq)
			content, err := json.Marshal(message)
			if err == nil {
				err = dap.WriteBaseMessage(writer, content)
			}
			if err == nil && len(o.queue) == 0 {
				err = writer.Flush()
			}
			if err != nil {
				broken()
			}
		}
	}()
	return o
}

func (o *outbox) close() {
	close(o.queue)
	<-o.done
}

func (o *outbox) respond(r *request, body any) {
	o.queue <- &response{dap.Response{RequestSeq: r.Seq, Command: r.Command, Success: true}, body}
}

func (o *outbox) refuse(r *request, text string, showUser bool) {
	o.queue <- &response{
		dap.Response{RequestSeq: r.Seq, Command: r.Command, Message: text},
		dap.ErrorResponseBody{Error: &dap.ErrorMessage{Id: refusedID, Format: text, ShowUser: showUser}},
	}
}

func (o *outbox) event(name string, body any) {
	o.queue <- &event{dap.Event{Event: name}, body}
}

// ask sends a request to the editor and waits for its response.
func (o *outbox) ask(ctx context.Context, command string, arguments any) error {
	q := &question{dap.Request{Command: command}, arguments, &o.asked, make(chan dap.Response, 1)}
	o.queue <- q
	select {
	case answer := <-q.answer:
		if !answer.Success {
			return fmt.Errorf("the editor refused: %.500s", cmp.Or(answer.Message, "it gave no reason"))
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// answered takes a response from the editor. One that nothing waits for is dropped.
func (o *outbox) answered(message []byte) {
	var answer dap.Response
	_ = json.Unmarshal(message, &answer) // what cannot be read counts as a refusal
	if q, waiting := o.asked.LoadAndDelete(answer.RequestSeq); waiting {
		q.(*question).answer <- answer
	}
}
