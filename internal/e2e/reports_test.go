package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/mcptest"
)

// The tests in this file are about faults that other JVM debuggers have. Each keeps the right result.

// replyLimit is the most that one reply may have by default.
const replyLimit = 16 << 10

// scenario is an agent that is alone with the program in testdata/reports.
type scenario struct {
	agent
	fixture jvmtest.Fixture
}

// eachScenario runs test on each JDK, with an agent that has no session yet.
func eachScenario(t *testing.T, test func(t *testing.T, s scenario)) {
	t.Parallel()
	jvmtest.Each(t, func(t *testing.T, jdk jvmtest.JDK) {
		test(t, scenario{startAgent(t, mcptest.Options{}), jvmtest.Compile(t, jdk, "reports")})
	})
}

// launch leaves the program waiting.
func (s scenario) launch(arguments ...string) {
	s.t.Helper()
	s.call("start_session", merged(launchArgs(s.fixture, "reports.Main", arguments...),
		args{"jvmArgs": append(jvmtest.QuickStart(), "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8")}))
}

// at is a breakpoint on a marked line of a class.
func (s scenario) at(class, marker string, more ...args) args {
	s.t.Helper()
	return merged(append(more, args{"class": class, "line": s.fixture.Line(s.t, marker)})...)
}

func (s scenario) stopAt(class, marker string) {
	s.t.Helper()
	s.set(s.at(class, marker, stopping()))
	s.awaitStop()
}

func TestExactClassNameWinsOverNestedAndLongerNames(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("names")
		s.stopAt("reports.Names", "names-loaded")
		contains(t, s.call("resolve_class", args{"pattern": "Table"}).Raw, "reports.Table$Row", "reports.TableFilter", "reports.TempTable")
		var ids []string
		for _, name := range []string{"reports.Table", "Table"} {
			armed := s.call("set_breakpoint", merged(args{"class": name, "method": "add"}, capturing("n")))
			ids = append(ids, armed.Expect(t, want{"status": "armed", "resolvedClass": "reports.Table"}).Text("breakpointId"))
		}
		s.finish()
		for _, id := range ids {
			s.expectHits(id, "4")
		}
	})
}

func TestBreakpointsBindInClassesThatLoadLater(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("late")
		wanted := map[string]string{}
		for _, c := range []struct{ class, marker, value string }{
			{"Loose", "loose", "11"},
			{"reports.Late", "late-nested", "12"},
			{"reports.Late", "late-anonymous", "13"},
			{"Late", "late-anonymous", "13"},
		} {
			armed := s.call("set_breakpoint", s.at(c.class, c.marker, capturing("n"), holding()))
			wanted[armed.Expect(t, want{"status": "armed_deferred"}).Text("breakpointId")] = c.value
		}
		s.finish()
		for id, value := range wanted {
			s.expectHits(id, value)
		}
	})
}

func TestLineWithNoCodeIsRefusedBeforeItsClassLoads(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("late")
		s.call("resolve_class", args{"pattern": "reports.Late"}).Expect(t, want{"count": 0})
		s.refused("set_breakpoint", s.at("reports.Late", "late-no-code"),
			"no executable location", strconv.Itoa(s.fixture.Line(t, "late-after-no-code")))
		s.status().Expect(t, want{"breakpoints": []any{}, "state": "waiting"})
	})
}

func TestLocalsKeepTheirValuesAfterACall(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("locals")
		id := s.set(s.at("reports.Calls", "locals", stopping(), capturing("account.toString()", "count", "account.getEuros()", "label", "sizes[1]")))
		s.awaitStop()
		s.expectHits(id, "account of 250 7 2 seven 700")

		equal(t, "the call", s.explore("account.toString()"), "account of 250")
		scope := s.call("get_variables", args{"expand_paths": []string{"account.getEuros()", "count"}})
		scope.Expect(t, want{"expanded.0.result.value.value": 2, "expanded.1.result.value.value": 7})
		for name, wanted := range map[string]want{
			"account": {"value.fields.cents.value": 250},
			"count":   {"value.value": 7},
			"label":   {"value.value": "seven"},
			"sizes":   {"value.elements.0.value": 70, "value.elements.1.value": 700},
		} {
			named(t, scope.List("variables"), "name", name).Expect(t, wanted)
		}
		s.finish()
	})
}

