package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/investigate"
	"github.com/tandem-debug/tandem/internal/launch"
	"github.com/tandem-debug/tandem/internal/session"
	"github.com/tandem-debug/tandem/internal/target"
)

// defaultTraceBytes keeps the whole story of a typical bug within 3 KB.
const defaultTraceBytes = 2400

var (
	pathArg      = text("path", "Source file").needed()
	startLineArg = integer("startLine", "From 1").needed()
	endLineArg   = integer("endLine", "Included")
	traceArg     = expressions("captures", "Default: the variables that each line changes")
	whenArg      = text("condition", "Trace only while it holds")
	stopThereArg = boolean("stop", "Stop at its first line")
	targetParams = takes(pathArg, startLineArg, endLineArg, traceArg, whenArg, stopThereArg)
	anyTargets   = objects("targets", "For reinstrument, as in debug_start. Default: the same", func(map[string]any) params { return targetParams })
	targetsArg   = anyTargets.describedAs("1 to 5 ranges of lines", typed("array").with("items", targetParams.schema()), targetParams)

	// The members of launch are many, and start_session lists them, so its schema leaves them to the description.
	launchArg = object("launch", "", slices.Concat(wayParams, takes(startHeldArg), each(settings, setting.definition))).describedAs(
		`What to run: {mainClass,classpath:[]}, {jar}, {program:"a.py"} or {command:["mvn","test"]}, with args, jvmArgs, env, workingDir, jdkPath; `+
			`or {attach:{port or pid}}, {session}. Default: the session you are in, or the person's`, typed("object"), nil)
	devServerArg    = text("url", "Or a web page's running dev server")
	scopeArg        = choice("reproductionScope", "lan: for a phone too", string(launch.ScopeAuto), string(launch.ScopeLocal), string(launch.ScopeLAN))
	lanAddressArg   = text("lanAddress", "If there are several")
	timeoutMsArg    = integer("timeoutMs", "Longest wait").within(0, int(session.MaxWait.Milliseconds()))
	stopExistingArg = boolean("stopExisting", "The person agreed to restart the running service")
	confirmTokenArg = text("confirmToken", "From CONFIRMATION_REQUIRED")

	actionArg = choice("action", "What to do", "status", "wait", "read", "continue", "next", "step_in", "step_out", "stack", "scopes", "evaluate",
		"reinstrument", "compare", "switch_endpoint").needed()
	cursorArg     = integer("cursor", "From a reply: tell only what is newer").unsigned()
	frameIDArg    = integer("frameId", "From stack; 0 is the top").within(0, maxFrames)
	expressionArg = text("expression", "For evaluate")
	evidenceArg   = text("evidence", "For compare. Default: the run before")
	traceBytesArg = integer("traceBytes", "Limit on the trace").within(minReplyBytes/4, maxReplyBytes/4).or(defaultTraceBytes)

	outcomeArg        = choice("outcome", "What came of it", string(investigate.Diagnosed), string(investigate.Verified), string(investigate.Cancelled)).needed()
	restartServiceArg = boolean("restartService", "Restore a service that the run stopped").or(true)
)

func investigationTools() []tool {
	return []tool{
		{
			name: "debug_start", effect: destroys, run: debugStart, refuse: badArguments,
			params: takes(targetsArg.needed(), runtimeArg, launchArg, launchIDArg, devServerArg, scopeArg, lanAddressArg, timeoutMsArg, stopExistingArg, confirmTokenArg),
			doc: "Trace lines with their values, without stopping. If it ends in time, the reply is the whole story: " +
				"trace, uncaught exceptions, output, exit code. Otherwise reproduce the problem, then debug_control wait.",
		},
		{
			name: "debug_control", effect: destroys, run: debugControl, refuse: badArguments,
			params: takes(actionArg, cursorArg, timeoutMsArg, frameIDArg, expressionArg, anyTargets, evidenceArg, lanAddressArg, traceBytesArg),
			doc: "wait for more of the trace, or read it all. At a stop: continue, step, scopes, evaluate, stack (with no stop: all threads). " +
				"reinstrument replaces the targets, and runs an ended program again; compare shows where two runs part.",
		},
		{
			name: "debug_finish", effect: destroys, run: debugFinish, refuse: badArguments, params: takes(outcomeArg, restartServiceArg),
			doc: "End the run and undo what it did. The receipt lists anything not put back.",
		},
	}
}

func badArguments(err error) error {
	code := investigate.UnsupportedAction
	if strings.HasPrefix(err.Error(), targetsArg.name) {
		code = investigate.InvalidTargets
	}
	return &investigate.Error{Code: code, Message: err.Error(), Next: "correct the arguments and call again"}
}

func debugStart(ctx context.Context, c *call) (reply, error) {
	ask := c.ask()
	request := investigate.Request{
		Targets: c.targets(), Runtime: runtimeArg.in(c.args), StopExisting: stopExistingArg.in(c.args), ConfirmToken: confirmTokenArg.in(c.args),
	}
	note, err := c.readLaunch(&request)
	if err != nil {
		return reply{}, badArguments(err)
	}
	if err := c.readConsent(ctx, &request); err != nil {
		return reply{}, err
	}
	run, err := c.investigator.Start(ctx, request)
	if err != nil {
		return reply{}, err
	}
	report, err := run.Watch(ctx, ask)
	if note != "" {
		report.Notes = append(report.Notes, note)
	}
	return c.report(report), err
}

