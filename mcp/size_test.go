package mcp

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

func (a agent) cut(tool string, arguments with, wanted want) mcptest.Reply {
	a.t.Helper()
	reply := a.expect(tool, arguments, merged(want{"truncated": true}, wanted))
	if size := len(reply.Raw); size > defaultReplyBytes || size < defaultReplyBytes/3 || !reply.Has("cut") {
		a.t.Errorf("%s %v: %d bytes, with cut %q", tool, arguments, size, reply.Text("cut"))
	}
	return reply
}

func TestLargeValuesAtAStop(t *testing.T) {
	a := newAgent(t, mcptest.Options{})
	a.launch("heavy 1", with{"breakpoints": []with{a.at("heavy", with{"mode": "B", "captures": []string{"table", "depth"}})}})
	a.cut("resume", nil, want{"hit.captures.0.value.totalElements": 20, "hit.captures.1.value.value": 0, "stepBudgetRemaining": 5})
	a.cut("list_hits", nil, want{"count": 1, "hits.0.captures.1.value.value": 0})
	a.cut("explore", with{"expr": "table"}, want{"result.value.totalElements": 20})
	equal(t, "variables", column(a.cut("get_variables", nil, nil).List("variables"), "name"), "depth table page")
	top := a.cut("get_frames", with{"max_frames": 1000}, want{"total": 403, "frames.0.line": a.line("heavy")})
	contains(t, top.Text("cut"), "go on with offset "+top.Text("count"))
	a.expect("get_frames", with{"offset": top.Int("next"), "max_frames": 2}, want{"frames.0.index": top.Int("count"), "next": top.Int("count") + 2})
	a.expect("get_frames", with{"offset": 402}, want{"count": 1, "frames.0.method": "main", "next": nil})
	a.expect("get_frames", with{"offset": 500}, want{"count": 0, "total": 403, "next": nil})

	a.expect("get_frames", with{"max_frames": 1000, "max_bytes": 100_000}, want{"count": 403, "cut": nil})
	a.expect("explore", with{"expr": "table", "max_bytes": 500_000},
		want{"cut": nil, "result.value.elements.19.elements.19.value": strings.Repeat("x", 300)})
	a.refused("get_frames", with{"max_bytes": maxReplyBytes + 1}, "max_bytes must be an integer from 1024 to 1048576")
}

func TestPagingThroughManyHits(t *testing.T) {
	t.Parallel()
	const rounds = 100
	a := newAgent(t, mcptest.Options{})
	a.launch(fmt.Sprint("heavy ", rounds), with{"breakpoints": []with{
		a.at("heavy", with{"captures": "page"}),
		a.at("heavy", with{"captures": "page", "max_str_len": 200_000}),
	}})
	a.expect("resume", with{"wait": true}, want{"status": "exited", "exitCode": 0})

	newest := a.cut("list_hits", with{"id": "bp-1"}, want{"dropped": nil})
	equal(t, "the last ordinal", newest.Int(fmt.Sprintf("hits.%d.hitOrdinal", newest.Int("count")-1)), rounds)
	equal(t, "shown and omitted", newest.Int("count")+newest.Int("omitted"), rounds)
	seen := 0
	for after, more := 0, true; more; {
		page := a.call("list_hits", with{"id": "bp-1", "after": after})
		for _, hit := range page.List("hits") {
			seen++
			hit.Expect(t, want{"hitOrdinal": seen, "captures.0.value.value": strings.Repeat("y", 500) + "...(200000 chars)"})
		}
		after, more = page.Int("next"), page.Has("omitted")
	}
	equal(t, "hits seen", seen, rounds)

	// These are more than the store holds.
	kept := a.expect("list_hits", with{"id": "bp-2", "compact": true, "limit": 200, "max_bytes": 100_000}, want{"truncated": true, "omitted": nil})
	equal(t, "kept and dropped", kept.Int("count")+kept.Int("dropped"), rounds)
}

func TestPagingThroughOutput(t *testing.T) {
	t.Parallel()
	a := newAgent(t, mcptest.Options{})
	a.launch("chatty", nil)
	a.expect("resume", with{"wait": true}, want{"status": "exited"})
	var printed, read strings.Builder
	for line := range 3000 {
		fmt.Fprintf(&printed, "%d \"größe\" 日本\n", line)
	}
	if end := a.cut("get_output", nil, want{"output.1": nil}).Text("output.0.text"); !strings.HasSuffix(printed.String(), end) {
		t.Errorf("this is not the end of the output: %.100q", end)
	}
	for after, more := 0, true; more; {
		page := a.call("get_output", with{"after": after, "max_bytes": 3001})
		for _, run := range page.List("output") {
			if run.Text("stream") == "stdout" {
				read.WriteString(run.Text("text"))
			}
		}
		after, more = page.Int("next"), page.Has("truncated")
	}
	if read.String() != printed.String() {
		t.Errorf("the pages have %d bytes, which are not the %d that were printed", read.Len(), printed.Len())
	}
}

func TestEveryReplyFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		long := func(label string) string {
			return strings.Repeat(rapid.SampledFrom([]string{"a", "\x01", "日"}).Draw(t, label), rapid.IntRange(0, 2000).Draw(t, label+" length"))
		}
		hit := capture.Hit{Thread: long("thread"), Captures: []capture.Result{
			{Expr: "a", Status: capture.StatusOK, Value: capture.Value{Kind: capture.KindString, Text: long("text")}},
			{Expr: "b", Status: capture.StatusError, Error: long("error")},
		}}
		hits := make([]capture.Hit, rapid.IntRange(0, 4).Draw(t, "hits"))
		for i := range hits {
			hits[i] = hit
		}
		answer := reply{
			items: len(hits), values: true, paged: rapid.Bool().Draw(t, "paged"), rest: leftOut(len(hits), "hits", "ask again"),
			show: func(v view) fields { return fields{{"status", "ok"}, {"hits", each(first(v, hits), v.hit)}} },
		}
		key := "status"
		if rapid.Bool().Draw(t, "failed") {
			answer, key = failure(errors.New("failed: "+long("cause"))), "error"
		}
		extra, limit := fields{{"notices", []string{long("notice")}}}, rapid.IntRange(minReplyBytes, defaultReplyBytes).Draw(t, "limit")
		text, whole := answer.fit(limit, extra), answer.fit(maxReplyBytes, extra)
		parsed, err := mcptest.Parse(string(text))
		if err != nil || len(text) > limit || !parsed.Has(key) || parsed.Has("cut") != (len(whole) > limit) {
			t.Fatalf("%d of %d bytes for a limit of %d (%v): %s", len(text), len(whole), limit, err, text)
		}
	})
}