func TestCapturedGetterRunsThroughABreakpointInsideIt(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("getters")
		inside := s.set(s.at("reports.Calls", "in-getter", stopping(), holding(), capturing("this.cents")))
		outside := s.set(s.at("reports.Calls", "round", capturing("account.getEuros()")))
		s.awaitStop().Expect(t, want{"breakpointId": inside})
		s.finish()
		s.expectHits(outside, "1", "2", "3")
		s.expectHits(inside, "900") // the program's own call, and none of ours
	})
}

func TestTwoBreakpointsOnOneLineBothKeepTheirValues(t *testing.T) {
	eachScenario(t, func(_ *testing.T, s scenario) {
		s.launch("getters")
		first := s.set(s.at("reports.Calls", "round", holding(), capturing("account.getEuros()", "round")))
		second := s.set(s.at("reports.Calls", "round", holding(), capturing("round", "account.toString()")))
		s.finish()
		s.expectHits(first, "1 1", "2 2", "3 3")
		s.expectHits(second, "1 account of 100", "2 account of 200", "3 account of 300")
	})
}

func TestSteppingKeepsItsThreadWhileOthersHitTheBreakpoint(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("crowd")
		id := s.set(s.at("reports.Crowd", "crowd-1", stopping(), capturing("id")))
		first := s.awaitStop().Get("hit")
		worker := first.Int("captures.0.value.value")
		equal(t, "the stopped thread", first.Text("threadName"), fmt.Sprint("worker-", worker))
		for _, marker := range []string{"crowd-2", "crowd-3", "crowd-4"} {
			s.awaitHit(id, s.status().Int("breakpoints.0.hitCount")+1)
			s.call("step", nil).Expect(t, want{"status": "stepped", "line": s.fixture.Line(t, marker)})
			s.status().Expect(t, want{"stops.0.thread": first.Text("threadName"), "stops.1": nil})
		}
		equal(t, "hundreds", s.explore("hundreds"), strconv.Itoa(worker*100))
	})
}

func TestBlockedGetterTimesOutAndHoldsUpNoOtherCall(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("blocked")
		s.stopAt("reports.Calls", "blocked")
		stuck := s.begin("explore", args{"expr": "account.getStuck()"})
		s.awaitPrinted("inside the getter")
		beats := s.set(s.at("reports.Calls", "beat", capturing("beats >= 0"), args{"max_hits": 1}))
		equal(t, "another thread's capture", captured(s.awaitHit(beats, 1)), "true")
		if len(stuck) > 0 {
			t.Error("the other calls were answered only after the blocked one")
		}

		got := <-stuck
		got.Expect(t, want{"result.status": "error"})
		contains(t, got.Text("result.error"), "getStuck", "still inside")
		s.call("list_classes", args{"prefix": "reports.Calls$Account"}).Expect(t, want{"count": 1})
		s.call("stop_session", nil)
	})
}

func TestExitCodeAndOutputAreReported(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("fail")
		s.call("resume", args{"wait": true}).Expect(t, want{"status": "exited", "exitCode": 3})
		s.status().Expect(t, want{"state": "ended", "exitCode": 3})
		s.call("get_output", nil).Expect(t, want{"ended": true, "exitCode": 3})
		contains(t, s.printed("stdout"), "to the output, with é")
		contains(t, s.printed("stderr"), "to the errors")
	})
}

func TestWrongMainClassFailsInTheJVMsOwnWords(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.refused("start_session", launchArgs(s.fixture, "reports.Mian"), "Could not find or load main class reports.Mian")
		s.refused("start_session", launchArgs(s.fixture, "Loose"), "Main method not found in class Loose")
		s.status().Expect(t, want{"attached": false, "sessions": nil})
	})
}