// readLaunch also returns what the agent must be told of it.
func (c *call) readLaunch(request *investigate.Request) (note string, err error) {
	given := args{}
	maps.Copy(given, launchArg.in(c.args))
	if c.args.has(launchIDArg) {
		given[launchIDArg.name] = launchIDArg.in(c.args)
	}
	request.Configure = (&call{args: given}).applySettings
	switch {
	case c.args.has(devServerArg) && namesGiven(given, launchParams, takes(attachArg, listenArg, launchIDArg, sessionArg)) != "":
		return "", errors.New("url names a dev server that is running already, so it cannot go with something to launch, attach to or join")
	case c.args.has(devServerArg):
		request.Spec = &launch.Spec{Dir: workingDirArg.in(given), SourcePaths: sourcePathsArg.in(given), Attach: &launch.Attach{
			URL: devServerArg.in(c.args), Scope: launch.Scope(scopeArg.in(c.args)), LANAddress: lanAddressArg.in(c.args),
		}}
		return "", nil
	case c.args.has(scopeArg) || c.args.has(lanAddressArg):
		return "", errors.New("reproductionScope and lanAddress are for web pages, and need the url of their dev server")
	case namesGiven(given, wayParams) == "":
		return "", nil
	}
	w, err := c.wayIn(given)
	if err != nil {
		return "", fmt.Errorf("launch: %w", err)
	}
	if request.Session = w.join; w.join == "" {
		request.Spec = &w.spec
	}
	return w.note, nil
}

func (c *call) targets() []investigate.Target {
	if !c.args.has(targetsArg) {
		return nil
	}
	return each(targetsArg.in(c.args), func(t args) investigate.Target {
		return investigate.Target{
			Path: pathArg.in(t), StartLine: startLineArg.in(t), EndLine: endLineArg.in(t),
			Captures: traceArg.in(t), Condition: whenArg.in(t), Stop: stopThereArg.in(t),
		}
	})
}

func (c *call) ask() investigate.Ask {
	ask := investigate.Ask{TraceBytes: traceBytesArg.in(c.args), Began: time.Now()}
	if c.args.has(cursorArg) {
		ask.Cursor = new(cursorArg.in(c.args))
	}
	if c.args.has(timeoutMsArg) {
		ask.Wait = new(time.Duration(timeoutMsArg.in(c.args)) * time.Millisecond)
	}
	return ask
}

func debugControl(ctx context.Context, c *call) (reply, error) {
	run, err := c.investigator.Active()
	if err != nil {
		return reply{}, err
	}
	var report investigate.Report
	ask := c.ask()
	switch actionArg.in(c.args) {
	case "status":
		report, err = run.Status(ctx)
	case "wait":
		report, err = run.Wait(ctx, ask)
	case "read":
		report, err = run.Read(ctx, ask)
	case "continue":
		report, err = run.Continue(ctx, ask)
	case "next":
		report, err = run.Step(ctx, target.StepOver, ask)
	case "step_in":
		report, err = run.Step(ctx, target.StepInto, ask)
	case "step_out":
		report, err = run.Step(ctx, target.StepOut, ask)
	case "reinstrument":
		if err = run.Reinstrument(ctx, c.targets()); err == nil {
			report, err = run.Watch(ctx, ask)
		}
	case "switch_endpoint":
		report, err = run.SwitchEndpoint(ctx, lanAddressArg.in(c.args))
	case "stack":
		return c.stack(ctx, run)
	case "scopes":
		scope, err := run.Scopes(ctx, frameIDArg.in(c.args))
		return c.scopes(scope), err
	case "evaluate":
		result, err := run.Evaluate(ctx, frameIDArg.in(c.args), expressionArg.in(c.args))
		return c.evaluation(result, run.TakeNotes()), err
	default:
		found, err := run.Compare(ctx, evidenceArg.in(c.args))
		return plain(fields{{"before", found.Before}, {"after", found.After}, {"differs", found.Differs}, {"difference", found.Text}}.
			withAny("partial", found.Partial)), err
	}
	return c.report(report), err
}

func debugFinish(ctx context.Context, c *call) (reply, error) {
	c.member = c.client.Current() // for its last notices
	receipt, err := c.investigator.Finish(ctx, investigate.Outcome(outcomeArg.in(c.args)), restartServiceArg.in(c.args))
	return plain(fields{{"status", "finished"}, {"outcome", receipt.Outcome}, {"removedTargets", receipt.Removed}}.
		withAny("releasedStops", receipt.Released).with("program", receipt.Program).withAny("service", describeService(receipt.Service)).
		withAny("evidence", receipt.Evidence).with("notRestored", each(receipt.NotRestored, c.reword)).withAny("note", c.prose(receipt.Notes))), err
}
