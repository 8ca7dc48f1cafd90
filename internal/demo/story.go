package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/google/go-dap"

	"github.com/tandem-debug/tandem/internal/dapclient"
	"github.com/tandem-debug/tandem/internal/demo/rig"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// The places of the expressions in captures.
const (
	atName = iota
	atCategory
	atPrice
	atPercentOff
	atPromotions
)

var captures = []string{"item.name", "item.category", "item.quantity * item.cents", "percentOff", "promotions.byCategory"}

type story struct {
	out              io.Writer
	jdk              rig.JDK
	sources, classes string
	editor           *dapclient.Client
	agent            *rig.Agent

	// What the chapters learn, in order.
	session string
	thread  int
	charged int
	hits    []mcptest.Reply
}

func (s *story) tell(ctx context.Context) error {
	for i, chapter := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"The editor (DAP) launches a shop's checkout, with a breakpoint.", s.launch},
		{"The agent (MCP) joins, and declares the values that it wants where items are priced.", s.join},
		{"The editor continues, and the program runs to its end.", s.finish},
		{"The agent reads the hits.", s.readAsAgent},
		{"The editor has the same hits in its debug console.", s.readAsEditor},
		{"The values show the bug.", s.conclude},
	} {
		fmt.Fprintf(s.out, "\n%d. %s\n", i+1, chapter.title)
		if err := chapter.play(ctx); err != nil {
			return err
		}
	}
	return s.editor.Disconnect(ctx)
}

func (s *story) file() string { return filepath.Join(s.sources, "shop", "Checkout.java") }

func (s *story) say(format string, values ...any) { fmt.Fprintf(s.out, "   "+format+"\n", values...) }

func (s *story) launch(ctx context.Context) error {
	line, err := rig.Line(s.file(), "START")
	if err != nil {
		return err
	}
	if _, err := s.editor.Initialize(ctx, "demo editor"); err != nil {
		return err
	}
	attributes := dapclient.Attributes{"mainClass": "shop.Checkout", "classPaths": []string{s.classes}, "cwd": s.sources}
	if s.jdk != "" {
		attributes["javaExec"] = s.jdk.Tool("java")
	}
	if s.session, err = s.editor.Begin(ctx, "launch", attributes); err != nil {
		return err
	}
	if _, err := s.editor.SetBreakpoints(ctx, s.file(), dap.SourceBreakpoint{Line: line}); err != nil {
		return err
	}
	if err := s.editor.ConfigurationDone(ctx); err != nil {
		return err
	}
	stop, err := s.editor.AwaitStopped(ctx)
	if err != nil {
		return err
	}
	s.thread = stop.ThreadId
	frames, err := s.editor.StackTrace(ctx, s.thread)
	if err != nil {
		return err
	}
	if len(frames) == 0 || frames[0].Line != line {
		return fmt.Errorf("the program did not stop at line %d, but in %+v", line, frames)
	}
	s.say("session %s: stopped in %s, line %d", s.session, frames[0].Name, frames[0].Line)
	return nil
}

func (s *story) join(ctx context.Context) error {
	line, err := rig.Line(s.file(), "PRICE")
	if err != nil {
		return err
	}
	joined, err := s.agent.Call(ctx, "start_session", rig.Args{"session": "auto"})
	if err != nil {
		return err
	}
	if joined.Text("sessionId") != s.session {
		return fmt.Errorf("the agent is not in the editor's session %s: %s", s.session, joined)
	}
	point, err := s.agent.Call(ctx, "set_breakpoint", rig.Args{"file": "Checkout.java", "line": line, "captures": captures})
	if err != nil {
		return err
	}
	s.say("session %s: %s is %s at %s, line %d", joined.Text("sessionId"),
		point.Text("breakpointId"), point.Text("status"), point.Text("resolvedClass"), point.Int("line"))
	return nil
}

func (s *story) finish(ctx context.Context) error {
	if err := s.editor.Move(ctx, "continue", s.thread); err != nil {
		return err
	}
	if _, err := s.editor.Await(ctx, "exited", nil); err != nil {
		return err
	}
	total, err := s.editor.AwaitOutput(ctx, "stdout", regexp.MustCompile(`Total: (\d+) cents`))
	if err != nil {
		return err
	}
	s.say("it prints: %s", total[0])
	s.charged, err = strconv.Atoi(total[1])
	return err
}

func (s *story) readAsAgent(ctx context.Context) error {
	page, err := s.agent.Call(ctx, "list_hits", nil)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(s.out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "   "+strings.Join(captures, "\t"))
	for _, hit := range page.List("hits") {
		if hit.Has("captures.0") { // the editor's stop is a hit too
			s.hits = append(s.hits, hit)
			fmt.Fprintln(table, "   "+strings.Join(cells(hit), "\t"))
		}
	}
	if len(s.hits) == 0 {
		return fmt.Errorf("the agent has no captured values: %s", page)
	}
	return table.Flush()
}

func (s *story) readAsEditor(ctx context.Context) error {
	for _, hit := range s.hits {
		event, err := s.editor.AwaitHit(ctx)
		if err != nil {
			return err
		}
		s.say("%s", strings.TrimSpace(event.Output))
		for i, cell := range cells(hit) {
			if !strings.Contains(strings.TrimSpace(event.Output)+",", captures[i]+"="+cell+",") {
				return fmt.Errorf("the agent has %s = %s, and the editor does not", captures[i], cell)
			}
		}
	}
	return nil
}

// conclude prices the order again from the captured values, as if the keys had no stray spaces.
func (s *story) conclude(context.Context) error {
	explained, due := 0, 0
	for _, hit := range s.hits {
		price, given := captured(hit, atPrice).Int("value"), captured(hit, atPercentOff).Int("value")
		category, promised := captured(hit, atCategory).Text("value"), given
		for _, entry := range captured(hit, atPromotions).List("entries") {
			if key := entry.Text("key.value"); strings.TrimSpace(key) == category && entry.Int("value.value") != given {
				promised = entry.Int("value.value")
				s.say("the %s got %d%% off and not %d%%: its category is %q, but the key is %q",
					captured(hit, atName).Text("value"), given, promised, category, key)
			}
		}
		explained += price * (100 - given) / 100
		due += price * (100 - promised) / 100
	}
	switch {
	case explained != s.charged:
		return fmt.Errorf("the captured values add up to %d cents, but the program charged %d", explained, s.charged)
	case due == s.charged:
		return errors.New("the captured values show no bug")
	}
	s.say("Promotions.parse does not trim its keys, so the customer pays %d cents instead of %d.\n", s.charged, due)
	return nil
}

func captured(hit mcptest.Reply, at int) mcptest.Reply {
	return hit.Get(fmt.Sprintf("captures.%d.value", at))
}

// cells shows each of a hit's values in a few characters.
func cells(hit mcptest.Reply) (shown []string) {
	for at := range captures {
		value := captured(hit, at)
		if value.Text("kind") != "map" {
			shown = append(shown, value.Get("value").String())
			continue
		}
		var entries []string
		for _, entry := range value.List("entries") {
			entries = append(entries, fmt.Sprintf("%s=%s", entry.Get("key.value"), entry.Get("value.value")))
		}
		shown = append(shown, "{"+strings.Join(entries, ", ")+"}")
	}
	return shown
}
