package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/printable"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

const (
	maxRequestBytes = 4 << 20
	// batchHits bounds one message.
	batchHits = 500
)

// Why a watch ended, as its last line of JSON says.
const (
	programEnded   = "program_ended"
	enoughHits     = "max_hits"
	wasStopped     = "interrupted"
	disarmed       = "disarmed"
	connectionLost = "connection_lost"
)

// Serve runs one watch. Its one goroutine waits for the end of the stream's input, and ends with that.
func Serve(ctx context.Context, stream io.ReadWriteCloser, client *session.Client, _ logrus.FieldLogger) error {
	w := &watcher{out: json.NewEncoder(stream)}
	if err := json.NewDecoder(io.LimitReader(stream, maxRequestBytes)).Decode(&w.Request); err != nil {
		return fmt.Errorf("malformed watch request: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, stream)
		stop()
	}()
	if err := w.start(ctx, client); err != nil {
		if ctx.Err() != nil {
			return w.out.Encode(message{Exit: new(interrupted)})
		}
		return w.failStart(err)
	}
	// Apart from follow, which may be stuck in a write to a terminal that does not read.
	defer context.AfterFunc(ctx, func() { w.member.EndProgram() })()
	reason, err := w.follow(ctx)
	if ctx.Err() != nil {
		reason, err = wasStopped, nil
	}
	if err != nil {
		w.member.EndProgram()
		return err
	}
	return w.finish(context.WithoutCancel(ctx), client, reason)
}

type watcher struct {
	Request
	member *session.Member
	point  session.Breakpoint
	table  table
	out    *json.Encoder

	lastID, lastOrdinal, dropped int
	midLine                      bool // the program's output has not ended its line
	lastBinding                  string
	err                          error
}

func (w *watcher) start(ctx context.Context, client *session.Client) (err error) {
	client.SetName("tandem watch")
	spec := session.BreakpointSpec{
		Place: target.Place{File: w.File, Line: w.Line}, Captures: w.Expressions, Condition: w.Condition, MaxHits: w.MaxHits,
		Engine: target.Engine(w.Engine),
		Guards: session.Guards{Expires: session.Never}, // it ends with the command, so it cannot be forgotten
	}
	program := launch.Spec{Command: w.Command, Attach: w.Attach}
	runtime, err := client.RuntimeOf(ctx, program, w.File)
	if err != nil {
		return err
	}
	program.Runtime = runtime.Name
	if err := client.CheckBreakpoint(spec, runtime); err != nil {
		return err
	}
	if _, err := client.Configure(func(s *session.Settings) { s.Redact, s.AllowEval = !w.NoRedact, w.AllowEval }); err != nil {
		return err
	}
	if w.member, err = client.Start(ctx, program, session.StartOptions{}); err != nil {
		return err
	}
	if w.point, err = w.member.SetBreakpoint(spec); err != nil {
		return err
	}
	w.table = newTable(w.Expressions)
	w.note("watching %s:%d in session %s", w.File, w.Line, w.member.SessionID())
	w.noteBinding(w.point.Binding)
	w.member.Go()
	return nil
}

// failStart passes on the code of a command that failed. One that succeeded is still a watch that could not start.
func (w *watcher) failStart(cause error) error {
	early, exited := errors.AsType[*session.EarlyExitError](cause)
	if !exited || early.Code <= 0 {
		return cause
	}
	return w.out.Encode(message{Stderr: "tandem: " + printable.Lines(cause.Error()) + "\n", Exit: &early.Code})
}

// follow takes hits from Hits and not from the update, since only that masks them and obeys agentAccess.
func (w *watcher) follow(ctx context.Context) (reason string, err error) {
	for w.err == nil {
		update, err := w.member.Next(ctx)
		if err != nil {
			return "", err
		}
		w.showOutput(update)
		if len(update.Hits)+update.MissedHits > 0 {
			if err := w.showHits(ctx); err != nil {
				return "", err
			}
		}
		if w.MaxHits > 0 && max(w.lastOrdinal, update.Gaps[string(w.point.ID)]) >= w.MaxHits {
			return enoughHits, nil
		}
		for _, event := range update.Events {
			if reason := w.showEvent(event); reason != "" {
				return reason, nil
			}
		}
	}
	return "", w.err
}

func (w *watcher) showEvent(event session.Event) (reasonToEnd string) {
	b := event.Breakpoint
	switch {
	case event.Kind == session.ProgramEnded:
		return programEnded
	case event.Kind == session.AccessChanged && event.Access == session.Off:
		w.note("%s set agentAccess to off", event.By)
		return disarmed
	case event.Kind == session.Stopped:
		w.note("another client has stopped a thread")
	case event.Kind == session.Advised:
		if b.ID == w.point.ID {
			w.note("the capture point %s", strings.Replace(event.Note, `engine "auto"`, "--engine auto", 1))
		}
	case event.Note != "":
		w.note("%s", event.Note)
	case b == nil || b.ID != w.point.ID:
	case event.Kind == session.BreakpointRemoved:
		w.note("%s removed the capture point", event.By)
		return disarmed
	case event.Kind == session.BreakpointPaused:
		w.note("the capture point is paused: %s", b.Paused)
		return disarmed
	case event.Kind == session.CallsStopped:
		w.note("%s", b.CallsOff)
	case event.Kind == session.ConditionFailed:
		w.refresh(context.Background()) // the event's own text is not masked
		w.note("the condition failed, and counts as false: %s", w.point.ConditionError)
	case event.Kind == session.BreakpointChanged:
		w.noteBinding(b.Binding)
	}
	return ""
}

// noteBinding leaves out the usual wait for a class to load.
func (w *watcher) noteBinding(binding target.Binding) {
	if binding.State != target.Pending && binding.Reason != "" && binding.Reason != w.lastBinding {
		w.lastBinding = binding.Reason
		w.note("%s", binding.Reason)
	}
}

func (w *watcher) refresh(ctx context.Context) session.Status {
	status := w.member.Status(ctx)
	if at := slices.IndexFunc(status.Breakpoints, func(b session.Breakpoint) bool { return b.ID == w.point.ID }); at >= 0 {
		w.point = status.Breakpoints[at]
	}
	return status
}

// showHits prints the hits that there are now. Later ones wait for the next round, so that a flood starves nothing.
func (w *watcher) showHits(ctx context.Context) error {
	page, err := w.member.Hits(ctx, capture.Query{BreakpointID: string(w.point.ID), After: w.lastID}, 0)
	rewordErrors(page.Hits)
	for batch := range slices.Chunk(page.Hits, batchHits) {
		var text strings.Builder
		if !w.JSON {
			text.WriteString(w.table.fit(batch))
		}
		for _, hit := range batch {
			if missed := hit.Ordinal - w.lastOrdinal - 1; missed > 0 {
				w.send(message{Stdout: text.String()})
				text.Reset()
				w.showDropped(missed)
			}
			if w.lastID, w.lastOrdinal = hit.ID, hit.Ordinal; w.JSON {
				text.WriteString(jsonLine(hitLine{"hit", hit}))
			} else {
				text.WriteString(w.table.row(hit))
			}
		}
		w.send(message{Stdout: text.String()})
	}
	return err
}

func (w *watcher) showDropped(count int) {
	if w.dropped += count; w.JSON {
		w.send(message{Stdout: jsonLine(droppedLine{"dropped", count})})
	} else {
		w.note("%s dropped: they came faster than they were read", hits(count))
	}
}

// showOutput leaves alone the output of a program that another client launched.
func (w *watcher) showOutput(update session.Update) {
	if w.Attach != nil {
		return
	}
	if update.MissedOutput > 0 {
		w.note("%d bytes of the program's output dropped", update.MissedOutput)
	}
	var raw strings.Builder
	for _, chunk := range update.Output {
		raw.WriteString(chunk.Text)
	}
	if text := printable.Lines(raw.String()); text != "" {
		w.midLine = !strings.HasSuffix(text, "\n")
		w.send(message{Stderr: text})
	}
}

// finish tells the end only once it has happened: the program is gone, or free of the capture point.
func (w *watcher) finish(ctx context.Context, client *session.Client, reason string) error {
	status := w.refresh(ctx) // first, since why there are no hits changes with the program's end
	if status.Connection == target.Lost {
		reason = connectionLost
	}
	if reason != programEnded && w.member.EndProgram() {
		spent, cancel := context.WithCancel(ctx)
		cancel()
		if last, err := w.member.Next(spent); err == nil {
			w.showOutput(last)
		}
	}
	if w.showHits(ctx) == nil && w.point.Hits > w.lastOrdinal {
		w.showDropped(w.point.Hits - w.lastOrdinal)
	}
	client.Leave()

	end := endLine{Event: "end", Reason: reason, Hits: max(w.lastOrdinal, w.point.Hits), Dropped: w.dropped, ConditionErrors: w.point.ConditionErrors}
	said := []string{hits(end.Hits)}
	if end.Hits == 0 && w.point.WhyNoHits != "" {
		end.WhyNoHits, said[0] = inFlags(w.point.WhyNoHits), "no hits: "+w.point.WhyNoHits
	} else if end.ConditionErrors > 0 {
		said = append(said, "the condition failed "+session.Times(end.ConditionErrors))
	}
	if w.dropped > 0 {
		said[0] += fmt.Sprintf(", %d of them dropped", w.dropped)
	}
	code := map[string]int{wasStopped: interrupted, disarmed: 1, connectionLost: 1}[reason]
	switch {
	case reason == programEnded && status.ExitCode != nil:
		end.ExitCode, code = status.ExitCode, *status.ExitCode
		said = append(said, fmt.Sprintf("the program exited with code %d", code))
	case reason == connectionLost:
		said = append(said, "the program may still be running")
	case reason == programEnded:
		said = append(said, "the program has gone")
	case w.Attach == nil:
		said = append(said, "ended the program")
	case status.Connection == target.Silent:
		said = append(said, "the program is not answering, and a thread that reaches the capture point can stay suspended "+
			"until it does, or until its own end of the connection closes")
	default:
		said = append(said, "the program runs on")
	}
	if w.JSON {
		w.send(message{Stdout: jsonLine(end)})
	}
	w.note("%s", strings.Join(said, "; "))
	w.send(message{Exit: &code})
	return w.err
}

func (w *watcher) note(format string, args ...any) {
	text := "tandem: " + printable.Line(inFlags(fmt.Sprintf(format, args...))) + "\n"
	if w.midLine {
		text, w.midLine = "\n"+text, false
	}
	w.send(message{Stderr: text})
}

func (w *watcher) send(m message) {
	if w.err == nil {
		w.err = w.out.Encode(m)
	}
}
