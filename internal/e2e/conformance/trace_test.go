//go:build all && unix

package conformance

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// traceEntry begins an activation, and has its function and its last value.
	traceEntry = regexp.MustCompile(`^ *#\d+ \S*?(\w+)(?: \(\S+\))?(?: in [^:]*)?(?::(?: order=.*\})?( .*))?$`)
	// traceStep has a line's number and what that did.
	traceStep = regexp.MustCompile(`^ *(?:back in #\d+: )?(\d+)\b.*?(?: →( .*))?$`)
	// qualifier is what a language puts before the name of the exception's class.
	qualifier = regexp.MustCompile(`\S+SoldOut`)
)

// events takes from a trace what is the same in all languages. A line is named by its marker.
func (s *scene) events(trace string) (events []string) {
	markers := map[string]string{}
	for _, marker := range strings.Fields("net gross rate total priced fee taxed left lacking short reserved") {
		markers[strconv.Itoa(s.line(marker))] = marker
	}
	for line := range strings.Lines(strings.ReplaceAll(qualifier.ReplaceAllString(trace, "SoldOut"), " | ", "\n")) {
		line = strings.TrimSuffix(line, "\n")
		if entry := traceEntry.FindStringSubmatch(line); entry != nil {
			line = entry[1] + entry[2]
		} else if step := traceStep.FindStringSubmatch(line); step != nil {
			line = markers[step[1]] + step[2]
		}
		events = append(events, line)
	}
	return events
}

func (s *scene) target(first, last string) args {
	s.t.Helper()
	return args{"path": s.source, "startLine": s.line(first), "endLine": s.line(last)}
}

// trace launches a command that looks like another runtime's, so that the targets' file has to tell.
func trace(s *scene) {
	t := s.t
	s.expect("debug_start", args{
		"runtime": "backend", "launch": args{"command": s.misnamedCommand()}, "timeoutMs": 1,
		"targets": []args{
			s.target("net", "priced"), s.target("left", "reserved"),
			merged(s.target("fee", "taxed"), args{"condition": "amount > 10", "captures": []string{"amount * 2"}}),
		},
	}, want{"status": "waiting_for_reproduction"})
	p := s.awaitProgram()
	p.sell(1, 2)
	equal(t, "what is left", p.ask("reserve", 1), 3)
	equal(t, "a caught exception", p.ask("reserve", 5), -1)
	p.expectRan(0)
	p.tell("crash", 6)
	p.awaitEnd()
	for status := "running"; status == "running"; {
		status = s.call("debug_control", args{"action": "wait"}).Text("status")
	}
	report := s.expect("debug_control", args{"action": "read", "cursor": 0, "traceBytes": 8000}, want{
		"status": "ended", "exitCode": 1, "targets.0.passes": 2, "targets.1.passes": 3, "targets.2.passes": 1,
	})
	story := []string{
		"price quantity=1", "net net=10", "gross gross=15", "rate order.rate=0.5", "total total=14", "priced returns 14",
		"price quantity=2", "net net=20", "gross", "tax amount * 2=40", "fee", "taxed returns 25",
		"gross gross=25", "rate order.rate=0.5", "total total=24", "priced returns 24",
		"reserve quantity=1", "left left=3", "lacking", "reserved returns 3",
		"reserve quantity=5", "left left=-1", "lacking", `short throws SoldOut "short by 1"`,
		"reserve quantity=6", "left left=-2", "lacking", `short throws SoldOut "short by 2"`,
		"reserve", `short throws SoldOut "short by 2" (uncaught)`,
	}
	if got := s.events(report.Text("trace")); !slices.Equal(got[:min(len(got), len(story))], story) {
		t.Errorf("the trace tells\n%q\nwant\n%q\nin\n%s", got, story, report.Text("trace"))
	}
	contains(t, report.Text("trace"), `name="Customer 2", password=<redacted>`, `items=["tea", "jam", "crème 🍰"]`)
	s.expect("debug_finish", args{"outcome": "diagnosed"}, want{"notRestored": []string{}})
}