func TestShadowedFieldShowsTheSubclassValue(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("members")
		inside := s.set(s.at("reports.Members", "apply", holding(), capturing("label", "this.label")))
		outside := s.set(s.at("reports.Members", "members", holding(), capturing("derived.label", "derived")))
		s.finish()
		s.expectHits(inside, "derived derived", "derived derived")
		hit := s.awaitHit(outside, 1).Expect(t, want{"captures.0.value.value": "derived", "captures.1.value.fields.label.value": "derived"})
		contains(t, hit.Text("captures.1.value.fields"), `"value":"base"`)
	})
}

func TestCallThroughABridgeMethodIsOneHit(t *testing.T) {
	eachScenario(t, func(_ *testing.T, s scenario) {
		s.launch("members")
		id := s.set(merged(args{"class": "reports.Members$Derived", "method": "apply"}, holding(), capturing("args[0]")))
		s.finish()
		s.expectHits(id, "bridged", "direct")
	})
}

func TestMethodThatOnlyBeginsWithIsIsNotCalledAsAGetter(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("members")
		id := s.set(s.at("reports.Members", "members", holding(), capturing("derived.issue()", "derived.isIssued()")))
		s.finish()
		s.expectHits(id, "<not_found> false")
		contains(t, s.printed("stdout"), "issued 0")
	})
}

func TestLargeValueIsCutToTheReplyLimit(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("wide")
		s.stopAt("reports.Volume", "wide")
		cut := s.call("explore", args{"expr": "rows"}).Expect(t, want{"truncated": true, "result.value.totalElements": 40})
		contains(t, cut.Text("cut"), "max_bytes")
		whole := s.call("explore", args{"expr": "rows", "max_bytes": 1 << 20}).Expect(t, want{"cut": nil})
		contains(t, whole.Text("result.value.elements.19.elements.7.value"), "19,7xxx")
		if len(cut.Raw) > replyLimit || len(whole.Raw) <= replyLimit {
			t.Errorf("the reply has %d bytes, and %d with max_bytes raised", len(cut.Raw), len(whole.Raw))
		}
	})
}

// ordinals pages through every kept hit, and checks that its first capture is its ordinal.
func (s scenario) ordinals() (all []int) {
	s.t.Helper()
	for after := 0; ; {
		page := s.call("list_hits", args{"after": after, "limit": 200, "max_bytes": 1 << 20})
		for _, hit := range page.List("hits") {
			all = append(all, hit.Int("hitOrdinal"))
			equal(s.t, "the captured count", hit.Int("captures.0.value.value"), hit.Int("hitOrdinal"))
		}
		if after = page.Int("next"); !page.Has("omitted") {
			return all
		}
	}
}

func TestHitsBeyondAThousandAreKept(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		const count = 1200
		s.launch("many", strconv.Itoa(count))
		s.set(s.at("reports.Volume", "many", holding(), capturing("i")))
		s.finish()
		s.call("list_hits", args{"limit": 10}).Expect(t, want{"truncated": true, "omitted": count - 10, "dropped": nil})
		equal(t, "different hits", len(slices.Compact(s.ordinals())), count)
	})
}

func TestHitsThatDoNotFitAreCountedAsDropped(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		const count = 40
		s.launch("many", strconv.Itoa(count))
		s.set(s.at("reports.Volume", "many", holding(), capturing("i", "page"), args{"max_str_len": 500_000}))
		s.finish()
		page := s.call("list_hits", args{"compact": true}).Expect(t, want{"truncated": true, "hits.0.hitOrdinal": 1})
		kept, dropped := page.Int("count"), page.Int("dropped")
		if dropped == 0 || kept+dropped != count {
			t.Errorf("%d hits are kept and %d dropped, of %d", kept, dropped, count)
		}
		page.Expect(t, want{fmt.Sprintf("hits.%d.hitOrdinal", kept-1): count})
	})
}

func TestAllowEvalEndsWithTheSession(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		s.launch("members")
		s.call("configure", args{"allowEval": true})
		s.stopAt("reports.Members", "members")
		s.call("eval", args{"code": "derived.issue()"}).Expect(t, want{"result.value.value": 1})
		s.call("stop_session", nil)

		s.launch("members")
		s.stopAt("reports.Members", "members")
		s.refused("eval", args{"code": "derived.issue()"}, "eval is disabled")
		s.status().Expect(t, want{"allowEval": false})
	})
}
